"""The `solve` command."""

from pathlib import Path
from typing import Annotated

import typer

import online_games as og
from online_agents.cli import options
from online_agents.cli.options import game_and_players, print_json
from online_games import ClassificationGame, InputError
from online_games.interface.classification import DimensionReport
from online_games.interface.files import printable, storage
from online_games.interface.games import game_fields
from online_games.interface.search import solved_value

_FORMAT_VERSION = 1


def solve(
    *,
    game_flags: options.GameFlags,
    draw: Annotated[Path | None, typer.Option(help="Draw the shattered tree to this PNG, SVG or PDF file.")] = None,
    overwrite: options.Overwrite = False,
    budget: options.Budget = None,
    json: options.Json = False,
) -> None:
    """The game's value, and the class's dimensions with the tree and the set that prove them."""
    game, _ = game_and_players(game_flags, [])
    options.check_free([draw], overwrite, game_flags, [])
    options.check_picture(draw)
    options.say_what_was_read(game, json)
    value = solved_value(game, budget)
    report = DimensionReport(game.hypotheses, budget) if isinstance(game, ClassificationGame) else None
    if draw is not None:
        if report is None or report.tree is None:
            raise InputError("this game has no shattered tree to draw")
        og.draw(report.tree, draw, report.hypotheses)
    if json:
        fields = {**game_fields(game), **value.fields("value"), **(report.fields if report else {})}
        print_json(storage.stamped("solution", _FORMAT_VERSION, fields))
    else:
        typer.echo("\n".join([printable(game), f"value of the game: {value}", *(report.lines if report else [])]))
