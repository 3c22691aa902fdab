"""A probe is a twin of a learner, which plays one game and may be questioned between its rounds.

A probe's answers prove nothing. A sequence that it suggests counts only when the learner itself has played it.
"""

import copy
from functools import singledispatch
from typing import Any

import numpy as np

from online_games.core.budget import charge
from online_games.core.errors import BudgetExceeded, OutOfWork, Refusal
from online_games.core.game import Game
from online_games.core.match import Match, has_rows
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.hedge import exponential_weights
from online_games.core.players import Learner
from online_games.core.rounds import State

_ROUND_COST = 40


class Probe:
    """The default probe, which calls `act`. That suits any learner whose `act` leaves its memory as it was."""

    def __init__(self, learner: Learner, game: Game) -> None:
        self._game, self._learner, self._rng = game, learner, np.random.default_rng(0)
        self._cost = learner.search_cost(game)
        self._match = Match.start(game, 1, learner, None, self._rng)

    def look(self, instances: Array) -> Array:
        """[instances, actions]: the learner's present probabilities, which are one-hot if it only chooses.

        An instance that breaks the learner gets NaN.
        """
        try:
            return self._look(instances)
        except (OutOfWork, BudgetExceeded, Refusal):
            raise
        except Exception:
            if len(instances) == 1:
                return np.full((1, self._game.n_actions), np.nan)
        return np.concatenate([self.look(half) for half in np.array_split(instances, 2)])

    def first_wrong(self, instances: Array, labels: Array) -> int | None:
        """The index of the first instance that the learner gets wrong, or that breaks it. Few later ones are asked."""
        start, size = 0, self._first_batch()
        while start < len(instances):
            leanings = self.look(instances[start : start + size])
            is_wrong = (leanings.argmax(axis=1) != labels[start : start + size]) | np.isnan(leanings[:, 0])
            if is_wrong[place := int(is_wrong.argmax())]:
                return start + place
            start, size = start + size, 2 * size
        return None

    def _first_batch(self) -> int:
        """The size of the first batch to ask about, whose rows cost no more than the call itself."""
        return int(1 + (_ROUND_COST + self._cost.call) / (self._cost.row + 0.1))

    def _look(self, instances: Array) -> Array:
        game, (round, position), memory = self._game, self._match.state, self._match.learner_memory
        size, learner, rng = len(instances), self._learner, self._rng
        charge(self._cost.of(size) + size * game.n_actions / 50)
        if (logits := learner.logits_at(game, self._match.state, instances, memory)) is not None:
            return exponential_weights(-logits[0], 1.0)
        if has_rows(memory, 1):
            shared = np.broadcast_to(position, (size, *position.shape[1:]))
            state = State(round, shared.copy() if learner.reads_position else shared)
            predictions = learner.act(game, state, instances, tuple(part.repeat(size, 0) for part in memory), rng)[0]
        else:
            each = (learner.act(game, self._match.state, one, memory, rng)[0] for one in instances[:, None])
            predictions = np.concatenate(list(each))
        return game.action_weights(predictions)

    def step(self, instance: Any, outcome: Any) -> float:
        """Plays a legal round, and returns what it adds to the score."""
        charge(_ROUND_COST + self._cost.of(1))
        played = self._match.play_round(np.array([instance], np.int64), np.array([outcome], np.int64), self._rng)
        return float(played.gains[0])


@singledispatch
def probe_of(learner: Learner, game: Game) -> Probe:
    """A probe before its first round, in a game whose instances and outcomes are numbered."""
    return Probe(copy.copy(learner), game)  # a copy has none of the answers that a model has given
