"""The records of a batch of games: where they stand, and what happened in a round."""

from typing import NamedTuple

import numpy as np

from online_games.core.numeric.arrays import Array

Rng = np.random.Generator
Instances = Array | None  # [batch] points in classification; None in the experts game, which asks no question
Memory = tuple[Array, ...]  # each with a row for each game, so that a search can copy rows and merge equal ones


class State(NamedTuple):
    """A batch of games at the same round.

    Attributes:
        round: The number of rounds finished.
        position: What the rules remember, with a row for each game. Nothing may write to it.
    """

    round: int
    position: Array


class Round(NamedTuple):
    """One finished round of a batch of games.

    Attributes:
        instances: The points asked [batch], or None in the experts game.
        predictions: The weights [batch, actions], or in classification the probabilities of label 1 [batch].
        outcomes: The adversary's answers [batch], or in the experts game the losses [batch, experts].
        draws: The action drawn [batch], in sampled mode.
        overruled: Whether the rules forbade the outcome that was offered [batch], or None in the experts game.
        gains: The increase of the score [batch].
        rival: What a second learner predicted, where the score is the gap between two.
    """

    instances: Instances
    predictions: Array
    outcomes: Array
    draws: Array | None
    overruled: Array | None
    gains: Array
    rival: Array | None = None

    def take(self, rows: Array | slice) -> "Round":
        return Round._make(None if field is None else field[rows] for field in self)
