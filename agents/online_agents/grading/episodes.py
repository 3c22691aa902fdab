"""Many games between one learner and one adversary, and their mean scores."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from online_games.core.arrays import Array
from online_games.core.game import Game
from online_games.core.match import rounds
from online_games.core.players import Adversary, Learner
from online_games.core.transcript import Transcript

_CELLS_PER_BATCH = 2**20


class Mean(NamedTuple):
    """An estimate, with Student's 95% confidence interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Episodes:
    scores: Array  # [episodes]
    means: Array  # [rounds] the mean score after each round
    margins: Array  # [rounds] half the width of its confidence interval
    gains: Array | None  # [episodes, rounds], unless there were too many to keep

    @property
    def mean(self) -> Mean:
        if self.scores.min() == self.scores.max():
            return Mean(*[float(self.scores[0])] * 3)
        mean, margin = float(self.scores.mean()), float(self.margins[-1])
        return Mean(mean, mean - margin, mean + margin)


def hardest_episode(game: Game, learner: Learner, adversary: Adversary, played: Episodes, seed: int) -> Transcript:
    """Plays the episodes again, as `play_episodes` did, and keeps the moves of the one that scored most."""
    rng, best = np.random.default_rng(seed), int(played.scores.argmax())
    for games in _batches(game, len(played.scores)):
        row = np.array([min(best, games.stop - 1) - games.start])
        moves = [round.take(row) for round in rounds(game, learner, adversary, games.stop - games.start, rng)]
        if best < games.stop:
            break
    return Transcript.of(game, moves, learner.name, adversary.name)


def _batches(game: Game, count: int) -> list[slice]:
    size = max(1, _CELLS_PER_BATCH // game.width)
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]


def play_episodes(
    game: Game, learner: Learner, adversary: Adversary, count: int, seed: int, keep_rounds: bool
) -> Episodes:
    from scipy.special import stdtrit

    rng = np.random.default_rng(seed)
    scores, gains = np.zeros(count), np.empty((count, game.horizon)) if keep_rounds else None
    # Sums are taken about the first game's scores, so that the variance does not drown in rounding.
    reference, totals, squares = np.zeros((3, game.horizon))
    for games in _batches(game, count):
        for round, played in enumerate(rounds(game, learner, adversary, games.stop - games.start, rng)):
            scores[games] += played.gains
            if games.start == 0:
                reference[round] = scores[0]
            deviations = scores[games] - reference[round]
            totals[round] += deviations.sum()
            squares[round] += deviations @ deviations
            if gains is not None:
                gains[games, round] = played.gains
    variances = np.maximum(squares - totals**2 / count, 0) / (count - 1)
    margins = stdtrit(count - 1, 0.975) * np.sqrt(variances) / math.sqrt(count)
    return Episodes(scores, reference + totals / count, margins, gains)
