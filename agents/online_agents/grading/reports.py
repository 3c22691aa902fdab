"""Results as tables for the terminal."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from online_games.catalogue import make_game
from online_games.core.grades import Grade
from online_games.display.text import printable, transcript_text


def table_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Never wrapped or cut, since that would break numbers. Cells are text, not markup."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(Text(printable(name)), no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    text = io.StringIO()
    Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def comparison_text(comparison: Any) -> str:
    game, entries = comparison.game, comparison._entries
    parts = [f"{printable(game)}\nvalue of the game: {comparison._value}"]
    worst_cases = [(e.name, e.grade, e.distance, f"round {e.slip.round}" if e.slip else "") for e in entries]
    parts.append(table_text(["learner", f"worst-case {game.score_name}", "above the value", "first slip"], worst_cases))
    if entries[0].means:
        means = [[e.name, *(_mean_text(*mean) for mean in e.means.values())] for e in entries]
        title = f"Mean {game.score_name} in {comparison._episodes} games, ± its 95% confidence interval\n"
        parts.append(title + table_text(["learner", *entries[0].means], means))
    for entry in entries:
        if (transcript := entry.grade.transcript) is not None:
            found = "" if entry.grade.exact else " found"
            lines = [f"Hardest sequence{found} for {printable(entry.name)}", transcript_text(transcript)]
            if slip := entry.slip:
                lines.append(
                    f"It first gives up value ({slip.value_given_up:.4g}) in round {slip.round}; {slip.position}"
                )
            parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _mean_text(mean: float, low: float, high: float) -> str:
    return f"{round(mean, 9) + 0.0:.8g}" if low == high else f"{mean:.3f} ± {high - mean:.3f}"


def runs_text(runs: Sequence[dict[str, Any]]) -> str:
    rows = []
    for run in runs:
        is_generalist = run["regimen"] == "generalist"
        game = "100 unseen classes" if is_generalist else make_game(run["game"])
        score, optimum = Grade.from_fields(run, "score"), Grade.from_fields(run, "optimum")
        share = f"{run['score'] / run['optimum']:.1%}" if run["score"] is not None and run["optimum"] else ""
        rows.append((run["role"], game, run["opponent"], score, optimum, share, f"{run['steps']:,}"))
    return table_text(["agent", "game", "opponent", "score", "optimum", "of optimum", "steps"], rows)


def benchmark_text(results: dict[str, Any]) -> str:
    def shown(score: float | None, exact: bool = True) -> str:
        return "–" if score is None else f"{'' if exact else '≥ '}{score:.3f}"

    rows = [
        [task["name"], *(shown(score, task["solved"]) for score in (*task["scores"], task["mean"]))]
        for task in results["tasks"]
    ]
    table = table_text(["task", *(f"seed {seed}" for seed in results["seeds"]), "mean"], rows)
    return f"{printable(results['algorithm'])} on suite {results['suite']}: 0 is random play, 1 is optimal\n\n{table}"
