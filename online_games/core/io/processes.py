"""Calls in other processes. A call and its result travel as our own pickles, whatever carries them."""

import contextlib
import functools
import multiprocessing
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cloudpickle

from online_games.core.errors import InputError, Refusal

_CANNOT_BE_SENT = "your model, game, score or method cannot be sent to another process"
_SECONDS_BETWEEN_LOOKS = 0.5


@contextlib.contextmanager
def advising_one_job(problem: str, errors: type[Exception] = Exception) -> Iterator[None]:
    """Turns an error into a refusal. Pickling, or a user's code in another process, can raise one of any type."""
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise Refusal(f"{problem} ({type(error).__name__}: {error}). Pass jobs=1 (--jobs 1) to run it here") from error


def packed(item: Any) -> bytes:
    with advising_one_job(_CANNOT_BE_SENT):
        return cloudpickle.dumps(item)


def unpacked(content: bytes) -> Any:
    with advising_one_job(_CANNOT_BE_SENT):
        return pickle.loads(content)


def portable(function: Callable[..., Any], *arguments: Any) -> Callable[[], bytes]:
    """A call for any worker, which returns its result packed."""
    return functools.partial(_call, list(map(os.path.abspath, sys.path)), packed((function, arguments)))


class Workers(contextlib.ExitStack):
    """Processes of joblib's present backend. They start with the first call, and serve all the calls of the block.

    On Ray, joblib would otherwise start new ones for each batch. The options are those of `joblib.Parallel`.
    """

    def __init__(self, count: int, **options: Any) -> None:
        super().__init__()
        self._count, self._options = count, options

    def results(self, calls: Iterable[Callable[[], bytes]]) -> Iterator[Any]:
        import joblib

        return map(unpacked, self._parallel([joblib.delayed(call)() for call in calls]))

    @functools.cached_property
    def _parallel(self) -> Any:
        import joblib

        return self.enter_context(joblib.Parallel(self._count, batch_size=1, **self._options))


def _call(path: list[str], call: bytes) -> bytes:
    """A worker keeps the import path that it started with, so it is given ours before it unpickles anything."""
    _end_with_parent()
    sys.path[:0] = [entry for entry in path if entry not in sys.path]
    function, arguments = unpacked(call)
    return packed(function(*arguments))


@functools.cache
def _end_with_parent() -> None:
    """joblib's own workers stay for reuse, and would outlive a parent that a signal ends by five minutes."""
    parent = multiprocessing.parent_process()
    if parent is not None and os.name == "posix" and multiprocessing.current_process().name.startswith("Loky"):
        threading.Thread(target=_exit_once_orphaned, args=(parent.pid,), daemon=True).start()


def _exit_once_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)
