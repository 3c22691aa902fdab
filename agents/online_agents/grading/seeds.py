"""Groups the seeds of one learner in a comparison, and gives the mean and the spread of their grades."""

import itertools
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from online_agents.grading.findings import Entry, estimate_fields
from online_games.interface.games import Grade


@dataclass(frozen=True)
class Spread:
    """One quantity, graded for each seed."""

    grades: Sequence[Grade]

    @property
    def mean(self) -> Grade:
        """The mean grade. It is exact, or the maximum over a grid, only if every seed's grade is."""
        grades = self.grades
        if len(grades) == 1:
            return grades[0]
        on_grid = all(each.on_grid and not each.exact for each in grades)
        mean = Grade(
            statistics.fmean(each.lower for each in grades),
            statistics.fmean(each.upper for each in grades),
            grades[0].method if on_grid else f"mean of {len(grades)} seeds",
            on_grid=on_grid,
            of_random_learner=any(each.of_random_learner for each in grades),
            capped=any(each.capped for each in grades),
            caveat=next(filter(None, (each.caveat for each in grades)), None),
            scope=next(filter(None, (each.scope for each in grades)), None),
        )
        if None not in (intervals := [each.interval for each in grades]):
            # The mean of the margins is at least the margin of the mean, however the seeds' runs are correlated.
            low, high = np.mean(np.array(intervals), axis=0).tolist()
            estimate = statistics.fmean(each.estimate or 0 for each in grades)
            mean = replace(mean, estimate=estimate, interval=(low, high), runs=sum(each.runs for each in grades))
        all_exact = all(each.exact for each in grades)
        return replace(mean, caveat="not every seed is exact") if mean.exact and not all_exact else mean

    def extent(self, key: str) -> dict[str, float | None]:
        """The range that holds every seed's value, and the standard deviation unless some grade is only bounds."""
        lowers, has_numbers = [each.lower for each in self.grades], self.mean.number is not None
        return {
            f"{key}_min": min(lowers),
            f"{key}_max": max(lowers if has_numbers else (each.upper for each in self.grades)),
            f"{key}_std": statistics.stdev(lowers) if has_numbers and len(lowers) > 1 else None,
        }


@dataclass(frozen=True)
class Group:
    """A row of a table: one learner, or all the seeds of one."""

    name: str
    entries: Sequence[Entry]

    @property
    def calls(self) -> int | None:
        """The most calls that any one seed made, since `max_calls` limits each seed."""
        return max((entry.calls for entry in self.entries if entry.calls is not None), default=None)

    @property
    def spreads(self) -> dict[str, Spread]:
        """A Spread of each grade that all the seeds have. A seed that is the rival has no gaps."""
        grades = [entry.grades for entry in self.entries]
        return {key: Spread([each[key] for each in grades]) for key in grades[0] if all(key in each for each in grades)}

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"name": self.name, "seeds": [entry.name for entry in self.entries]}
        for key, spread in self.spreads.items():
            fields |= spread.mean.fields(key) | spread.extent(key) | estimate_fields(key, spread.mean)
        return fields


def by_learner(entries: Sequence[Entry]) -> list[Group]:
    return [Group(name, list(seeds)) for name, seeds in itertools.groupby(entries, lambda entry: entry.key.learner)]


def by_seed(entries: Sequence[Entry]) -> list[Group]:
    return [Group(entry.name, [entry]) for entry in entries]
