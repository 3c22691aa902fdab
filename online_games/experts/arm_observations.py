"""What the seats of a bandit game see. Each observation is made of blocks with an entry for every arm."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from online_games.core import limits
from online_games.core.feedback import as_told
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending
from online_games.experts.players.bandits import with_estimate
from online_games.experts.rules import ExpertsGame

_LEARNERS_BLOCKS, ADVERSARYS_BLOCKS = 5, 7


class ArmObserver(Observer[ExpertsGame]):
    """The bandit learner's "basic" observation: five blocks with an entry for each of the d arms, and the clock.

    1. The first holds the arm's pulls that have been told, over T.
    2. The second holds the mean of its losses told, or 0 before any.
    3. The third holds e/(e + √(dT)), where e is the importance-weighted estimate of its total loss, less the least.
    4. The fourth holds the learner's weights in the last round told.
    5. The fifth holds the arm drawn in that round, one-hot.
    """

    content = "arms"

    def __init__(self, game: ExpertsGame) -> None:
        super().__init__(game, shows_pending=False)
        self.items, self.size = game.n_experts, _LEARNERS_BLOCKS * game.n_experts + CLOCK

    def start(self, size: int) -> Memory:
        return (np.zeros((size, self.items)),) * _LEARNERS_BLOCKS

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        (pulls, losses, estimates), arms = memory[:3], self.game.actions_taken(played)
        drawn = self.game.one_hot(arms)
        totals = pulls + drawn, losses + drawn * played.outcomes[:, None], with_estimate(estimates, played, arms)
        return *totals, played.predictions, drawn

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        return self._with_clock(state, *self._blocks(memory))

    def _blocks(self, memory: Memory) -> Memory:
        (pulls, losses, estimates, *last), horizon = memory, self.game.horizon
        scale = math.sqrt(self.items * horizon)
        return pulls / horizon, losses / np.maximum(pulls, 1), 1 - scale / (estimates + scale), *last


class AdversaryArmObserver(ArmObserver):
    """The bandit adversary's "basic" observation: seven blocks with an entry for each arm, and the clock.

    The first five are those of the learner's "basic" observation, without any delay; for an oblivious adversary they
    stay 0. The sixth holds the last round's losses, and the seventh each arm's lag behind the best arm, over T.
    """

    def __init__(self, game: ExpertsGame) -> None:
        super().__init__(game)
        self.size = ADVERSARYS_BLOCKS * game.n_experts + CLOCK

    def start(self, size: int) -> Memory:
        return *super().start(size), np.zeros((size, self.items))

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        of_learner = memory[:-1] if self.game.oblivious else super().remember(state, as_told(self.game, played), memory)
        return *of_learner, played.outcomes

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        return self._with_clock(state, *self._blocks(memory), state.position / self.game.horizon)


class ArmSequenceObserver(Observer[ExpertsGame]):
    """The bandit learner's "sequence": a slot for each of the T rounds, in order, and then the clock.

    A slot holds the arm drawn, one-hot, and then that times its loss. The slots of rounds not yet told are zeros.
    """

    content = "pulls"

    def __init__(self, game: ExpertsGame) -> None:
        super().__init__(game, shows_pending=False)
        self.items = game.n_experts
        size, content = game.horizon * 2 * self.items + CLOCK, f"{game.horizon:,} rounds of {self.items:,} arms"
        self.size = limits.checked_history("sequence", size, content, "arms")

    def start(self, size: int) -> Memory:
        return (np.zeros((size, self.game.horizon, 2 * self.items), np.float32),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        slots, drawn = memory[0].copy(), self.game.one_hot(self.game.actions_taken(played))
        slots[:, state.round] = np.hstack([drawn, drawn * played.outcomes[:, None]])
        return (slots,)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        return self._with_clock(state, memory[0].reshape(len(memory[0]), -1))


def arm_observers(game: ExpertsGame, role: str) -> dict[str, Callable[[], Observer]]:
    if role == "adversary":
        return {"basic": partial(AdversaryArmObserver, game)}
    return {"basic": partial(ArmObserver, game), "sequence": partial(ArmSequenceObserver, game)}
