"""The actions of both seats of the experts game."""

from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.rounds import State
from online_games.core.spaces.actions import (
    AdversaryActions,
    LearnerActions,
    Turns,
    action_box,
    all_finite,
    onto_unit_cube,
    read_box,
    read_indices,
)
from online_games.core.spaces.encoding import Encoding
from online_games.experts.rules import ExpertsGame


class ExpertActions(LearnerActions[ExpertsGame]):
    """One expert, in pure mode."""

    def __init__(self, game: ExpertsGame) -> None:
        super().__init__(game)
        self.space = spaces.Discrete(game.n_experts)

    def decode(self, actions: Any, size: int) -> Array:
        return self.game.one_hot(read_indices(actions, (size,), self.game.n_experts))

    def encode(self, predictions: Array) -> Array:
        return predictions.argmax(axis=1)


class WeightActions(LearnerActions[ExpertsGame]):
    """Weights, which are projected onto the nearest distribution."""

    def __init__(self, game: ExpertsGame) -> None:
        super().__init__(game)
        self.space = action_box(game.n_experts)

    def decode(self, actions: Any, size: int) -> Array:
        return read_box(actions, (size, self.game.n_experts), _onto_simplex)

    def encode(self, predictions: Array) -> Array:
        return predictions.astype(np.float32)


class LossActions(AdversaryActions[ExpertsGame, None]):
    """The losses: clipped to [0, 1], or one bit for each expert."""

    choices = np.arange(2, dtype=np.int64)

    def __init__(self, game: ExpertsGame) -> None:
        super().__init__(game)
        is_binary = game.losses == "binary"
        self.space = spaces.MultiDiscrete([2] * game.n_experts) if is_binary else action_box(game.n_experts)

    def decode(self, actions: Any, state: State) -> tuple[None, Array]:
        if self.game.losses == "binary":
            return None, read_indices(actions, state.position.shape, 2).astype(float)
        return None, read_box(actions, state.position.shape, onto_unit_cube)

    def encode(self, state: State, instances: None, predictions: Array, outcomes: Array) -> Array:
        return outcomes.astype(self.space.dtype)

    def outcomes(self, intents: Array, predictions: Array) -> Array:
        return intents


class LossTurns(Turns):
    """This adversary moves once a round, so it sees and acts as in its Gymnasium environment."""

    def __init__(self, game: ExpertsGame) -> None:
        encoding, self._actions = Encoding(game, "adversary"), LossActions(game)
        self._observer = encoding.observer
        self.observation_space, self.action_space = encoding.observation_space, self._actions.space

    def observe(self, match: Match) -> Array:
        return self._observer.observe(match.state, match.predictions)[0]

    def read(self, action: Any, state: State) -> tuple[None, Array]:
        return self._actions.decode((action,), state)


@compiled
def _onto_simplex(values: Array) -> bool:
    """Euclidean projection by Michelot's method: raise a cut until what stands above it sums to 1."""
    if not all_finite(values):
        return False
    by_expert = values.T.copy()  # loops over the batch come innermost, where they are vectorised
    tops, cuts, totals, counts = (
        by_expert[0].copy(),
        np.full(len(values), -1.0),
        np.empty(len(values)),
        np.empty(len(values)),
    )
    for column in by_expert:
        for row in range(len(values)):
            tops[row] = max(tops[row], column[row])
    for row in range(len(values)):  # shifting changes nothing, and keeps huge values from swallowing the 1
        tops[row], cuts[row] = (tops[row], -1.0) if abs(tops[row]) > 2 else (0.0, tops[row] - 1)
    for column in by_expert:
        for row in range(len(values)):
            column[row] = max(column[row] - tops[row], -4.0)
    rising = True
    while rising:
        totals.fill(-1)
        counts.fill(0)
        for column in by_expert:
            for row in range(len(values)):
                above = 1.0 if column[row] > cuts[row] else 0.0
                totals[row] += column[row] * above
                counts[row] += above
        rising = False
        for row in range(len(values)):
            cut = totals[row] / counts[row]
            rising |= cut > cuts[row]
            cuts[row] = max(cuts[row], cut)
    for expert, column in enumerate(by_expert):
        for row in range(len(values)):
            values[row, expert] = min(max(column[row] - cuts[row], 0.0), 1.0)
    return True
