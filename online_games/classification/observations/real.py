"""What a seat sees of a real-valued class."""

import dataclasses
from fractions import Fraction
from typing import Any

import numpy as np

from online_games.classification.rules import RealGame
from online_games.core.numeric.arrays import Array, objects
from online_games.core.rounds import Memory, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending
from online_games.hypotheses.line import LineRegion

RECENT_EXAMPLES = 32


def place_in_gaps(region: LineRegion, point: Fraction) -> float:
    """Where the point falls, from 0 to 1, when the gaps in dispute are laid end to end at equal lengths."""
    gaps = region.gaps
    return float(
        sum(min(max((point - low) / (high - low), Fraction(0)), Fraction(1)) for low, high in gaps) / len(gaps)
    )


class LineObserver(Observer[RealGame, Array]):
    """Whether two gaps are in dispute, and the last label (½ before any).

    The learner then sees the point's place in the gaps, whether it must be 0, whether it must be 1, and the point
    itself, clipped to [0, 1]. Only that last entry loses meaning as the gaps shrink.
    """

    content = "line"

    def __init__(self, game: RealGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self.size = 2 + 4 * shows_pending + CLOCK

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        rows = np.zeros((len(state.position), self.size - CLOCK))
        for row, region in enumerate(state.position):
            rows[row, :2] = len(region.gaps) - 1, 0.5 if region.last_label is None else region.last_label
            if pending is not None:
                point = pending[row]
                forced = region.after(point, 1) is None, region.after(point, 0) is None
                rows[row, 2:] = place_in_gaps(region, point), *forced, min(max(point, 0), 1)
        return self._with_clock(state, rows)

    def read(self, observations: Array, round: int) -> tuple[State, Pending]:
        """Stand-in regions, in which the same moves are open as in the true ones."""
        regions, points = [], []
        for two_gaps, last_label, *asked in observations[:, :-CLOCK].tolist():
            region: Any = self.game.hypotheses.whole()  # each step below is one that the class allows
            if asked:
                _, must_be_zero, must_be_one, point = asked
                points.append(Fraction(point))
                if must_be_zero or must_be_one:
                    region = region.after(points[-1], int(must_be_one))
            elif two_gaps:
                region = region.after(Fraction(1, 2), 1)
            regions.append(dataclasses.replace(region, last_label=int(last_label)))
        return State(round, objects(regions)), objects(points) if self.shows_pending else None

    def outcomes_between(self, before: State, instances: Array, after: State) -> Array:
        return np.array([region.last_label for region in after.position])


class HalfspaceObserver(Observer[RealGame, Array]):
    """The last 32 examples, newest first: coordinates clipped to [-1, 1], then the label as ±1. Zeros fill the rest.

    The learner then sees the point asked.
    """

    content, low = "halfspaces", -1.0

    def __init__(self, game: RealGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self._width = game.hypotheses.dimensions + 1
        self.size = RECENT_EXAMPLES * self._width + shows_pending * (self._width - 1) + CLOCK

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        recent = np.zeros((len(state.position), RECENT_EXAMPLES, self._width))
        for row, region in enumerate(state.position):
            for age, example in enumerate(region.examples[: -RECENT_EXAMPLES - 1 : -1]):
                recent[row, age] = (*example.point, 2 * example.label - 1)
        asked = (
            np.zeros((len(recent), self.shows_pending * (self._width - 1)))
            if pending is None
            else np.array(list(pending), float)
        )
        return self._with_clock(state, recent.reshape(len(recent), -1).clip(-1, 1), asked.clip(-1, 1))

    def read(self, observations: Array, round: int) -> tuple[State, Pending]:
        end, exact = RECENT_EXAMPLES * self._width, self.game.hypotheses.point
        regions = []
        for recent in observations[:, :end].reshape(len(observations), RECENT_EXAMPLES, -1):
            region = self.game.hypotheses.whole()
            for *point, sign in recent[recent[:, -1] != 0][::-1]:
                # Rounding can make the examples clash; the newer ones then prevail.
                example = exact(point), int(sign > 0)
                region = region.after(*example) or self.game.hypotheses.whole().after(*example) or region
            regions.append(region)
        return State(round, objects(regions)), objects(
            map(exact, observations[:, end:-CLOCK])
        ) if self.shows_pending else None

    def outcomes_between(self, before: State, instances: Array, after: State) -> Array:
        return np.array([region.examples[-1].label for region in after.position])
