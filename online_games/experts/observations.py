"""What the seats of the experts game see."""

from collections.abc import Callable
from functools import partial

import numpy as np

from online_games.core import limits
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending, set_clock
from online_games.experts.rules import ExpertsGame, first_paths, paths_after


class GapObserver(Observer[ExpertsGame]):
    """The "basic" observation of the experts game: each expert's lag behind the best expert, over T.

    The adversary then sees the learner's weights for this round, which are one-hot in pure mode. The clock follows.
    """

    content = "gaps"

    def __init__(self, game: ExpertsGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self.items = game.n_experts
        self.size = game.n_experts * (1 + shows_pending) + CLOCK
        self._no_weights = np.zeros((0, game.n_experts))

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        weights = self._no_weights if pending is None else pending
        seen = np.zeros((len(state.position), self.size), np.float32)
        _observe_gaps(state.position, weights, state.round, self.game.horizon, seen)
        return seen


class PathObserver(GapObserver):
    """The "paths" observation, the default with k switches: "basic", with k + 1 blocks of d entries before the clock.

    Entry i of block j, from 0, is the least loss of a path that goes on with expert i after at most j switches, less
    the loss of the best path, over T.
    """

    content, remembers_predictions = "paths", False

    def __init__(self, game: ExpertsGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self.size += game.width

    def start(self, size: int) -> Memory:
        return (first_paths(self.game, size),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        return (paths_after(self.game, memory[0], played.outcomes)[1],)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        seen = super().observe(state, pending)
        seen[:, -CLOCK - self.game.width : -CLOCK] = memory[0].reshape(len(seen), -1) / self.game.horizon
        return seen


class LossSequenceObserver(GapObserver):
    """The learner's "sequence" in the experts game: a slot for each of the T rounds, in order, and then the clock.

    A slot holds each expert's loss, and a 1. The slots of rounds still to come are zeros.
    """

    remembers_predictions = False
    content = "losses"

    def __init__(self, game: ExpertsGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        size, content = game.horizon * (self.items + 1) + CLOCK, f"{game.horizon:,} rounds of {self.items:,} losses"
        self.size = limits.checked_history("sequence", size, content, "experts")

    def start(self, size: int) -> Memory:
        return (np.zeros((size, self.game.horizon, self.items + 1), np.float32),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        slots = memory[0].copy()
        slots[:, state.round, :-1], slots[:, state.round, -1] = played.outcomes, 1
        return (slots,)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        return self._with_clock(state, memory[0].reshape(len(memory[0]), -1))


def experts_observers(game: ExpertsGame, role: str) -> dict[str, Callable[[], Observer]]:
    """With switches, the lags no longer determine the regret to come, but "basic" stays for policies that read it."""
    observers = {"paths": PathObserver, "basic": GapObserver} if game.switches else {"basic": GapObserver}
    observers |= {"sequence": LossSequenceObserver} if role == "learner" else {}
    return {name: partial(observer, game, role == "adversary") for name, observer in observers.items()}


@lean
def _observe_gaps(gaps: Array, weights: Array, round: int, horizon: int, observations: Array) -> None:
    d, tick = gaps.shape[1], 1 / horizon
    for row in range(len(gaps)):
        for expert in range(d):
            observations[row, expert] = gaps[row, expert] * tick
    for row in range(len(weights)):
        for expert in range(d):
            observations[row, d + expert] = weights[row, expert]
    set_clock(observations, round, horizon)
