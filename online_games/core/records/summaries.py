"""A long game in a few lines: what the learner was up against, and where it lost."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from online_games.core.numeric.arrays import Array

MISTAKE = 0.5  # a round in which the learner loses this much counts as a mistake
MOST_ROWS = 10


class Summary(NamedTuple):
    lines: list[str]
    columns: dict[str, list[str]]  # a table, by heading


def score_text(score: float, digits: int) -> str:
    return f"{round(score, digits) + 0.0:.{max(6, len(f'{score:.0f}'))}g}"  # adding zero turns -0 into 0


def counted(count: float, noun: str) -> str:
    return f"{score_text(count, 4)} {noun}{'' if count == 1 else 's'}"


def mistakes_by(noun: str, groups: Array, losses: Array, describe: Callable[[Array], dict[str, list[str]]]) -> Summary:
    """The groups of rounds that cost most. `describe` gives the first columns, from one round of each group shown."""
    wrong = np.flatnonzero(losses >= MISTAKE)
    is_whole = not (losses % 1).any()
    what = "mistake" if is_whole else f"loss of {MISTAKE} or more"
    lines = [f"The last {what} was in round {wrong[-1] + 1}." if len(wrong) else f"There was no {what}."]
    _, firsts, groups, counts = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    totals, lasts = np.bincount(groups, losses), np.zeros(len(firsts), np.int64)
    np.maximum.at(lasts, groups[wrong], wrong + 1)
    costly = np.lexsort((firsts, -totals))[: np.count_nonzero(totals)]
    shown = costly[:MOST_ROWS]
    if not len(shown):
        return Summary(lines, {})
    part, whole = score_text(totals[shown].sum(), 4), score_text(totals.sum(), 4)
    share = f"{part} of the {whole} mistakes" if is_whole else f"{part} of the learner's loss of {whole}"
    if len(shown) == len(costly):
        share = "every mistake" if is_whole else "all of the learner's loss"
    lines.append(f"Of {counted(len(firsts), noun)} seen, those below carry {share}.")
    columns = describe(firsts[shown]) | {"rounds": list(map(str, counts[shown]))}
    columns["mistakes" if is_whole else "loss"] = [score_text(total, 4) for total in totals[shown]]
    return Summary(lines, columns | {"last in round": [str(last or "") for last in lasts[shown]]})
