"""The plainest sequences, such as one move repeated. They seldom score much, and often break a user's arithmetic."""

import numpy as np

from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import has_rows
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Instances
from online_games.search.attempt import Attempt, round_cost, search
from online_games.search.guards import no_randomness


@search
def degenerate(game: Game, attempt: Attempt) -> None:
    instances, outcomes = game.degenerate_sequences()
    # Without rows of memory, a failure in a batch could not be traced to one game.
    size = len(outcomes) if has_rows(attempt.start(2).learner_memory, 2) else 1
    for first in range(0, len(outcomes), size):
        _repeat(attempt, None if instances is None else instances[first : first + size], outcomes[first : first + size])


def _repeat(attempt: Attempt, instances: Instances, outcomes: Array) -> None:
    game = attempt.game
    size, period = outcomes.shape[:2]
    match, scores, rng = attempt.start(size), np.zeros(size), no_randomness(attempt.learner)
    score, row, length = 0.0 if game.can_idle else -np.inf, 0, 0
    try:
        for round in range(game.horizon):
            attempt.work.spend(round_cost(game, size))
            match.ask(None if instances is None else instances[:, round % period].copy())
            match.play_on(rng)
            scores += match.answer(outcomes[:, round % period].copy(), None).gains
            if scores.max() > score and (game.can_idle or match.is_over):
                score, row, length = scores.max(), int(scores.argmax()), round + 1
    except OutOfWork:
        if not game.can_idle:
            raise
    rounds = np.arange(length) % period
    asked = None if instances is None else instances[row, rounds]
    attempt.offer_sequence(asked, outcomes[row, rounds], score, "a degenerate sequence")
