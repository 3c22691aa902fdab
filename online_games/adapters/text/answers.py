"""A model's replies. Each prompt is asked once, and its reply is kept in memory and, if the user wishes, in a file."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from online_games.core.budget import charge, current_budget
from online_games.core.errors import InputError, OutOfCalls, Refusal
from online_games.core.inspection.randomness import unwatched
from online_games.core.io.storage import PathLike, check_stamp, stamped, write_whole

Ask = Callable[[list[str]], Iterable[str]]
_KIND, _VERSION = "answers", 1
_MOST_HEADER_BYTES = 2**20


class AnswerFile:
    """JSON Lines: a header that names the model, and then a prompt and its reply on each line."""

    def __init__(self, path: PathLike, model: str) -> None:
        self.path, self._model = Path(path).absolute(), model
        self._read_bytes = self._read_lines = 0

    def new_answers(self) -> Iterator[tuple[str, str]]:
        """The prompts and replies that were written since the last call. It leaves the file ready to be added to."""
        try:
            if not self.path.exists() or not self.path.stat().st_size:
                write_whole(self.path, _line(stamped(_KIND, _VERSION, {"model": self._model})))
                self._read_bytes = self._read_lines = 0
            yield from self._read_on()
        except OSError as error:
            raise Refusal(f"{self.path}: answers cannot be kept there ({error.strerror})") from None
        except InputError as error:
            raise Refusal(f"{self.path}: {error}") from None

    def add(self, answers: Iterable[tuple[str, str]]) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(b"".join(_line({"prompt": prompt, "reply": reply}) for prompt, reply in answers))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise Refusal(f"{self.path}: answers cannot be kept there ({error.strerror})") from None

    def _read_on(self) -> Iterator[tuple[str, str]]:
        with self.path.open("r+b") as file:
            line = file.readline(_MOST_HEADER_BYTES)
            self._check_header(_parsed(line))
            if self._read_bytes:
                file.seek(self._read_bytes)
                line = b"\n"
            else:
                self._read_bytes, self._read_lines = len(line), 1
            while following := file.readline():
                match _parsed(following):
                    case {"prompt": str(prompt), "reply": str(reply)}:
                        yield prompt, reply
                    case _ if not following.endswith(b"\n"):  # a crash cut the last line short
                        file.truncate(self._read_bytes)
                        return
                    case _ if following.strip():
                        raise InputError(
                            f"line {self._read_lines + 1:,} is damaged. Delete that line, and its prompt is asked again"
                        )
                line = following
                self._read_bytes, self._read_lines = self._read_bytes + len(line), self._read_lines + 1
            if not line.endswith(b"\n"):
                self._read_bytes += file.write(b"\n")

    def _check_header(self, header: Any) -> None:
        check_stamp(header, _KIND, _VERSION)
        if header.get("model") != self._model:
            raise InputError(
                f"it holds the answers of the model {header.get('model')!r}, not of {self._model!r}; give each model "
                "a file of its own"
            )


def _line(fields: dict[str, Any]) -> bytes:
    return (json.dumps(fields) + "\n").encode()


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


class Answers:
    """All that a model has replied. Threads may share it, and take turns at `ask`."""

    def __init__(self, ask: Ask, batch_size: int, file: AnswerFile | None) -> None:
        self._ask, self._batch_size, self._file = ask, batch_size, file
        self._replies: dict[bytes, str] = {}  # by the prompt's hash, since prompts are long
        self._lock = threading.RLock()
        self.prompts_asked = 0
        self._read_file()

    def replies(self, prompts: Sequence[str]) -> Iterator[str]:
        """A batch is asked only when its first reply is needed, so that none is paid for after an unreadable one."""
        keys = [_key(prompt) for prompt in prompts]
        for place, key in enumerate(keys):
            if key not in self._replies:
                with self._lock:
                    self._read_file()
                    if key not in self._replies:
                        self._ask_for(self._next_batch(keys[place:], prompts[place:]))
            yield self._replies[key]

    def _next_batch(self, keys: list[bytes], prompts: Sequence[str]) -> list[str]:
        missing = [prompt for key, prompt in dict(zip(keys, prompts, strict=True)).items() if key not in self._replies]
        if len(missing) > current_budget().calls_left:
            raise OutOfCalls  # the search could not use a part of the replies
        return missing[: self._batch_size]

    def _read_file(self) -> None:
        for prompt, reply in self._file.new_answers() if self._file else ():
            self._replies.setdefault(_key(prompt), reply)

    def _ask_for(self, prompts: list[str]) -> None:
        """An error of `ask` becomes a Refusal. After any other error, `Match` would ask again to find its cause."""
        charge(calls=len(prompts))
        self.prompts_asked += len(prompts)
        try:
            with unwatched():  # a reply that was sampled is fixed from now on
                given = self._ask(prompts.copy())
                is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | dict | set)
                replies = list(given) if is_list else []
        except Exception as error:
            raise Refusal(
                f"`ask` raised {type(error).__name__}: {error}. The replies to earlier calls are kept"
            ) from error
        if len(replies) != len(prompts):
            got = f"{len(replies)} replies" if is_list else f"{given!r:.200}"
            raise Refusal(
                f"`ask` must return a list with a reply for each prompt; it was given {len(prompts)} and returned {got}"
            )
        texts = [(prompt, str(reply)) for prompt, reply in zip(prompts, replies, strict=True) if isinstance(reply, str)]
        self._replies.update((_key(prompt), reply) for prompt, reply in texts)
        if self._file:
            self._file.add(texts)
        for reply in replies:
            if not isinstance(reply, str):
                raise Refusal(f"`ask` must return each reply as a string; got {reply!r:.200}")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())


def _key(prompt: str) -> bytes:
    return hashlib.sha256(prompt.encode(errors="surrogatepass")).digest()
