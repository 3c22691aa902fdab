"""The `demo` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

import online_agents
import online_games as og
from online_agents import store
from online_agents.cli import options
from online_agents.cli.options import print_json
from online_agents.grading import reports
from online_agents.grading.attack_reports import attack_and_report
from online_games import Game
from online_games.interface.files import printable, storage, table_text, transcript_text
from online_games.interface.games import require_extra

_FORMAT_VERSION = 1
_ORDER_BUDGET = 500_000
_BANDIT: dict[str, Any] = {"steps": 100_000, "budget": 1_000_000}


def demo(
    out: Annotated[Path, typer.Option(help="Where to save the agents and the plots.")] = Path("runs/demo"),
    seed: int = 0,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Find Perceptron's hardest sequence and a hard order of data, then train four adversaries and a learner."""
    require_extra("rl", "stable_baselines3")
    from online_agents.grading.plots import plot_curves

    store.claim(out, overwrite)
    typer.echo("Attacking Perceptron", err=True)
    conjunctions = og.ClassificationGame("conjunctions:3", horizon=40)
    attack = online_agents.compare(conjunctions, ["perceptron", "soa"], ["random", "contrarian"], seed=seed)
    attack.plot(out / "perceptron.png")

    typer.echo("Searching for a hard order of 200 rows", err=True)
    orders = og.OrderGame("blobs:200")
    order = attack_and_report(orders, "perceptron", _ORDER_BUDGET, seed)
    order.save(out / "order")

    intervals = og.ClassificationGame("intervals:11")
    plan: dict[str, tuple[Game, str, str | None]] = {
        "adversary-soa": (intervals, "adversary", "soa"),
        "adversary-halving": (intervals, "adversary", "halving"),
        "adversary-mwu": (og.ExpertsGame(4, 20), "adversary", "mwu"),
        "learner": (intervals, "learner", None),
    }
    runs = {}
    for number, (name, seat) in enumerate(plan.items(), 1):
        typer.echo(f"Training {name} ({number} of {len(plan)})", err=True)
        runs[name] = online_agents.train(*seat, seed=seed, out=out / name, overwrite=overwrite, progress=True)
    results, plot = [run.to_dict() for run in runs.values()], out / "learning_curves.png"
    plot_curves(results, plot)

    typer.echo("Training an adversary of Exp3, with bandit feedback", err=True)
    arms, where = og.ExpertsGame(2, 50, losses="binary", feedback="bandit"), out / "adversary-exp3"
    bandit = online_agents.train(arms, "adversary", seed=seed, out=where, overwrite=overwrite, progress=True, **_BANDIT)

    if json:
        fields = {"runs": results, "plot": str(plot), "attack": attack.to_dict(), "order": order.to_dict()}
        print_json(storage.stamped("demo", _FORMAT_VERSION, fields | {"bandit": bandit.to_dict()}))
        return
    typer.echo(f"\n{attack}\n\n{orders.data}\n\n{order}")
    if (played := runs["adversary-halving"].transcript) is not None:
        typer.echo(f"\nThe trained adversary against Halving ({played.game})\n{transcript_text(played)}")
    typer.echo(f"\nExp3's mean regret, estimated from fresh games ({arms})")
    means = {"trained adversary": bandit.estimate, **bandit.to_dict()["beside"]}
    typer.echo(table_text(["against", "regret"], [(name, f"{mean:.1f}") for name, mean in means.items()]))
    typer.echo(f"\n{reports.runs_table(results).text()}\n")
    typer.echo("Under agent is the trained network's own score, and under hardest that of the hardest sequence found.")
    typer.echo("An adversary's optimum is its opponent's worst case. The learner's score is its own exact worst case,")
    typer.echo(f"and its optimum is SOA's. The agents, the order and three figures are in {printable(out)}")
