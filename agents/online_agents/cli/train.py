"""The `train` command."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from online_agents import store
from online_agents.cli import options
from online_agents.cli.options import game_and_players, print_json
from online_agents.grading import reports
from online_agents.training.settings import GENERALISTS, Settings
from online_games import Game, InputError, LearnerFailed
from online_games.interface.files import printable, storage, table_text
from online_games.interface.games import ROLES, one_of, require_extra, stored_game
from online_games.interface.players import imports_code

if TYPE_CHECKING:
    from online_agents.training.runs import Run

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class TrainingFlags:
    opponent: Annotated[str | None, typer.Option(help="Default: soa or mwu; for a learner, the searches.")] = None
    seed: Annotated[int | None, typer.Option(help="Default: 0.")] = None
    out: Annotated[Path | None, typer.Option(help="Where to save. Default: a new directory under runs/.")] = None
    steps: options.Steps = None
    network: Annotated[str | None, typer.Option(help="A network in place of the default, such as mlp.")] = None
    observation: Annotated[str | None, typer.Option(help="An observation in place of the default.")] = None
    start: Annotated[str | None, typer.Option(help="A trained adversary to begin from, as trained:DIR.")] = None
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False
    overwrite: options.Overwrite = False
    tensorboard: Annotated[bool, typer.Option("--tensorboard", help="Write logs under --out.")] = False
    budget: options.Budget = None
    search: Annotated[bool, typer.Option(help="Search for the optimum and the grade, or only bracket them.")] = True


def train(
    role: Annotated[
        str, typer.Argument(help="adversary or learner; generalist, generalist-learner or order-generalist.")
    ],
    *,
    game_flags: options.GameFlags,
    flags: TrainingFlags,
    json: options.Json = False,
) -> None:
    """Train an agent, grade it against the optimum, and save it for use as trained:DIR."""
    one_of("role", role, (*ROLES, *GENERALISTS))
    require_extra("rl", "stable_baselines3")
    out = flags.out or next(path for n in itertools.count(1) if not (path := Path("runs", f"{role}-{n}")).exists())
    settings = _settings(role, game_flags, flags, out)
    options.say_what_was_read(settings.game, json)
    run = _kept_on_interrupt(settings, out)
    if json:
        games = {"agent": run.transcript, "hardest": run.hardest}
        fields = run.to_dict() | {"out": str(out)} | {name: game and game.to_dict() for name, game in games.items()}
        print_json(storage.stamped("training", _FORMAT_VERSION, fields))
    else:
        typer.echo(_report(run, out))


def _settings(role: str, game_flags: options.GameFlags, flags: TrainingFlags, out: Path) -> Settings:
    """A resumed run supplies what the flags leave open."""
    saved: dict[str, Any] = {}
    if flags.resume:
        if flags.out is None:
            raise InputError("--resume needs --out, the directory of the run")
        with store.description(out) as fields:
            saved = fields | {"seed": fields["seed"], "opponent": store.fixed_opponent(fields)}
    game: Game | None = None
    opponent: Any = flags.opponent or saved.get("opponent")
    if not flags.opponent and isinstance(opponent, str) and imports_code(opponent):
        raise InputError(
            f"the run's opponent is {opponent!r:.200}, which imports code. A stored file may not do that: if you "
            "trust it, give it again with --opponent"
        )
    names_a_game = game_flags != options.GameFlags()
    if role in GENERALISTS:
        if names_a_game or flags.opponent or flags.network or flags.budget:
            raise InputError("a generalist draws its own games; it takes no game, opponent or network")
        opponent = None
    elif saved and not names_a_game:
        game = stored_game(saved)
    else:
        game, opponents = game_and_players(game_flags, [opponent] if opponent else [])
        opponent = opponents[0] if opponents else None
    seed = saved.get("seed", 0) if flags.seed is None else flags.seed
    chosen: dict[str, Any] = vars(flags) | {"opponent": opponent, "seed": seed, "out": out}
    return Settings(role, game, **chosen, progress=True)


def _kept_on_interrupt(settings: Settings, out: Path) -> "Run":
    from online_agents.training.api import run_training

    description = out / store.DESCRIPTION
    before = description.stat().st_mtime_ns if description.exists() else None
    try:
        return run_training(settings)
    except (KeyboardInterrupt, LearnerFailed):
        if description.exists() and description.stat().st_mtime_ns != before:
            typer.echo(f"Stopped. The best agent so far is trained:{printable(out)}; go on with --resume.", err=True)
        raise


def _report(run: "Run", out: Path) -> str:
    fields = run.to_dict()
    parts = [reports.runs_table([fields]).text()]
    if not fields["steps"]:
        parts.append("The untrained network already played optimally, so nothing was learned.")
    if fields["beside"]:
        rows = [(name, f"{score:.7g}") for name, score in fields["beside"].items()]
        parts.append(table_text(["beside the agent", "score"], rows))
    if run.hardest is not None:
        parts.append(
            f"The hardest sequence found, by {printable(run.hardest.adversary)}\n{reports.witness_text(run.hardest)}"
        )
    return "\n\n".join([*parts, f"Saved. Use the agent as trained:{printable(out)}"])
