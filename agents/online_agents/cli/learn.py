"""The demo, the benchmark, and the list of shipped agents."""

import pkgutil
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import online_agents
from online_agents import store
from online_agents.cli import options
from online_agents.cli.options import print_json
from online_agents.grading import reports
from online_games.classification.game import ClassificationGame
from online_games.core import storage
from online_games.core.errors import InputError, require_extra
from online_games.core.game import Game
from online_games.display.text import printable, transcript_text
from online_games.experts.game import ExpertsGame

_FORMAT_VERSION = 1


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
    plan: dict[str, tuple[Game, str, str | None]] = {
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
        hardest: Any = runs[name].hardest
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
    steps: options.Steps = None,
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
