"""The `audit` command."""

from pathlib import Path
from typing import Annotated

import typer

import online_games as og
from online_agents.cli import options
from online_agents.cli.options import game_and_players


def audit(
    learner: options.LearnerSpec,
    *,
    game_flags: options.GameFlags,
    budget: options.Budget = None,
    seed: int = 0,
    draw: Annotated[
        Path | None, typer.Option(help="Draw its predictions beside SOA's to this PNG, SVG or PDF file.")
    ] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Compare a learner's answers with SOA's, in the positions that it can reach."""
    game = game_and_players(game_flags, [])[0]
    options.check_free([draw], overwrite, game_flags, [learner])
    options.check_picture(draw)
    report = og.audit(game, learner, budget, seed)
    if draw is not None:
        report.plot(draw)
    options.print_result(report, json)
