"""What a seat sees of a real-valued class."""

from fractions import Fraction

import numpy as np

from online_games.classification.rules import RealGame
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending
from online_games.hypotheses.line import LineRegion

RECENT_EXAMPLES = 32


def place_in_gaps(region: LineRegion, point: Fraction) -> float:
    """Where the point falls, from 0 to 1, when the stretches in dispute are laid end to end at equal lengths."""
    gaps = region.gaps
    return float(
        sum(min(max((point - low) / (high - low), Fraction(0)), Fraction(1)) for low, high in gaps) / len(gaps)
    )


class LineObserver(Observer[RealGame]):
    """The "basic" observation of real thresholds and intervals.

    1. One entry is 1 if two stretches of the line are in dispute, and the next is the last label, or ½ before any.
    2. The learner alone sees four entries on the point asked: its place, from 0 to 1, in those stretches; 1 if its
       label must be 0; 1 if it must be 1; and the point, clipped to [0, 1]. Only the last loses meaning as the
       stretches shrink.
    3. The clock follows.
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


class HalfspaceObserver(Observer[RealGame]):
    """The "basic" observation of real halfspaces. Every coordinate is clipped to [−1, 1].

    It holds the last 32 examples, newest first, each as its coordinates and then its label as ±1. Zeros stand for
    examples still to come. The learner alone then sees the coordinates of the point asked. The clock follows.
    """

    content, low = "halfspaces", -1.0

    def __init__(self, game: RealGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self._width, self._asked_width = game.hypotheses.dimensions + 1, shows_pending * game.hypotheses.dimensions
        self.size = RECENT_EXAMPLES * self._width + self._asked_width + CLOCK

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        recent = np.zeros((len(state.position), RECENT_EXAMPLES, self._width))
        for row, region in enumerate(state.position):
            for age, example in enumerate(region.examples[: -RECENT_EXAMPLES - 1 : -1]):
                recent[row, age] = (*example.point, 2 * example.label - 1)
        asked = np.zeros((len(recent), self._asked_width)) if pending is None else np.array(list(pending), float)
        return self._with_clock(state, recent.reshape(len(recent), -1).clip(-1, 1), asked.clip(-1, 1))
