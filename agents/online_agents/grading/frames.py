"""A comparison as rows of plain values, for a DataFrame or a CSV file."""

import csv
import io
import json
from typing import Any

import numpy as np

from online_agents.grading.episodes import Mean
from online_agents.grading.findings import GAP_KEYS, Entry, Findings, estimate_fields
from online_agents.grading.seeds import Group, by_learner, by_seed
from online_games import InputError, Transcript
from online_games.interface.games import limits

CSV_FORMAT_VERSION = 1
_LONGEST_CELL = 32_767  # characters, in Excel
_MOVES = ("instances", "labels", "losses", "outcomes", "strategy")
_OF_A_GRADE = ("", "_exact", "_lower", "_upper")
_OF_AN_ESTIMATE = ("estimate", "estimate_low", "estimate_high")
_MAIN_COLUMNS = (
    *("learner", "seed", "seeds"),
    *(f"worst_case{part}" for part in (*_OF_A_GRADE, "_min", "_max", "_std")),
    "distance",
    *_OF_AN_ESTIMATE,
    *(key + part for key in GAP_KEYS for part in (*_OF_A_GRADE, *(f"_{each}" for each in _OF_AN_ESTIMATE))),
    "calls",
)


def player_rows(found: Findings, each_seed: bool, all_columns: bool) -> list[dict[str, Any]]:
    rows = []
    for group in by_seed(found.entries) if each_seed else by_learner(found.entries):
        first = group.entries[0]
        row: dict[str, Any] = {"learner": first.key.learner}
        if each_seed:
            row["seed"] = first.key.seed or 0
        elif found.has_seeds:
            row["seeds"] = len(group.entries)
        for key, spread in group.spreads.items():
            row |= spread.mean.columns(key) | estimate_fields(key, spread.mean)
            row |= spread.extent(key) if "seeds" in row else {}
        row |= found.value.columns("value") | {"first_slip_round": None}
        if len(group.entries) == 1:
            row |= {"first_slip_round": first.slip and first.slip.round, **_sequences(first)}
        row |= {"calls": group.calls} if found.max_calls else {}
        rows.append(row | ({"versus": found.versus} if found.versus else {}))
    rows = _with_same_keys(rows)
    return rows if all_columns else [{key: row[key] for key in _MAIN_COLUMNS if key in row} for row in rows]


def episode_columns(found: Findings, each_round: bool) -> dict[str, Any]:
    pairs = [(entry.key, *against) for entry in found.entries for against in entry.episodes.items()]
    if each_round and any(played.gains is None for _, _, played in pairs):
        raise InputError(
            f"a comparison keeps each round only up to {limits.COMPARISON_ROUNDS:,} of them (learners × "
            "adversaries × episodes × horizon); use fewer episodes"
        )
    horizon = found.game.horizon if each_round else 1
    labels: dict[str, list[Any]] = {"learner": [key.learner for key, _, _ in pairs]}
    labels |= {"seed": [key.seed or 0 for key, _, _ in pairs]} if found.has_seeds else {}
    labels["adversary"] = [adversary for _, adversary, _ in pairs]
    columns = {name: np.repeat(cells, found.episodes * horizon) for name, cells in labels.items()}
    columns["episode"] = np.tile(np.arange(found.episodes).repeat(horizon), len(pairs))
    if not each_round:
        return columns | {"score": np.ravel([played.scores for _, _, played in pairs])}
    gains = np.array([played.gains for _, _, played in pairs], float).reshape(-1, horizon)
    columns["round"] = np.tile(np.arange(1, horizon + 1), len(gains))
    return columns | {"gain": gains.ravel(), "score": gains.cumsum(axis=1).ravel()}


def csv_text(found: Findings) -> str:
    """A row for each learner, seed and adversary."""
    rows = [row for group in by_learner(found.entries) for entry in group.entries for row in _csv(found, group, entry)]
    rows, text = _with_same_keys(rows), io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows({key: _for_spreadsheet(cell) for key, cell in row.items()} for row in rows)
    return text.getvalue()


def _csv(found: Findings, group: Group, entry: Entry) -> list[dict[str, Any]]:
    row = {"format_version": CSV_FORMAT_VERSION, "game": str(found.game), "name": entry.name}
    row |= found.value.columns("value") | entry.grade.columns("worst_case") | entry.distance.columns("distance")
    row["first_slip_round"] = entry.slip and entry.slip.round
    newer = {key: row.pop(key) for key in list(row) if key.endswith("_capped")}  # these columns go last
    if found.has_seeds:
        spread = group.spreads["worst_case"]
        newer |= entry.key._asdict() | spread.mean.columns("seeds_worst_case") | spread.extent("seeds_worst_case")
    newer |= {"versus": found.versus} if found.versus else {}
    for key, gap in zip(GAP_KEYS, entry.gaps, strict=False):
        newer |= gap.columns(key) | estimate_fields(key, gap)
    newer |= estimate_fields("worst_case", entry.grade) | ({"calls": entry.calls} if found.max_calls else {})
    newer |= {key: _if_it_fits(moves) for key, moves in _sequences(entry).items()}
    means: dict[str, Any] = entry.means or {"": None}
    return [
        row
        | {"adversary": adversary, "episodes": found.episodes}
        | dict(zip(Mean._fields, mean or (None,) * 3, strict=True))
        | newer
        for adversary, mean in means.items()
    ]


def _sequences(entry: Entry) -> dict[str, str | None]:
    return {key: _moves(sequence) for key, sequence in entry.sequences.items()}


def _moves(transcript: Transcript | None) -> str | None:
    """The adversary's moves as JSON, under the keys of a stored transcript."""
    if transcript is None:
        return None
    stored = transcript.to_dict()
    return json.dumps({key: stored[key] for key in _MOVES if key in stored}, separators=(",", ":"))


def _if_it_fits(moves: str | None) -> str | None:
    return moves if len(moves or "") <= _LONGEST_CELL else "too long for a cell; save the comparison as JSON"


def _with_same_keys(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    blank = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    return [blank | row for row in rows]


def _for_spreadsheet(cell: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
