"""What the author of a game writes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from online_games.core.errors import InputError, Refusal
from online_games.core.numeric.arrays import Array
from online_games.core.scores import Mistakes, Score


class Rules:
    """Pure functions over a batch of games. Every array has a row for each game, and all moves are numbers from 0.

    In each round the adversary asks about an instance, the learner takes an action, and the adversary, having seen it,
    gives an outcome. A position is an array of a fixed shape and type that holds all that the rules must remember.

    Attributes:
        n_instances: The number of instances that can be asked.
        n_actions: The number of the learner's actions.
        n_outcomes: The number of outcomes.
        horizon: The number of rounds.
        mode: "pure" for one action, "mixed" for probabilities that are charged their expected loss, or "sampled" for
            probabilities from which an action is drawn.
        score: What counts. It is the learner's total loss unless you set another.
        delay: The learner is told of round t only after round t + delay.
        oblivious: Whether the adversary fixes its sequence first, and so sees nothing of the learner's play.
    """

    n_instances: int = 1
    n_actions: int
    n_outcomes: int
    horizon: int
    mode: str = "pure"
    score: Score = Mistakes()
    delay: int = 0
    oblivious: bool = False

    def first_position(self) -> Array:
        """The position of one game before its first round."""
        raise self._missing("first_position")

    def legal_instances(self, positions: Array) -> Array:
        """bool [batch, n_instances]: those that may be asked, of which there must be one. By default, all."""
        return np.ones((len(positions), self.n_instances), bool)

    def legal_outcomes(self, positions: Array, instances: Array) -> Array:
        """bool [batch, n_outcomes]: those that may be given, of which there must be one. By default, all."""
        return np.ones((len(positions), self.n_outcomes), bool)

    def action_losses(self, instances: Any, outcomes: Array) -> Array:
        """[batch, n_actions]: the loss of each action, from 0 to 1."""
        raise self._missing("action_losses")

    def advance(self, positions: Array, instances: Array, outcomes: Array) -> Array:
        """The positions after a round with these legal moves."""
        raise self._missing("advance")

    def signal(self, instances: Any, actions: Array, outcomes: Array) -> Array:
        """[batch, ...]: the numbers that the learner is told after taking these actions. By default, the outcomes."""
        return outcomes

    def observe(self, positions: Array) -> Array:
        """[batch, any fixed size]: what an environment shows of each position, as numbers from 0 to 1."""
        raise self._missing("observe")

    @property
    def n_comparators(self) -> int:
        """The number of fixed strategies against which regret is measured."""
        return self.n_actions

    def comparator_losses(self, instances: Any, outcomes: Array) -> Array:
        """[batch, n_comparators]: their losses, from 0 to 1. By default each of them always takes one action."""
        return self.action_losses(instances, outcomes)

    def baselines(self, role: str) -> Mapping[str, Any]:
        """Players for the role "learner" or "adversary", by name. The first is an environment's default opponent."""
        return {}

    def _missing(self, method: str) -> InputError:
        return Refusal(f"{type(self).__name__} must define `{method}`")
