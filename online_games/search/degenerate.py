"""The plainest sequences, such as one move repeated. They seldom score much, and often break a user's arithmetic."""

import numpy as np

from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import has_rows
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Instances
from online_games.search.attempt import Attempt, Search, round_cost
from online_games.search.guards import no_randomness

_LONGEST_ALTERNATION, _BLOCK_SIZES = 2048, 12


@Search
def degenerate(game: Game, attempt: Attempt) -> None:
    _play_all(attempt, *game.degenerate_sequences())


@Search
def alternations(game: Game, attempt: Attempt) -> None:
    """Two of the plainest moves take turns in blocks, which catches a learner that forgets too much or too little."""
    instances, outcomes = game.degenerate_sequences()
    rounds, count = np.arange(min(game.horizon, _LONGEST_ALTERNATION)), len(outcomes)
    blocks = np.unique(np.geomspace(1, max(1, len(rounds) // 2), _BLOCK_SIZES).astype(int))
    turns = [(rounds + shift) // block % 2 for block in blocks for shift in {0, block // 2}]
    for pair in ((count - 1, count - 2), (count - 3, count - 4), (0, count - 1)):
        chosen = np.array(pair)[np.array(turns)] % count
        places = chosen, rounds % outcomes.shape[1]
        _play_all(attempt, None if instances is None else instances[places], outcomes[places])


def _play_all(attempt: Attempt, instances: Instances, outcomes: Array) -> None:
    # Without rows of memory, a failure in a batch could not be traced to one game.
    size = len(outcomes) if has_rows(attempt.start(2).learner_memory, 2) else 1
    for first in range(0, len(outcomes), size):
        _repeat(attempt, None if instances is None else instances[first : first + size], outcomes[first : first + size])


def _repeat(attempt: Attempt, instances: Instances, outcomes: Array) -> None:
    game = attempt.game
    size, period = outcomes.shape[:2]
    match, scores, rng = attempt.start(size), np.zeros(size), no_randomness(attempt.learner)
    score, row, length = 0.0 if game.can_stop else -np.inf, 0, 0
    try:
        for round in range(game.horizon):
            attempt.budget.charge(round_cost(game, size))
            asked = None if instances is None else instances[:, round % period].copy()
            scores += match.play_round(asked, outcomes[:, round % period].copy(), rng).gains
            if scores.max() > score and (game.can_stop or match.is_over):
                score, row, length = scores.max(), int(scores.argmax()), round + 1
    except OutOfWork:
        if not game.can_stop:
            raise
    rounds = np.arange(length) % period
    asked = None if instances is None else instances[row, rounds]
    attempt.offer_sequence(asked, outcomes[row, rounds], score, "a degenerate sequence")
