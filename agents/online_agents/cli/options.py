"""The flags that commands share, and the game that they describe."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from online_agents import store
from online_games.interface.classification import hypothesis_class, is_path
from online_games.interface.files import ReadOptions, split_spec
from online_games.interface.games import GAMES, Game, InputError, Transcript
from online_games.interface.players import is_transcript_file, replay, split_replay_options


def _of_game(text: str, metavar: str) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Game")


def _of_file(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False, rich_help_panel="Reading a file")


@dataclass(frozen=True)
class GameFlags:
    """The flags that describe a game. Each field is an option of every command that has a parameter of this type."""

    hypotheses: Annotated[str | None, _of_game("A class such as intervals:11, or a CSV or NPY file.", "SPEC")] = None
    features: Annotated[str | None, _of_game("A CSV or NPY file with a row of numbers for each point.", "PATH")] = None
    noise: Annotated[str | None, _of_game("The most wrong labels allowed, or `any`.", "K")] = None
    experts: Annotated[int | None, _of_game("The number of experts, for the experts game.", "D")] = None
    losses: Annotated[str | None, _of_game("interval or binary.", "KIND")] = None
    horizon: Annotated[int | None, _of_game("The number of rounds.", "T")] = None
    mode: Annotated[str | None, _of_game("pure, mixed or sampled.", "NAME")] = None
    ignore: Annotated[str, _of_file("Columns to leave out, with commas between.", metavar="COLUMNS")] = ""
    header: Annotated[bool | None, _of_file("Whether the first row holds names.", "--header/--no-header")] = None
    index: Annotated[bool | None, _of_file("Whether the first column holds names.", "--index/--no-index")] = None
    encoding: Annotated[str | None, _of_file("Such as cp1252 or utf-16. Default: UTF-8.", metavar="NAME")] = None

    @property
    def any_given(self) -> bool:
        return self != GameFlags()


Budget = Annotated[int | None, typer.Option(help="A solver's work, in units of about a microsecond.")]
Steps = Annotated[int | None, typer.Option(help="The most steps to train for, rounded up to a whole rollout.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is already there.")]


def check_free(paths: list[Path | None], overwrite: bool, flags: GameFlags, specs: list[str]) -> None:
    """Even `overwrite` never replaces a file that the game or the players are read from."""
    outputs = [path for path in paths if path is not None]
    inputs = [Path(text) for text in (flags.hypotheses, flags.features) if text and is_path(text)]
    inputs += filter(None, map(store.file_of, specs))
    for number, path in enumerate(outputs):
        if any(store.is_same_file(path, other) for other in (*inputs, *outputs[:number])):
            raise InputError(f"this command already reads or writes {path}; choose another name")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; choose another name, or pass --overwrite")


def print_json(document: dict[str, Any]) -> None:
    typer.echo(json.dumps(document, allow_nan=False))


def game_and_players(flags: GameFlags, specs: list[str]) -> tuple[Game, list[Any]]:
    """The game, and the specs with each `replay:` read. The first replay supplies what the flags leave open.

    The flags for reading a file apply to the class's file, or else to that of the features, or else to replayed files.
    """
    if flags.hypotheses is not None and flags.experts is not None:
        raise InputError("give --hypotheses or --experts, not both")
    if flags.features is not None and flags.hypotheses is None:
        raise InputError("--features describes the points of a class; name the class with --hypotheses")
    replays = {spec: split_replay_options(split_spec(spec)[1]) for spec in specs if split_spec(spec)[0] == "replay"}
    reading = ReadOptions(flags.ignore, flags.header, flags.index, flags.encoding)
    for_class = flags.hypotheses is not None and (is_path(flags.hypotheses) or bool(flags.features) or not replays)
    if reading.given() and not (for_class or replays):
        raise InputError(f"--{next(iter(reading.given()))} applies to a file of hypotheses or a replayed file")
    settings = _settings(flags, reading if for_class else ReadOptions())
    players = {}
    for spec, (path, own) in replays.items():
        source: Any = Transcript.load(path) if is_transcript_file(path) else path
        if isinstance(source, Transcript) and flags.hypotheses is None and flags.experts is None:
            settings = source.game.settings() | {"horizon": len(source)} | settings
        options = own if for_class else replace(own if own.given() else reading, **reading.given() | own.given())
        player = players[spec] = replay(source, settings.get("hypotheses"), options)
        # The spec is kept whole, so that a run can resume.
        player.spec = f"replay:{path}{options.in_spec()}" if options.given() else spec
        settings.setdefault("horizon", len(player.outcomes))
        if "hypotheses" not in settings and player.instances is None:
            settings.setdefault("n_experts", player.outcomes.shape[1])
    return _game(settings), [players.get(spec, spec) for spec in specs]


def _settings(flags: GameFlags, reading: ReadOptions) -> dict[str, Any]:
    given: dict[str, Any] = {"n_experts": flags.experts, "losses": flags.losses, "horizon": flags.horizon}
    noise = flags.noise
    given |= {"mode": flags.mode, "noise": int(noise) if noise and noise.isdecimal() and len(noise) < 20 else noise}
    if flags.hypotheses is not None:
        given["hypotheses"] = hypothesis_class(flags.hypotheses, features=flags.features, **reading.given())
    return {key: value for key, value in given.items() if value is not None}


def _game(settings: dict[str, Any]) -> Game:
    if "hypotheses" not in settings and "n_experts" not in settings:
        raise InputError("name a game with --hypotheses SPEC or --experts D")
    kind, foreign = ("classification", "losses") if "hypotheses" in settings else ("experts", "noise")
    if foreign in settings:
        raise InputError(f"--{foreign} does not apply to the {kind} game")
    return GAMES[kind](**settings)
