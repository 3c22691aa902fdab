"""The `compare` and `play` commands."""

from pathlib import Path
from typing import Annotated

import typer

from online_agents.cli import options
from online_agents.cli.options import game_and_players
from online_agents.grading import comparison
from online_agents.grading.results import checked_suffix
from online_games import OrderGame
from online_games.interface.files import transcript_text
from online_games.interface.games import score_text
from online_games.interface.players import play_at_terminal
from online_games.interface.search import game_value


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
    versus: Annotated[
        str | None,
        typer.Option(help="Also show each learner's gap to this one, in both directions.", metavar="LEARNER"),
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(help="Games behind each mean. Default: 200; 20 if real or for data.")
    ] = None,
    loss_levels: Annotated[int, typer.Option(help="Search losses on an even grid of this many values.")] = 2,
    seed: int = 0,
    out: Annotated[
        list[Path] | None, typer.Option(help="A .json, .csv, .tex, .md, .png, .svg or .pdf file; may be repeated.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the scores by round to this PNG, SVG or PDF file.")] = None,
    overwrite: options.Overwrite = False,
    budget: options.Budget = None,
    max_calls: Annotated[
        int | None,
        typer.Option(help="The most predictions to ask of each of your models. Only named adversaries play."),
    ] = None,
    search: Annotated[bool, typer.Option(help="--no-search only plays the games, as for a replay.")] = True,
    json: options.Json = False,
) -> None:
    """Each learner's worst case with the sequence that forces it, and its mean score against each adversary."""
    game, adversaries = game_and_players(game_flags, adversary or [])
    specs = [*(players or []), *(adversary or []), *filter(None, [versus])]
    options.check_free([*(out or []), plot], overwrite, game_flags, specs)
    options.check_picture(plot)
    for path in out or []:
        checked_suffix(path)
    named = dict(zip(adversary, adversaries, strict=True)) if adversary else None
    options.say_what_was_read(game, json)
    result = comparison.compare(
        game,
        players or None,
        named,
        episodes=episodes,
        seed=seed,
        loss_levels=loss_levels,
        budget=budget,
        search=search,
        versus=versus,
        max_calls=max_calls,
    )
    options.print_result(result, json)
    for path in out or []:
        result.save(path)
    if plot is not None:
        result.plot(plot, kind="rounds")


def play(
    role: Annotated[str, typer.Option("--as", help="learner or adversary.")],
    *,
    game_flags: options.GameFlags,
    opponent: Annotated[
        str | None, typer.Option(help="Default: one that asks disputed points, or else the env's.")
    ] = None,
    hints: Annotated[bool, typer.Option("--hints", help="Show the hint before every move.")] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: Annotated[Path | None, typer.Option(help="Save the transcript to this JSON file.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Take a seat yourself. Type ? for the optimal player's move."""
    specs = [opponent] if opponent else []
    game, opponents = game_and_players(game_flags, specs)
    options.check_free([out], overwrite, game_flags, specs)
    options.say_what_was_read(game)
    transcript = play_at_terminal(game, role, opponents[0] if opponents else None, hints, seed)
    typer.echo(f"\n{transcript_text(transcript)}\n\n{game.score.name}: {score_text(transcript.score, 6)}")
    if out is not None:
        transcript.save(out)
    if not isinstance(game, OrderGame):
        typer.echo(f"value of the game: {game_value(game)}")
