"""The flags that commands share, and the game that they describe."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from online_agents import store
from online_games import Game, InputError, OrderGame, Transcript, hypothesis_class, labelled_data, replay
from online_games.interface.classification import is_path
from online_games.interface.files import ReadOptions, printable, split_spec
from online_games.interface.games import GAMES
from online_games.interface.players import is_transcript_file, split_replay_options

# The settings of each kind of game. A game is of the kind whose first setting is given.
_SETTINGS = {
    "classification": ("hypotheses", "noise", "horizon", "mode", "feedback", "delay", "oblivious"),
    "experts": ("n_experts", "losses", "switches", "horizon", "mode", "feedback", "delay", "oblivious"),
    "order": ("data", "window", "mode", "delay"),
}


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
    switches: Annotated[int | None, _of_game("How often the best expert may change. Default: 0.", "K")] = None
    data: Annotated[str | None, _of_game("Labelled rows to order: a file, or such as blobs:200.", "PATH")] = None
    label: Annotated[str | None, _of_game("The label's column: its name or position. Default: -1.", "COLUMN")] = None
    window: Annotated[int | None, _of_game("Choose each row among the next K of the file.", "K")] = None
    horizon: Annotated[int | None, _of_game("The number of rounds.", "T")] = None
    mode: Annotated[str | None, _of_game("pure, mixed or sampled.", "NAME")] = None
    feedback: Annotated[str | None, _of_game("full, bandit for experts, or one-sided for labels.", "KIND")] = None
    delay: Annotated[int | None, _of_game("Tell the learner of each round K rounds later.", "K")] = None
    oblivious: Annotated[
        bool, typer.Option("--oblivious", help="The adversary fixes its sequence first.", rich_help_panel="Game")
    ] = False
    ignore: Annotated[str, _of_file("Columns to leave out, with commas between.", metavar="COLUMNS")] = ""
    header: Annotated[bool | None, _of_file("Whether the first row holds names.", "--header/--no-header")] = None
    index: Annotated[bool | None, _of_file("Whether the first column holds names.", "--index/--no-index")] = None
    encoding: Annotated[str | None, _of_file("Such as cp1252 or utf-16. Default: UTF-8.", metavar="NAME")] = None


Budget = Annotated[int | None, typer.Option(help="A solver's work, in units of about a microsecond.")]
LearnerSpec = Annotated[str, typer.Option(help="Such as soa, python:MODULE:NAME or trained:DIR.", metavar="SPEC")]
MaxCalls = Annotated[int | None, typer.Option(help="The most predictions to ask of your model.")]
Steps = Annotated[int | None, typer.Option(help="The most steps to train for, rounded up to a whole rollout.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is already there.")]


def check_free(paths: list[Path | None], overwrite: bool, flags: GameFlags, specs: list[str]) -> None:
    """Refuses outputs that exist or cannot be written. Even `overwrite` never replaces one of the command's inputs."""
    outputs = [path for path in paths if path is not None]
    inputs = [Path(text) for text in (flags.hypotheses, flags.features, flags.data) if text and is_path(text)]
    inputs += filter(None, map(store.file_of, specs))
    for number, path in enumerate(outputs):
        if any(store.is_same_file(path, other) for other in (*inputs, *outputs[:number])):
            raise InputError(f"this command already reads or writes {path}; choose another name")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; choose another name, or pass --overwrite")
        _check_writable(path)


def _check_writable(path: Path) -> None:
    """An output is checked before the work begins, so that its result is not lost."""
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if path.is_dir():
        raise InputError(f"{path} is a directory; choose another name")
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: {folder} is not a directory")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"cannot write {path}: {folder} is read-only")


def check_picture(path: Path | None) -> None:
    if path is not None:
        from online_games.interface.pictures import picture_format  # which imports Matplotlib

        picture_format(path)


def say_what_was_read(game: Game | None, as_json: bool = False) -> None:
    if isinstance(game, OrderGame) and not as_json:
        typer.echo("\n".join(map(printable, str(game.data).split("\n"))) + "\n")


def print_json(document: dict[str, Any]) -> None:
    typer.echo(json.dumps(document, allow_nan=False))


def print_result(result: Any, as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        typer.echo(str(result))


def game_and_players(flags: GameFlags, specs: list[str]) -> tuple[Game, list[Any]]:
    """The game, and the specs with each `replay:` read. The first replay supplies what the flags leave open.

    The flags for reading a file apply to the data or the class's file, or else to that of the features, or else to
    replayed files.
    """
    named = [f"--{name}" for name in ("hypotheses", "experts", "data") if getattr(flags, name) is not None]
    if len(named) > 1:
        raise InputError(f"give {named[0]} or {named[1]}, not both")
    if flags.label is not None and flags.data is None:
        raise InputError("--label names a column of labelled data; give the file with --data")
    if flags.features is not None and flags.hypotheses is None:
        raise InputError("--features describes the points of a class; name the class with --hypotheses")
    replays = {spec: split_replay_options(split_spec(spec)[1]) for spec in specs if split_spec(spec)[0] == "replay"}
    reading = ReadOptions(flags.ignore, flags.header, flags.index, flags.encoding)
    for_class = flags.hypotheses is not None and (is_path(flags.hypotheses) or bool(flags.features) or not replays)
    for_game = for_class or flags.data is not None
    if reading.given() and not (for_game or replays):
        raise InputError(f"--{next(iter(reading.given()))} applies to a file of hypotheses or data, or a replayed file")
    settings = _settings(flags, reading if for_game else ReadOptions())
    players = {}
    for spec, (path, own) in replays.items():
        source: Any = Transcript.load(path) if is_transcript_file(path) else path
        if isinstance(source, Transcript) and not named:
            length = {} if isinstance(source.game, OrderGame) else {"horizon": len(source)}
            settings = source.game.settings() | length | settings
        if "data" in settings:  # an order is as long as its data, and only a transcript can be replayed in it
            continue
        options = own if for_game else replace(own if own.given() else reading, **reading.given() | own.given())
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
    given |= {"window": flags.window, "switches": flags.switches}
    given |= {"feedback": flags.feedback, "delay": flags.delay, "oblivious": flags.oblivious or None}
    if flags.data is not None:
        given["data"] = labelled_data(flags.data, -1 if flags.label is None else flags.label, **reading.given())
    if flags.hypotheses is not None:
        given["hypotheses"] = hypothesis_class(flags.hypotheses, features=flags.features, **reading.given())
    return {key: value for key, value in given.items() if value is not None}


def _game(settings: dict[str, Any]) -> Game:
    kind = next((kind for kind, names in _SETTINGS.items() if names[0] in settings), None)
    if kind is None:
        raise InputError("name a game with --hypotheses SPEC, --experts D or --data PATH")
    for foreign in [name for name in settings if name not in _SETTINGS[kind]]:
        raise InputError(f"--{foreign.removeprefix('n_')} does not apply to the {kind} game")
    return GAMES[kind](**settings)
