"""Sequences of one or two constant stretches, which are often the hardest for a learner that explores."""

import contextlib
import itertools

import numpy as np

from online_games.core.baselines.replay import replay_of
from online_games.core.budget import Budget, current_budget
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import Match, record
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Instances, Rng
from online_games.search.attempt import kept_at_interrupt, round_cost

_TURNS = (1 / 8, 1 / 4, 1 / 2, 3 / 4)  # the share of the game after which the second stretch begins
_HEATS = ((12, 32), (3, 128))  # how many of the leaders play on, and how many games each
_FIRST_GAMES = 4


def hardest_on_average(game: Game, learner: Learner, found: Transcript, budget: float, rng: Rng) -> Transcript:
    """The sequence that was `found`, or a plain one whose mean score was higher in a race between them."""
    whole = replay_of(found)
    whole.length, leader = None, found
    with contextlib.suppress(OutOfWork), kept_at_interrupt(), current_budget().part(work=budget) as work:
        instances, outcomes = game.degenerate_sequences()
        count, rounds = len(outcomes), np.arange(game.horizon)
        work.expect(game.horizon * count * _FIRST_GAMES * (1 + game.width / 10))
        own = record(game, learner, whole, rng).rounds
        places = rounds % outcomes.shape[1]
        asked = None if own.instances is None else np.concatenate([instances[:, places], own.instances[None]])
        given = np.concatenate([outcomes[:, places], own.outcomes[None]])
        # A plan is a first row of `given`, a second, and the round in which it turns from one to the other.
        plans = [(row, row, 0) for row in (count, *range(count))]
        turns = sorted({round(share * game.horizon) for share in _TURNS} - {0, game.horizon})
        pairs = [(*pair, turn) for pair in itertools.permutations(range(count), 2) for turn in turns]
        if game.horizon * learner.search_cost(game).of(len(pairs) * _FIRST_GAMES) > budget / 2:
            pairs = pairs[len(turns) // 2 :: max(1, len(turns))]
        for leaders, games in ((None, _FIRST_GAMES), (None, _FIRST_GAMES), *_HEATS):
            field = np.array(list(dict.fromkeys([(count, count, 0), *plans[:leaders]])))
            means = _scores(game, learner, asked, given, field.repeat(games, axis=0), work, rng).reshape(-1, games)
            plans = [*map(tuple, field[np.argsort(-means.mean(axis=1), kind="stable")].tolist()), *pairs]
            (first, second, turn), pairs = plans[0], []
            rows = np.where(rounds < turn, first, second)
            moves = own._replace(instances=None if asked is None else asked[rows, rounds], outcomes=given[rows, rounds])
            leader = found if first == count else Transcript(game, moves)
    return leader


def _scores(
    game: Game, learner: Learner, asked: Instances, given: Array, plans: Array, work: Budget, rng: Rng
) -> Array:
    """The score of one game for each plan."""
    cost = round_cost(game, len(plans)) + learner.search_cost(game).of(len(plans))
    work.expect(game.horizon * cost)
    match, scores = Match.start(game, len(plans), learner, None, rng), np.zeros(len(plans))
    for round in range(game.horizon):
        work.charge(cost)
        rows = np.where(round < plans[:, 2], plans[:, 0], plans[:, 1])
        scores += match.play_round(None if asked is None else asked[rows, round], given[rows, round], rng).gains
    return scores
