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
    """Where the point falls, from 0 to 1, when the gaps in dispute are laid end to end at equal lengths."""
    gaps = region.gaps
    return float(
        sum(min(max((point - low) / (high - low), Fraction(0)), Fraction(1)) for low, high in gaps) / len(gaps)
    )


class LineObserver(Observer[RealGame]):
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


class HalfspaceObserver(Observer[RealGame]):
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
