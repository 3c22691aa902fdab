"""A comparison's cells. A terminal shows each in words, and a paper as a number or a bracket with notes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from online_agents.grading.seeds import Spread
from online_games.interface.files import Direction, outward, to_decimals
from online_games.interface.games import Grade


class Cell(NamedTuple):
    text: str
    figure: str = ""  # for a paper
    notes: Sequence[str] = ()  # what qualifies the figure

    def __str__(self) -> str:
        return self.text


def rounded(value: float, direction: Direction = round) -> str:
    """To three decimals, or to two digits if that is finer. A number that was rounded keeps its final zeros."""
    value = round(value, 9) + 0.0  # so that noise around a whole number is not printed
    if value.is_integer() or math.isinf(value):
        return f"{value:.0f}"
    digits = max(3, 1 - math.floor(math.log10(abs(value))))
    text = f"{to_decimals(value, digits, direction):.{digits}f}"
    return text.rstrip("0") if float(text) == value else text


def bracket(lower: float, upper: float) -> str:
    return f"[{rounded(lower, math.floor)}, {rounded(max(lower, upper), math.ceil)}]"


def mean_cell(values: Sequence[float], *remarks: str, direction: Direction = round) -> Cell:
    """The mean of the seeds' values, and their range. The `remarks` are for a terminal."""
    mean, least, most = (rounded(each, direction) for each in (fmean(values), min(values), max(values)))
    note = f"Mean of {len(values)} seeds, which range from {least} to {most}."
    if min(values) == max(values):
        note = f"The same on each of the {len(values)} seeds."
    return Cell(f"{mean} ({'; '.join([f'{least} to {most}', *remarks])})", mean, [note])


def grade_cell(spread: Spread, says_exact: bool = False) -> Cell:
    mean, grades = spread.mean, spread.grades
    if mean.number is None or mean.caveat:
        cell = _bounds_cell(mean, grades)
    else:
        grid, direction = ([], round) if mean.exact else ([mean.method], math.floor)
        remarks = ["exact"] * (says_exact and mean.exact) + ["capped by the horizon"] * mean.capped
        if len(grades) > 1:
            cell = mean_cell([each.lower for each in grades], *remarks, *grid, direction=direction)
        else:
            text = f"{mean.lower:.7g} ({'; '.join(remarks)})" if "exact" in remarks else _bare(mean)
            cell = Cell(text, rounded(mean.lower, direction))
        cell = cell._replace(notes=[*(f"Only over {each}; other losses may give more." for each in grid), *cell.notes])
    notes = ["Capped by the horizon; a longer game may give more."] * mean.capped
    notes += [f"Holds {each.scope}." for each in grades if each.scope]
    return Cell(", ".join(filter(None, [cell.text, mean.scope])), cell.figure, [*cell.notes, *notes])


def _bounds_cell(mean: Grade, grades: Sequence[Grade]) -> Cell:
    notes = ["Only a lower and an upper bound are known.", *["The learner is random."] * mean.of_random_learner]
    notes += [f"Not exact: {each.caveat}." for each in grades if each.caveat]
    if len(grades) == 1:
        has_caveat = mean.caveat and not mean.of_random_learner  # a terminal has it above the table
        text = f"{mean.bounds_text} (bounds)" if has_caveat else _bare(mean)
        return Cell(text, bracket(mean.lower, mean.upper), notes)
    lowers, uppers = [each.lower for each in grades], [each.upper for each in grades]
    exact = sum(each.exact for each in grades)
    remarks = ["bounds", *[f"{exact} of {len(grades)} seeds exact"] * bool(exact)]
    remarks += ["the learner is random"] * mean.of_random_learner
    text = f"≥ {mean_cell(lowers, direction=math.floor)}, ≤ {mean_cell(uppers, *remarks, direction=math.ceil)}"
    notes.append(
        f"Mean of {len(grades)} seeds ({exact} exact), with lower bounds in {bracket(min(lowers), max(lowers))} and "
        f"upper bounds in {bracket(min(uppers), max(uppers))}."
    )
    return Cell(text, bracket(mean.lower, mean.upper), notes)


def _bare(grade: Grade) -> str:
    return str(replace(grade, estimate=None, interval=None, transcript=None, scope=None))


def estimate_cell(spread: Spread) -> Cell:
    if (mean := spread.mean).interval is None or mean.estimate is None:
        return Cell("")
    each = [grade.estimate or 0 for grade in spread.grades]
    seeds = f"; seeds from {min(each):.4g} to {max(each):.4g}" * (len(each) > 1)
    text = f"≈ {mean.estimate:.4g} (estimate; 95% interval {outward(*mean.interval)}{seeds})"
    figure, interval = rounded(mean.estimate), bracket(*mean.interval)
    return Cell(text, figure, [f"Estimated mean on one sequence: {figure}, with 95% interval {interval}{seeds}."])


def gap_cell(spread: Spread) -> Cell:
    """A gap has no column for its estimate, which so goes beside it or in a note."""
    gap, estimate = grade_cell(spread, says_exact=True), estimate_cell(spread)
    return Cell("; ".join(filter(None, [gap.text, estimate.text])), gap.figure, [*gap.notes, *estimate.notes])
