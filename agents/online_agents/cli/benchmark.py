"""The `benchmark` command, and the list of shipped agents."""

import pkgutil
import sys
from pathlib import Path
from typing import Annotated

import typer

import online_agents
from online_agents import store
from online_agents.cli import options
from online_agents.cli.options import print_json
from online_agents.grading import reports
from online_games import InputError


def benchmark(
    out: Annotated[Path, typer.Option(help="Finished runs here are kept, not repeated.")] = Path("runs/benchmark"),
    algorithm: Annotated[
        str | None,
        typer.Option(
            help="MODULE:NAME of an SB3 class or of a function of (task, seed), or `search` for search without "
            "learning. Default: train."
        ),
    ] = None,
    suite: Annotated[int | None, typer.Option(help="1 or 2. Default: the suite that holds --task, or else 1.")] = None,
    seeds: Annotated[int, typer.Option(help="How many seeds, from 0.")] = 5,
    task: Annotated[list[str] | None, typer.Option(help="Only this task; may be repeated.")] = None,
    steps: options.Steps = None,
    jobs: Annotated[int | None, typer.Option(help="Runs at once on this machine. Default: one for each core.")] = None,
    ray: Annotated[str | None, typer.Option(help="Run on the Ray cluster at this address.", metavar="ADDRESS")] = None,
    json: options.Json = False,
) -> None:
    """Score a training method on a fixed suite of tasks, from 0 (a baseline) to 1 (the optimum or a record)."""
    run_benchmark, method = online_agents.run_benchmark, algorithm
    if algorithm is not None and algorithm != "search":
        sys.path.append(str(Path.cwd()))  # as `python -m` would, so that a user's own file is found
        try:
            method = pkgutil.resolve_name(algorithm)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"cannot import {algorithm} as MODULE:NAME: {error}") from None
    results = run_benchmark(
        method, out=out, seeds=seeds, tasks=task, steps=steps, jobs=jobs, ray_address=ray, progress=True, suite=suite
    )
    if json:
        print_json(results)
    else:
        typer.echo(reports.benchmark_text(results))


def agents(json: options.Json = False) -> None:
    """The shipped agents, which play as trained:NAME, and the commands that trained them."""
    shipped = {}
    for name in store.shipped_names():
        with store.description(store.SHIPPED / name) as fields:
            shipped[name] = fields
    if json:
        print_json({"agents": shipped})
        return
    for name, fields in shipped.items():
        typer.echo(f"trained:{name}\n{reports.runs_table([fields]).text()}\n{fields['command']}\n")
