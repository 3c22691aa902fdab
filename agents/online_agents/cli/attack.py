"""The `attack` command."""

import os
from pathlib import Path
from typing import Annotated

import typer

from online_agents.cli import options
from online_agents.cli.options import game_and_players, print_json
from online_agents.grading.attack_reports import attack_and_report, output_files
from online_games.interface.files import printable, split_spec
from online_games.interface.players import is_transcript_file

_SECONDS = 60.0


def attack(
    learner: options.LearnerSpec,
    *,
    game_flags: options.GameFlags,
    seconds: Annotated[
        float | None, typer.Option(help=f"How long to search. Default: {_SECONDS:g}, unless another limit is given.")
    ] = None,
    budget: Annotated[
        int | None, typer.Option(help="Counted work, in units of about a microsecond. Alone, it is repeatable.")
    ] = None,
    jobs: Annotated[int, typer.Option(help="Processes that search at once.")] = 1,
    start: Annotated[
        str | None, typer.Option(help="Go on from this saved transcript, or from an adversary's game.", metavar="PATH")
    ] = None,
    versus: Annotated[
        str | None, typer.Option(help="A second learner. The score is the first's loss less its own.", metavar="SPEC")
    ] = None,
    max_calls: options.MaxCalls = None,
    seed: int = 0,
    out: Annotated[
        Path | None,
        typer.Option(help="Save the transcript and its picture here, and for data the rows in order.", metavar="DIR"),
    ] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Search for the sequence, or the order of your data, on which a learner does worst. Ctrl-C keeps the best."""
    specs = [_as_spec(start)] if start else []
    game, starts = game_and_players(game_flags, specs)
    files = {} if out is None else output_files(game, out)
    options.check_free([*files.values()], overwrite, game_flags, [learner, versus or "", *specs])
    options.say_what_was_read(game, json)
    seconds = _SECONDS if (seconds, budget, max_calls) == (None, None, None) else seconds
    limits = {"seconds": seconds, "jobs": jobs, "max_calls": max_calls}
    first = next(iter(starts), None)
    report = attack_and_report(game, learner, budget, seed, start=first, versus=versus, **limits)
    if report.grade.transcript is None:
        files = {}
    if json:
        print_json(report.to_dict() | {"out": {name: str(path) for name, path in files.items()}})
    else:
        typer.echo(str(report))
    if out is not None and files:
        report.save(out)
        if not json:
            typer.echo(f"\nSaved {', '.join(path.name for path in files.values())} in {printable(out)}")
    elif out is not None:
        typer.echo(f"warning: there is no sequence, so nothing is saved in {printable(out)}", err=True)
    if report.grade.interrupted:
        raise typer.Exit(130)


def _as_spec(start: str) -> str:
    is_file = os.path.isfile(start) or (is_transcript_file(start) and split_spec(start)[0] != "replay")
    return f"replay:{start}" if is_file else start
