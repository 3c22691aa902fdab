"""What every command does when a user's learner breaks: it saves the sequence, and says what happened."""

import contextlib
import functools
import itertools
import shlex
import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from online_agents.cli.options import print_json
from online_agents.users_code import place_of
from online_games import InputError, LearnerFailed, Transcript
from online_games.interface.files import printable, storage

_FORMAT_VERSION = 1


def reporting_failures(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def reporting(**values: Any) -> None:
        try:
            command(**values)
        except LearnerFailed as failure:
            takes_sequence = "start" in values and "role" not in values  # `train` starts from an agent
            _report(failure, "--start" if takes_sequence else "--adversary", values.get("json", False))
            raise typer.Exit(1) from None

    return reporting


def _report(failure: LearnerFailed, replay_flag: str, as_json: bool) -> None:
    transcript, place = failure.transcript, place_of(failure)
    lines = [f"error: {textwrap.shorten(str(failure), 500, placeholder=' …')}"]
    lines.append(f"  at {place}" if place else "  in what it returned")
    try:
        path = str(_saved(transcript))
        lines.append(f"The sequence is saved in {path}. Replay it with {replay_flag} {shlex.quote(f'replay:{path}')}")
    except (OSError, InputError) as error:
        path = None
        lines.append(f"The sequence could not be saved: {error}")
    typer.echo("\n".join(map(printable, lines)), err=True)
    if as_json:
        fields = {"error": str(failure), "learner": transcript.learner, "round": len(transcript), "place": place}
        print_json(
            storage.stamped("failure", _FORMAT_VERSION, fields | {"out": path, "sequence": transcript.to_dict()})
        )


def _saved(transcript: Transcript) -> Path:
    try:
        return _saved_in(Path("runs"), transcript)
    except OSError:  # the working directory may be read-only
        return _saved_in(Path(tempfile.mkdtemp(prefix="online-games-")), transcript)


def _saved_in(directory: Path, transcript: Transcript) -> Path:
    directory.mkdir(exist_ok=True)
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):  # the name is claimed atomically, against other commands
            (path := directory / f"failure-{number}.json").touch(exist_ok=False)
            break
    try:
        transcript.save(path)
    except BaseException:
        path.unlink()
        raise
    return path
