"""Many games between one learner and one adversary, and their mean scores."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from online_games.interface.games import (
    Adversary,
    Array,
    Game,
    Grade,
    Learner,
    Rng,
    Transcript,
    generator_states,
    record,
    rounds,
)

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
    margins: Array  # [rounds] half the width of its confidence interval
    gains: Array | None  # [episodes, rounds], unless there were too many to keep
    unseen: tuple[float, float] | None  # the range of the scores that other draws might give, if anything was drawn
    hardest: Transcript | None = None  # the game that scored most, if it was asked for

    @property
    def mean(self) -> Mean:
        if self.scores.min() == self.scores.max():
            # Student's interval would have no width. Clopper and Pearson's bounds the chance of another score.
            score, chance = float(self.scores[0]), 1 - 0.05 ** (1 / len(self.scores))
            least, most = self.unseen or (score, score)
            return Mean(score, score - chance * max(0, score - least), score + chance * max(0, most - score))
        mean, margin = float(self.scores.mean()), float(self.margins[-1])
        return Mean(mean, mean - margin, mean + margin)


def _draws_so_far(rng: Rng) -> tuple[object, ...]:
    return rng.bit_generator.state, generator_states()


def one_episode(game: Game, learner: Learner, adversary: Adversary) -> tuple[Transcript, bool]:
    """A game, and whether anything in it was drawn, from our generator or from a global one."""
    rng = np.random.default_rng(0)
    before = _draws_so_far(rng)
    return record(game, learner, adversary, rng), _draws_so_far(rng) != before


def grade_adversary(game: Game, learner: Learner, adversary: Adversary, is_random: bool) -> Grade:
    """One episode is the score only if nothing is random. Otherwise it proves nothing, and a mean stands beside it."""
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
) -> Episodes:
    """`most` is a proved bound on the learner's worst case. `keep_hardest` saves `hardest_episode`'s second play."""
    from scipy.special import stdtrit

    rng = np.random.default_rng(seed)
    before = _draws_so_far(rng)
    scores, gains = np.zeros(count), np.empty((count, game.horizon)) if keep_rounds else None
    # Sums are taken about the first game's scores, so that the variance does not drown in rounding.
    reference, totals, squares = np.zeros((3, game.horizon))
    hardest = None
    for games in _batches(game, count):
        moves = []
        for round, played in enumerate(rounds(game, learner, adversary, games.stop - games.start, rng)):
            scores[games] += played.gains
            if games.start == 0:
                reference[round] = scores[0]
            deviations = scores[games] - reference[round]
            totals[round] += deviations.sum()
            squares[round] += deviations @ deviations
            if gains is not None:
                gains[games, round] = played.gains
            if keep_hardest:
                moves.append(played)
        if keep_hardest and (best := scores[: games.stop].argmax() - games.start) >= 0:
            hardest = Transcript.of(game, [each.take(np.array([best])) for each in moves], learner.name, adversary.name)
    variances = np.maximum(squares - totals**2 / count, 0) / (count - 1)
    margins = stdtrit(count - 1, 0.975) * np.sqrt(variances) / math.sqrt(count)
    least, highest = game.score.bounds(game, game.horizon)
    most = highest if game.mode == "sampled" else min(most, highest)  # there it bounds only expectations
    unseen = None if _draws_so_far(rng) == before else (least, most)
    return Episodes(scores, reference + totals / count, margins, gains, unseen, hardest)
