"""The commands that train: train, demo and benchmark; and the list of shipped agents."""

import itertools
import pkgutil
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import online_agents
from online_agents import store
from online_agents.cli import options
from online_agents.cli.options import game_and_players, print_json
from online_agents.grading import reports
from online_games.classification.game import ClassificationGame
from online_games.core import storage
from online_games.core.errors import InputError, require_extra
from online_games.core.game import one_of
from online_games.core.transcript import game_from_settings
from online_games.display.text import printable, transcript_text
from online_games.experts.game import ExpertsGame

_FORMAT_VERSION = 1
Steps = Annotated[int | None, typer.Option(help="The most steps to train for, rounded up to a whole rollout.")]


def train(
    role: Annotated[str, typer.Argument(help="adversary, learner, or generalist: one adversary for many classes.")],
    *,
    game_flags: options.GameFlags,
    opponent: Annotated[str | None, typer.Option(help="Default: soa or mwu; for a learner, its best response.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: 0.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to save. Default: a new directory under runs/.")] = None,
    steps: Steps = None,
    network: Annotated[str | None, typer.Option(help="mlp, votes, points or experts.")] = None,
    self_play: Annotated[bool, typer.Option("--self-play", help="Train a learner against trained attackers.")] = False,
    observation: Annotated[str | None, typer.Option(help="For the generalist: pairs (default) or basic.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    overwrite: options.Overwrite = False,
    tensorboard: Annotated[bool, typer.Option("--tensorboard", help="Write logs under --out.")] = False,
    budget: options.Budget = None,
    json: options.Json = False,
) -> None:
    """Train an agent with PPO, grade it against the optimum, and save it for use as trained:DIR."""
    one_of("role", role, ("adversary", "learner", "generalist"))
    require_extra("rl", "stable_baselines3")
    saved: dict[str, Any] = {}
    if resume:
        if out is None:
            raise InputError("--resume needs --out, the directory of the run")
        with store.description(out) as fields:
            saved = {key: fields[key] for key in ("game", "seed", "network", "observation", "opponent")}
    out = out or next(path for n in itertools.count(1) if not (path := Path("runs", f"{role}-{n}")).exists())
    shared: dict[str, Any] = {"seed": saved.get("seed", 0) if seed is None else seed, "out": out, "steps": steps}
    shared |= {"progress": True, "resume": resume, "overwrite": overwrite, "tensorboard": tensorboard}
    has_game = game_flags.any_given
    if role == "generalist":
        if has_game or opponent or network or self_play or budget:
            raise InputError(
                "the generalist draws its own classes and faces SOA; it takes no game, opponent or network"
            )
        shared["observation"] = observation or saved.get("observation", "pairs")
        run = _kept_on_interrupt(out, lambda: online_agents.train_generalist(**shared))
    else:
        if observation:
            raise InputError("--observation is for the generalist")
        if opponent is None and saved.get("opponent") != "best response":
            self_play = self_play or saved.get("opponent") == "self-play"
            opponent = None if self_play else saved.get("opponent")
        if saved and not has_game:
            game, rivals = game_from_settings(saved["game"]), [opponent]
        else:
            game, rivals = game_and_players(game_flags, [opponent] if opponent else [])
        shared |= {"network": network or saved.get("network"), "self_play": self_play, "budget": budget}
        run = _kept_on_interrupt(out, lambda: online_agents.train(game, role, next(iter(rivals), None), **shared))
    fields = run.to_dict()
    if json:
        hardest = run.transcript and run.transcript.to_dict()
        print_json(storage.stamped("training", _FORMAT_VERSION, fields | {"out": str(out), "hardest": hardest}))
        return
    typer.echo(reports.runs_text([fields]))
    if not fields["steps"]:
        typer.echo("The network reached the optimum as it was drawn, so nothing was learned.")
    if fields["beside"]:
        typer.echo(
            "\n" + reports.table_text(["beside it", "score"], [(k, f"{v:.7g}") for k, v in fields["beside"].items()])
        )
    if run.transcript is not None:
        typer.echo(f"\nThe hardest sequence found\n{transcript_text(run.transcript)}")
    typer.echo(f"\nSaved. Use it as trained:{printable(out)}")


def _kept_on_interrupt(out: Path, work: Any) -> Any:
    description = out / store.DESCRIPTION
    before = description.stat().st_mtime_ns if description.exists() else None
    try:
        return work()
    except KeyboardInterrupt:
        if description.exists() and description.stat().st_mtime_ns != before:
            typer.echo(f"Stopped. The best agent so far is trained:{printable(out)}; go on with --resume.", err=True)
        raise


def demo(
    out: Annotated[Path, typer.Option(help="Where to save the agents and the plot.")] = Path("runs/demo"),
    seed: int = 0,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Train three adversaries and a learner, and show each beside the optimum."""
    require_extra("rl", "stable_baselines3")
    from online_agents.grading.plots import plot_curves

    store.claim(out, overwrite)
    intervals = ClassificationGame("intervals:11")
    plan = {
        "adversary-soa": (intervals, "adversary", "soa"),
        "adversary-halving": (intervals, "adversary", "halving"),
        "adversary-mwu": (ExpertsGame(4, 20), "adversary", "mwu"),
        "learner": (intervals, "learner", None),
    }
    runs = {}
    for number, (name, seat) in enumerate(plan.items(), 1):
        typer.echo(f"Training {name} ({number} of {len(plan)})", err=True)
        runs[name] = online_agents.train(*seat, seed=seed, out=out / name, overwrite=overwrite, progress=True)
    results, plot = [run.to_dict() for run in runs.values()], out / "learning_curves.png"
    plot_curves(results, plot)
    if json:
        print_json(storage.stamped("demo", _FORMAT_VERSION, {"runs": results, "plot": str(plot)}))
        return
    for name in ("adversary-halving", "adversary-mwu"):
        hardest: Any = runs[name].transcript
        typer.echo(f"\nThe hardest sequence found for {hardest.learner} ({hardest.game})\n{transcript_text(hardest)}")
    typer.echo(f"\n{reports.runs_text(results)}\n")
    typer.echo("An adversary's optimum is its opponent's worst case. The learner's score is its own exact worst case,")
    typer.echo(f"and its optimum is SOA's. The agents are in {printable(out)}; the curves are in {printable(plot)}")


def benchmark(
    out: Annotated[Path, typer.Option(help="Finished runs here are kept, not repeated.")] = Path("runs/benchmark"),
    algorithm: Annotated[
        str | None, typer.Option(help="MODULE:NAME of an SB3 class, or of a function of (task, seed). Default: train.")
    ] = None,
    seeds: Annotated[int, typer.Option(help="How many seeds, from 0.")] = 5,
    task: Annotated[list[str] | None, typer.Option(help="Only this task; may be repeated.")] = None,
    steps: Steps = None,
    jobs: Annotated[int | None, typer.Option(help="Runs at once on this machine. Default: one for each core.")] = None,
    ray: Annotated[str | None, typer.Option(help="Run on the Ray cluster at this address.", metavar="ADDRESS")] = None,
    json: options.Json = False,
) -> None:
    """Score a training method on the fixed suite, from 0 (random play) to 1 (optimal)."""
    run_benchmark, method = online_agents.run_benchmark, None
    if algorithm is not None:
        sys.path.append(str(Path.cwd()))  # as `python -m` would, so that a user's own file is found
        try:
            method = pkgutil.resolve_name(algorithm)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"cannot import {algorithm} as MODULE:NAME: {error}") from None
    results = run_benchmark(
        method, out=out, seeds=seeds, tasks=task, steps=steps, jobs=jobs, ray_address=ray, progress=True
    )
    if json:
        print_json(results)
    else:
        typer.echo(reports.benchmark_text(results))


def agents(json: options.Json = False) -> None:
    """The shipped agents, which play as trained:NAME, and the commands that reproduce them."""
    shipped = {}
    for name in store.shipped_names():
        with store.description(store.SHIPPED / name) as fields:
            shipped[name] = fields
    if json:
        print_json({"agents": shipped})
        return
    for name, fields in shipped.items():
        typer.echo(f"trained:{name}\n{reports.runs_text([fields])}\n{fields['command']}\n")
