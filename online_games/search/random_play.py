"""Games against the random adversary. Their mean score is the baseline that stands beside an attack's result."""

from dataclasses import replace
from typing import cast

import numpy as np

from online_games.core.baselines.catalogue import baselines_of
from online_games.core.budget import BYTES_PER_UNIT
from online_games.core.game import Game
from online_games.core.match import has_rows, rounds
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Round
from online_games.search.attempt import Attempt, round_cost, search
from online_games.search.guards import GuardedCalls

RANDOM_GAMES = 20
_MOST_CELLS_AT_ONCE = 2**22


@search
def random_play(game: Game, attempt: Attempt, seed: int, curves: list[Array], count: int = RANDOM_GAMES) -> None:
    """Plays until `curves` holds the score after each round of `count` whole games. The first is played alone."""
    baselines = baselines_of(game, "adversary")
    adversary = cast(Adversary, baselines.make(baselines.random))
    method, memory = "random play", attempt.start(2).learner_memory
    # A user's model gains nothing from a batch, and a batch that the budget cuts short gives no whole game.
    can_batch = has_rows(memory, 2) and not any(part.dtype.hasobject for part in memory)
    attempt.budget.expect(game.horizon * round_cost(game))
    while len(curves) < count:
        size = min(count - len(curves), _MOST_CELLS_AT_ONCE // (game.horizon * game.width)) if can_batch else 1
        own_seed = seed * RANDOM_GAMES + len(curves)
        if size <= 1 or not curves:
            curves.append(attempt.play(adversary, method, own_seed).scores)
            continue
        played = _batch(attempt, adversary, size, own_seed)
        scores = np.cumsum([each.gains for each in played], axis=0).T
        curves.extend(scores)
        row = np.array([scores[:, -1].argmax()])
        best = Transcript.of(game, (each.take(row) for each in played))
        attempt.offer_sequence(best.rounds.instances, best.outcomes, best.score, method)


def _batch(attempt: Attempt, adversary: Adversary, size: int, seed: int) -> list[Round]:
    game, played = attempt.game, []
    cost = round_cost(game, size) + adversary.search_cost(game).of(size)
    learner = GuardedCalls(attempt.learner, game, attempt.budget)
    for each in rounds(game, learner, adversary, size, np.random.default_rng(seed)):
        attempt.budget.charge(cost + 4 * each.outcomes.nbytes / BYTES_PER_UNIT)
        played.append(each)
    return played


def with_shuffles(transcript: Transcript, curves: list[Array]) -> Transcript:
    return replace(transcript, shuffles=np.array([summary(curves, axis=0) for summary in (np.min, np.mean, np.max)]))
