"""The commands that need no training: solve, compare and play."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import online_games as og
from online_agents.cli import options
from online_agents.cli.options import game_and_players, print_json
from online_agents.cli.terminal_play import play_at_terminal
from online_agents.grading import comparison
from online_games.core import storage
from online_games.core.errors import BudgetExceeded, InputError
from online_games.core.players import AnyGame
from online_games.display.text import printable, score_name, score_text, transcript_text, tree_text
from online_games.hypotheses.real import coordinates, exact_text
from online_games.search.grading import game_value

_FORMAT_VERSION = 1
_REAL_TREE_DEPTH = 4


def _check_free(paths: list[Path | None], overwrite: bool) -> None:
    for path in paths:
        if path is not None and path.exists() and not overwrite:
            raise InputError(f"{path} exists; choose another name, or pass --overwrite")


def solve(
    *,
    game_flags: options.GameFlags,
    draw: Annotated[Path | None, typer.Option(help="Draw the shattered tree to this PNG or SVG file.")] = None,
    overwrite: options.Overwrite = False,
    budget: options.Budget = None,
    json: options.Json = False,
) -> None:
    """The game's value, and the class's dimensions with the tree and the set that prove them."""
    game, _ = game_and_players(game_flags, [])
    _check_free([draw], overwrite)
    if not game.is_real:
        og.minimax_value(game, budget=budget)  # refuses, with its bounds, a game that is out of reach
    value = game_value(game, budget)
    fields = {"game": game.settings(), **value.fields("value")}
    lines, tree = [printable(game), f"value of the game: {value}"], None
    if game.kind == "classification" and not (game.is_real and game.hypotheses.margin):
        tree = _add_dimensions(game, budget, fields, lines)
    elif game.kind == "classification":
        fields |= {"littlestone": None, "vc": None}
        lines.append("dimensions under a margin are not computed")
    if draw is not None:
        if tree is None:
            raise InputError("this game has no shattered tree to draw")
        og.draw(tree, draw, game.hypotheses)
    if json:
        print_json(storage.stamped("solution", _FORMAT_VERSION, fields))
    else:
        typer.echo("\n".join(lines))


def _add_dimensions(game: AnyGame, budget: int | None, fields: dict[str, Any], lines: list[str]) -> Any:
    """Returns the shattered tree, if the budget reaches it."""
    hypotheses, tree = game.hypotheses, None

    def plain(point: Any) -> Any:
        return [exact_text(x) for x in coordinates(point)] if game.is_real else point

    def solved(key: str, title: str, solver: Callable[..., float]) -> bool:
        try:
            size = solver(hypotheses, budget=budget)
            fields[key] = "inf" if size == math.inf else size  # JSON has no infinity
            lines.append(f"{title}: {'infinite' if size == math.inf else size}")
        except BudgetExceeded as error:
            fields[key], fields[f"{key}_bounds"] = None, [error.lower, error.upper]
            lines.append(printable(error))
        return fields[key] is not None

    if not game.is_real:
        fields |= {"n_hypotheses": len(hypotheses), "n_points": hypotheses.n_points}
        fields["point_names"] = hypotheses.point_names
        lines.insert(1, f"{len(hypotheses)} hypotheses on {hypotheses.n_points} points")
    if solved("vc", "VC dimension", og.vc_dimension):
        points = og.shattered_set(hypotheses)
        fields["shattered_set"] = list(map(plain, points))
        lines.append(f"shattered set: {', '.join(printable(hypotheses.point_name(x)) for x in points) or 'empty'}")
    if solved("littlestone", "Littlestone dimension", og.littlestone_dimension):
        tree = og.shattered_tree(hypotheses, _REAL_TREE_DEPTH if game.is_real else None, budget=budget)
        fields["shattered_tree"] = list(map(plain, tree.points))
        lines.append(f"shattered tree (0→ and 1→ give the label of the point above):\n{tree_text(tree, hypotheses)}")
    return tree


def compare(
    players: Annotated[
        list[str] | None, typer.Argument(help="Learners, such as soa or trained:DIR. Default: the baselines that fit.")
    ] = None,
    *,
    game_flags: options.GameFlags,
    adversary: Annotated[
        list[str] | None,
        typer.Option(help="Instead of the scripted ones; may be repeated. replay:PATH also gives the game its size."),
    ] = None,
    episodes: Annotated[int | None, typer.Option(help="Games behind each mean. Default: 200, or 20 if real.")] = None,
    loss_levels: Annotated[int, typer.Option(help="Search losses on an even grid of this many values.")] = 2,
    seed: int = 0,
    out: Annotated[list[Path] | None, typer.Option(help="A .json, .csv, .png or .svg file; may be repeated.")] = None,
    overwrite: options.Overwrite = False,
    budget: options.Budget = None,
    json: options.Json = False,
) -> None:
    """Each learner's worst case with the sequence that forces it, and its mean score against each adversary."""
    game, adversaries = game_and_players(game_flags, adversary or [])
    _check_free([*(out or [])], overwrite)
    for path in out or []:
        comparison.checked_suffix(path)
    named = dict(zip(adversary, adversaries, strict=True)) if adversary else None
    result = comparison.compare(
        game, players or None, named, episodes=episodes, seed=seed, loss_levels=loss_levels, budget=budget
    )
    if json:
        print_json(result.to_dict())
    else:
        typer.echo(str(result))
    for path in out or []:
        result.save(path)


def play(
    role: Annotated[str, typer.Option("--as", help="learner or adversary.")],
    *,
    game_flags: options.GameFlags,
    opponent: Annotated[str | None, typer.Option(help="Default: that of the seat's environment.")] = None,
    hints: Annotated[bool, typer.Option("--hints", help="Show the hint before every move.")] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: Annotated[Path | None, typer.Option(help="Save the transcript to this JSON file.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Take a seat yourself. Type ? for the optimal player's move."""
    specs = [opponent] if opponent else []
    game, rivals = game_and_players(game_flags, specs)
    _check_free([out], overwrite)
    transcript = play_at_terminal(game, role, rivals[0] if rivals else None, hints, seed)
    typer.echo(f"\n{transcript_text(transcript)}\n\n{score_name(game)}: {score_text(transcript.score, 6)}")
    if out is not None:
        transcript.save(out)
    typer.echo(f"value of the game: {game_value(game)}")
