"""Prints the tables of docs/results.md, in Markdown. Finished runs are kept, so it goes on where it stopped."""

import json
import re
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import typer

from online_games.core.io.storage import write_whole
from online_games.core.rounding import outward
from targets import SEEDS, TABLES, Target

COMMIT = subprocess.check_output(["git", "describe", "--always", "--dirty"], text=True).strip()
RUNS = Path("runs/results", COMMIT).resolve()  # so that no table mixes the runs of two commits
HEADER = ["`online-games train`", "Target", "Scores", "Untrained", "Hardest", "Optimum", "`attack`", "CPU s"]


def kept_run(target: Target, seed: int) -> dict:
    name = re.sub(r"\W+", "-", f"{target.arguments} {seed}")
    path = RUNS / f"{name}.json"
    if not path.exists():
        write_whole(path, json.dumps(target.train(seed, RUNS / name)).encode())
    return json.loads(path.read_text())


def figure(run: dict, key: str) -> str:
    lower, upper = run[f"{key}_bounds"]
    if key == "score" and "estimate" in run:
        return f"{run['estimate']:.1f} ± {run['interval'][1] - run['estimate']:.1f}"
    if run[key] is not None:
        return f"{lower:.4g}"
    return outward(lower, upper, shape="≥ {}" if key == "score" else "{} to {}")


def row(target: Target, runs: list[dict]) -> list[str]:
    untrained = [run["beside"].get("untrained network", run["curve"][0][1]) for run in runs]
    attacks = [run["beside"][key] for run in runs for key in ("attack", "best fixed sequence") if key in run["beside"]]
    return [
        f"`{target.arguments}`",
        target.goal,
        ", ".join(figure(run, "score") + ("" if target.is_met_by(run) else " (missed)") for run in runs),
        ", ".join(f"{score:.3g}" for score in untrained),
        ", ".join(f"{run['hardest_score']:.4g}" for run in runs) if runs[0]["regimen"] == "watching" else "",
        figure(max(runs, key=lambda run: run["optimum_bounds"][0]), "optimum"),
        f"{max(attacks):.4g}" if attacks else "",
        f"{max(run['cpu_seconds'] for run in runs):.0f}",
    ]


def main(jobs: int = 2, only: str = "") -> None:
    """Exits with status 1 if any run misses its target. `only` picks the tables whose titles match that pattern."""
    all_met, tables = True, {title: targets for title, targets in TABLES.items() if re.search(only, title)}
    with ProcessPoolExecutor(jobs) as pool:
        in_turn = sorted((target for table in reversed(tables.values()) for target in table), key=lambda t: t.quick)
        started = {target: [pool.submit(kept_run, target, seed) for seed in SEEDS] for target in in_turn}
        for title, targets in tables.items():
            runs = {target: [run.result() for run in started[target]] for target in targets}
            rows = [HEADER, ["---"] * len(HEADER), *(row(target, runs[target]) for target in targets)]
            filled = [column for column in range(len(HEADER)) if any(cells[column] for cells in rows[2:])]
            print(
                f"## {title}\n",
                *("| " + " | ".join(cells[c] for c in filled) + " |" for cells in rows),
                "",
                sep="\n",
                flush=True,
            )
            all_met &= all(target.is_met_by(run) for target in targets for run in runs[target])
    raise typer.Exit(0 if all_met else 1)


if __name__ == "__main__":
    typer.run(main)
