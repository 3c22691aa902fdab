"""The `check` and `growth` commands."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import online_games as og
from online_agents.cli import options
from online_agents.cli.options import game_and_players, print_json
from online_games import Game, InputError
from online_games.interface.classification import is_path
from online_games.interface.files import split_spec, storage
from online_games.interface.players import imported_player

_BOUND = "A number, or python:MODULE:NAME for a function of the rounds played and the best comparator's loss."
Seconds = Annotated[float | None, typer.Option(help="A limit by the clock, beside the budget.")]


def check(
    learner: options.LearnerSpec,
    bound: Annotated[str, typer.Option(help=_BOUND, metavar="SPEC")],
    *,
    game_flags: options.GameFlags,
    loss_levels: Annotated[int, typer.Option(help="A proof covers losses on an even grid of this many values.")] = 2,
    budget: options.Budget = None,
    seconds: Seconds = None,
    max_calls: options.MaxCalls = None,
    seed: int = 0,
    out: Annotated[Path | None, typer.Option(help="Save the witness, or the closest sequence, as JSON.")] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Test a claimed bound after every round. The status is 1 if it is refuted."""
    game = game_and_players(game_flags, [])[0]
    options.check_free([out], overwrite, game_flags, [learner, bound])
    options.say_what_was_read(game, json)
    verdict = og.check(
        game, learner, _bound(bound), budget, seed, seconds=seconds, loss_levels=loss_levels, max_calls=max_calls
    )
    if json:
        print_json(verdict.to_dict())
    else:
        program = "" if verdict else verdict.python()
        typer.echo(f"{verdict}\n\nTo play it again:\n\n{program}" if program else str(verdict))
    if out is not None and verdict.transcript is not None:
        verdict.transcript.save(out)
    if verdict.interrupted and verdict.status == "open":
        raise typer.Exit(130)
    if not verdict:
        raise typer.Exit(1)


def growth(
    learner: options.LearnerSpec,
    *,
    game_flags: options.GameFlags,
    horizons: Annotated[str | None, typer.Option(help="Such as 10,20,40.", metavar="LIST")] = None,
    sizes: Annotated[
        str | None,
        typer.Option(help="Of the family that --hypotheses names, or else numbers of experts.", metavar="LIST"),
    ] = None,
    bound: Annotated[str | None, typer.Option(help=f"{_BOUND} Or for a function of the size.", metavar="SPEC")] = None,
    budget: options.Budget = None,
    seconds: Seconds = None,
    jobs: Annotated[int, typer.Option(help="Processes that search at once.")] = 1,
    seed: int = 0,
    plot: Annotated[Path | None, typer.Option(help="Draw it to this PNG, SVG or PDF file.")] = None,
    out: Annotated[Path | None, typer.Option(help="Save the grades and the sequences to this JSON file.")] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Attack a learner at several horizons or sizes, beside a claimed bound and the game's value."""
    if (horizons is None) == (sizes is None):
        raise InputError("give either --horizons or --sizes")
    numbers = _numbers(horizons or sizes or "")
    options.check_free([plot, out], overwrite, game_flags, [learner, bound or ""])
    options.check_picture(plot)
    if horizons is not None and game_flags.horizon is not None:
        raise InputError("give --horizon or --horizons, not both")
    game: Any = (
        game_and_players(replace(game_flags, horizon=numbers[0]), [])[0]
        if horizons is not None
        else lambda size: _of_size(game_flags, size)
    )
    claim = None if bound is None else _bound(bound)
    found = og.growth(game, learner, numbers, claim, budget=budget, seed=seed, seconds=seconds, jobs=jobs)
    options.print_result(found, json)
    if out is not None:
        storage.write_document(out, found.to_dict())
    if plot is not None:
        found.plot(plot)
    if found.interrupted:
        raise typer.Exit(130)


def _of_size(flags: options.GameFlags, size: int) -> Game:
    if flags.hypotheses is None and flags.experts is None and flags.data is None:
        return game_and_players(replace(flags, experts=size), [])[0]
    family = flags.hypotheses or ""
    if "{}" not in family and (not family or ":" in family or is_path(family)):
        raise InputError(
            "--sizes needs a family without its size, as in --hypotheses intervals, or with {} in its place. For "
            "numbers of experts, name no game"
        )
    spec = family.replace("{}", str(size)) if "{}" in family else f"{family}:{size}"
    return game_and_players(replace(flags, hypotheses=spec), [])[0]


def _numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"expected whole numbers with commas between, such as 10,20,40; got {text!r}") from None


def _bound(spec: str) -> Any:
    name, rest = split_spec(spec)
    if name == "python":
        return imported_player(rest)
    try:
        return float(spec)
    except ValueError:
        raise InputError(f"--bound is a number or python:MODULE:NAME; got {spec!r}") from None
