"""Many games between one learner and one adversary, and their mean scores."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from online_games import Adversary, Game, Learner, Transcript
from online_games.interface.games import Array, Grade, intervals, record, rounds, watching_draws

_CELLS_PER_BATCH = 2**20
_RANDOM_GAMES = 100
ESTIMATE = f"estimate: mean of {_RANDOM_GAMES} episodes"


class Mean(NamedTuple):
    """An estimate, with its 95% confidence interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Episodes:
    scores: Array  # [episodes]
    means: Array  # [rounds] the mean score after each round
    lows: Array  # [rounds] the ends of each mean's confidence interval
    highs: Array
    gains: Array | None  # [episodes, rounds], unless there were too many to keep
    hardest: Transcript | None = None  # the game that scored most, if it was asked for

    @property
    def mean(self) -> Mean:
        return Mean(float(self.means[-1]), float(self.lows[-1]), float(self.highs[-1]))


def one_episode(game: Game, learner: Learner, adversary: Adversary) -> tuple[Transcript, bool]:
    """A game, and whether anything in it was drawn, from our generator, a global one or a player's own."""
    rng = np.random.default_rng(0)
    with watching_draws([rng, *learner.users_code, *adversary.users_code]) as draws:
        return record(game, learner, adversary, rng), draws.has_drawn


def grade_adversary(game: Game, learner: Learner, adversary: Adversary, is_random: bool) -> Grade:
    """The score of one episode if nothing is random. Otherwise trivial bounds, with a mean score in `beside`."""
    transcript, drew = one_episode(game, learner, adversary)
    if not (is_random or drew):
        caveat = adversary.caveat(game) or learner.caveat(game)
        return replace(Grade.of(transcript, "one deterministic episode"), caveat=caveat)
    beside = {ESTIMATE: float(play_episodes(game, learner, adversary, _RANDOM_GAMES, 0, False).scores.mean())}
    method = "the range of the game's scores; the learner is random"
    return Grade(*game.score.bounds(game, game.horizon), method, transcript, beside=beside, of_random_learner=True)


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
    game: Game,
    learner: Learner,
    adversary: Adversary,
    count: int,
    seed: int,
    keep_rounds: bool,
    most: float = math.inf,
    keep_hardest: bool = False,
    is_random: bool = False,
) -> Episodes:
    """Plays `count` games. `most` is a proved bound on the learner's worst case, which narrows the intervals.

    `keep_hardest` records the hardest game as it is played, which costs memory but no calls for `hardest_episode`.
    An interval has no width only if all games scored alike, nothing was seen to draw, and `is_random` is not set.
    """
    rng = np.random.default_rng(seed)
    scores, gains = np.zeros(count), np.empty((count, game.horizon)) if keep_rounds else None
    # Sums are taken about the first game's scores, so that the variance does not drown in rounding.
    reference, totals, squares, lowest, highest = np.zeros((5, game.horizon))
    hardest = None
    with watching_draws([rng, *learner.users_code, *adversary.users_code]) as draws:
        for games in _batches(game, count):
            moves = []
            for round, played in enumerate(rounds(game, learner, adversary, games.stop - games.start, rng)):
                scores[games] += played.gains
                if games.start == 0:
                    reference[round] = scores[0]
                deviations = scores[games] - reference[round]
                totals[round] += deviations.sum()
                squares[round] += deviations @ deviations
                lowest[round] = deviations.min(initial=lowest[round])
                highest[round] = deviations.max(initial=highest[round])
                if gains is not None:
                    gains[games, round] = played.gains
                if keep_hardest:
                    moves.append(played)
            if keep_hardest and (best := scores[: games.stop].argmax() - games.start) >= 0:
                its_moves = [each.take(np.array([best])) for each in moves]
                hardest = Transcript.of(game, its_moves, learner.name, adversary.name)
    game.score.require_within_bounds(game, game.horizon, scores)
    shifts = totals / count
    means, farthest = reference + shifts, np.maximum(highest - shifts, shifts - lowest)
    means[-1] = scores.mean() if farthest[-1] else scores[0]  # to the last digit
    lows = highs = means
    if is_random or draws.has_drawn or farthest.any():
        lows, highs = intervals(count, means, squares - totals * shifts, farthest, *_bounds_by_round(game, most))
    return Episodes(scores, means, lows, highs, gains, hardest)


def _bounds_by_round(game: Game, most: float) -> tuple[Array, Array]:
    """The least and the most that the score can be after each round, if it ends no higher than `most`."""
    least, highest = np.array([game.score.bounds(game, rounds) for rounds in range(1, game.horizon + 1)], float).T
    if game.mode == "sampled":  # `most` bounds only expected scores, and a sampled one may pass it
        return least, highest
    least_to_come = np.append(least[-2::-1], 0)
    return least, np.minimum(highest, most - least_to_come)
