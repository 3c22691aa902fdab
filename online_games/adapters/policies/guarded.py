"""`GuardedLearner` plays the `sides` network, keeps Halving's bound whatever the weights, and tells searches so."""

from typing import Any

import numpy as np

from online_games.adapters.policies.players import PolicyLearner
from online_games.adapters.policies.sb3 import Training
from online_games.classification.observations.sides import SideObserver
from online_games.core.budget import charge
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Cost, take
from online_games.core.rounds import Instances, Memory, Rng, State
from online_games.core.spaces.encoding import Encoding


class GuardedLearner(PolicyLearner, built_in=True):
    """Predicts the label that `SideObserver` marks, if any, and else asks the network. At most ⌊log₂|H|⌋ mistakes."""

    reads_position = False  # the observer keeps a version space of its own

    def __init__(self, agent: Any, encoding: Encoding) -> None:
        super().__init__(agent, encoding, Training(), agent.name)
        assert isinstance(encoding.observer, SideObserver)
        self._observer, self._words = encoding.observer, encoding.observer.game.hypotheses.columns.size

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        assert instances is not None
        marks = self._observer.marks(memory[0], instances)
        predictions, unmarked = marks[:, 1].astype(float), np.flatnonzero(~marks.any(axis=1))
        if len(unmarked):
            charge(len(unmarked) * (4 + self._words / 40))
            asked = State(state.round, state.position[unmarked]), instances[unmarked], take(memory, unmarked)
            predictions[unmarked] = super().act(game, *asked, rng)[0]
        return predictions, memory

    def guarantee(self, game: Game) -> float:
        return float(min(game.horizon, self._observer.halving_bound(game.start().position)[0]))

    def guarantee_from(self, game: Game, state: State, memory: Memory) -> Array:
        return self._observer.halving_bound(memory[0])

    def search_cost(self, game: Game) -> Cost:
        return Cost(300, 0.2 + self._words / 500)
