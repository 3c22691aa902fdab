"""The flags that commands share, and the game that they describe."""

import json
from typing import Annotated, Any

import typer

from online_games.adapters.replay import is_transcript_file, replay, split_replay_options
from online_games.classification.game import ClassificationGame
from online_games.core.errors import InputError
from online_games.core.players import AnyGame
from online_games.core.specs import split_spec
from online_games.core.transcript import Transcript
from online_games.experts.game import ExpertsGame
from online_games.hypotheses import hypothesis_class, is_path


def _of_game(text: str, metavar: str) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Game")


Hypotheses = Annotated[str | None, _of_game("A class such as intervals:11, or a CSV or NPY file.", "SPEC")]
Ignore = Annotated[str, _of_game("Columns of the file to leave out, with commas between.", "COLUMNS")]
Noise = Annotated[str | None, _of_game("The most wrong labels allowed, or `any`.", "K")]
Experts = Annotated[int | None, _of_game("The number of experts, for the experts game.", "D")]
Losses = Annotated[str | None, _of_game("interval or binary.", "KIND")]
Horizon = Annotated[int | None, _of_game("The number of rounds.", "T")]
Mode = Annotated[str | None, _of_game("pure, mixed or sampled.", "NAME")]
Budget = Annotated[int | None, typer.Option(help="A solver's work, in units of about a microsecond.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is already there.")]


def print_json(document: dict[str, Any]) -> None:
    typer.echo(json.dumps(document, allow_nan=False))


def game_and_players(
    hypotheses: str | None,
    ignore: str,
    noise: str | None,
    experts: int | None,
    losses: str | None,
    horizon: int | None,
    mode: str | None,
    specs: list[str],
) -> tuple[AnyGame, list[Any]]:
    """The game, and the specs with each `replay:` read. The first replay supplies what the flags leave open.

    --ignore applies to the class's file if there is one, and otherwise to the replayed files.
    """
    if hypotheses is not None and experts is not None:
        raise InputError("give --hypotheses or --experts, not both")
    replays = {spec: split_replay_options(split_spec(spec)[1]) for spec in specs if split_spec(spec)[0] == "replay"}
    for_class = hypotheses is not None and (is_path(hypotheses) or not replays)
    if ignore and not (for_class or replays):
        raise InputError("--ignore applies to a file of hypotheses or a replayed file")
    given: dict[str, Any] = {"n_experts": experts, "losses": losses, "horizon": horizon, "mode": mode}
    given["noise"] = int(noise) if noise and noise.isdecimal() and len(noise) < 20 else noise
    given["hypotheses"] = None if hypotheses is None else hypothesis_class(hypotheses, ignore if for_class else ())
    settings = {key: value for key, value in given.items() if value is not None}
    players = {}
    for spec, (path, own_ignore) in replays.items():
        source: Any = Transcript.load(path) if is_transcript_file(path) else path
        if isinstance(source, Transcript) and hypotheses is None and experts is None:
            settings = source.game.settings() | {"horizon": len(source)} | settings
        left_out = own_ignore or ("" if for_class else ignore)
        player = players[spec] = replay(source, settings.get("hypotheses"), left_out)
        player.spec = f"replay:{path},ignore={left_out}" if left_out else spec  # whole, so that a run can resume
        settings.setdefault("horizon", len(player.outcomes))
        if "hypotheses" not in settings and player.instances is None:
            settings.setdefault("n_experts", player.outcomes.shape[1])
    return _game(settings), [players.get(spec, spec) for spec in specs]


def _game(settings: dict[str, Any]) -> AnyGame:
    if "hypotheses" not in settings and "n_experts" not in settings:
        raise InputError("name a game with --hypotheses SPEC or --experts D")
    kind, foreign = (ClassificationGame, "losses") if "hypotheses" in settings else (ExpertsGame, "noise")
    if foreign in settings:
        raise InputError(f"--{foreign} does not apply to the {kind.kind} game")
    return kind(**settings)
