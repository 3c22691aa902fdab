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
        predictions: The probabilities of label 1 [batch], or the weights [batch, experts].
        outcomes: The labels [batch], or the losses [batch, experts].
        draws: The label or the expert drawn [batch], in sampled mode.
        overruled: Whether the class forbade the label that was offered [batch], in classification.
        gains: The increase of the score [batch].
    """

    instances: Instances
    predictions: Array
    outcomes: Array
    draws: Array | None
    overruled: Array | None
    gains: Array

    def take(self, rows: Array | slice) -> "Round":
        return Round._make(None if field is None else field[rows] for field in self)
