"""Results as tables, for a terminal or a notebook."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from online_games import Transcript
from online_games.interface.files import (
    MOST_ROUNDS_SHOWN,
    ONE_SAMPLE,
    html_table,
    outward,
    printable,
    rounds_text,
    table_text,
    to_decimals,
    transcript_text,
)
from online_games.interface.games import Grade, stored_game

_RECORD_MARGIN = 1e-4  # networks act in float32


class Report(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def text(self) -> str:
        return "\n".join(filter(None, [self.title, table_text(self.header, self.rows)]))

    def html(self) -> str:
        return html_table(self.title, self.header, self.rows)


def witness_text(transcript: Transcript) -> str:
    """The game behind a grade, with a warning if it is only one of those that the grade is the mean of."""
    return f"{ONE_SAMPLE}\n" * transcript.game.has_chance + transcript_text(transcript)


def up_to_the_last_gain(transcript: Transcript) -> str:
    if transcript.game.has_chance:  # other draws may gain where these do not
        return witness_text(transcript)
    shown = 1 + max(np.flatnonzero(transcript.rounds.gains), default=0)
    if shown == len(transcript) or shown > MOST_ROUNDS_SHOWN:
        return transcript_text(transcript)
    note = f"The score does not change after round {shown}."
    if len(transcript) > MOST_ROUNDS_SHOWN:
        return f"{transcript_text(transcript)}\n\n{rounds_text(transcript[:shown])}\n{note}"
    return f"{transcript_text(transcript[:shown])}\n{note}"


def runs_table(runs: Sequence[dict[str, Any]]) -> Report:
    """`agent` is the score of what was learned, and `hardest` that of the hardest sequence, whoever found it."""
    rows = []
    for run in runs:
        is_generalist = run["regimen"] in ("generalist", "generalist-learner")
        role = f"conservative {run['role']}" if run.get("conservative") else run["role"]
        game = f"{run['optimum']:g} unseen classes" if is_generalist else stored_game(run)
        game = run["score_method"] if run["regimen"] == "order-generalist" else game
        score, optimum = str(Grade.from_fields(run, "score")), Grade.from_fields(run, "optimum")
        if "estimate" in run:
            score = f"about {run['estimate']:.4g} (95% interval {outward(*run['interval'])})"
        share = f"{run['score'] / run['optimum']:.1%}" if run["score"] is not None and run["optimum"] else ""
        hardest = "" if run.get("hardest_score") is None else f"{run['hardest_score']:.7g}"
        rows.append((role, game, run["opponent"], score, hardest, optimum, share, f"{run['steps']:,}"))
    return Report("", ["role", "game", "opponent", "agent", "hardest", "optimum", "agent/optimum", "steps"], rows)


def benchmark_text(results: dict[str, Any]) -> str:
    tasks, seeds = results["tasks"], results["seeds"]
    header = ["task", *(f"seed {seed}" for seed in seeds), f"mean of {len(seeds)}"]
    rows = [[task["name"], *(_score_text(task, score) for score in (*task["scores"], task["mean"]))] for task in tasks]
    scale, notes = "0 is random play, 1 is optimal", [note for task in tasks for note in _benchmark_notes(task)]
    if "target" in tasks[0]:
        scale, header = "0 is a task's baseline, 1 is its target", [*header, "raw scores", "baseline", "target"]
        for row, task in zip(rows, tasks, strict=True):
            row.append(", ".join("–" if raw is None else f"{raw:.4g}" for raw in task["raw_scores"]))
            row += [f"{task['baseline']:.4g}", f"{task['target']:.4g} ({task['target_kind']})"]
    if any(task.get("score_is_upper_bound") and task["mean"] is not None for task in tasks):
        notes.append("≤ marks a learner's score from a fixed attack. A stronger attack could lower it.")
    title = f"{printable(results['algorithm'])} on suite {results['suite']}: {scale}"
    return "\n\n".join(filter(None, [title, table_text(header, rows), "\n".join(notes)]))


def _score_text(task: dict[str, Any], score: float | None) -> str:
    bound = "≤ " if task.get("score_is_upper_bound") and score else "" if task.get("solved", True) else "≥ "
    direction: Any = {"≤ ": math.ceil, "≥ ": math.floor}.get(bound, round)
    return "–" if score is None else f"{bound}{to_decimals(score, 3, direction):.3f}"


def _benchmark_notes(task: dict[str, Any]) -> list[str]:
    notes = [f"{task['name']} was skipped: {task['note']}"] if "note" in task else []
    if task.get("one_draw"):
        notes.append(f"The adversary in {task['name']} is random, so each score is one draw and is not exact.")
    for seed, raw in enumerate(task["raw_scores"]):
        if task.get("target_kind") == "record" and raw is not None and raw > task["target"] + _RECORD_MARGIN:
            notes.append(f"Seed {seed} beat the record of {task['name']}: see sequences/{task['name']}-{seed}.json")
    return notes
