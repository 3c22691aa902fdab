"""Sequences of a few constant stretches, which are often the hardest for a learner that explores."""

import bisect
import contextlib
import itertools
from collections.abc import Iterator

import numpy as np

from online_games.core.baselines.replay import replay_of
from online_games.core.budget import Budget, current_budget
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import Match, record
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Rng
from online_games.search.attempt import kept_at_interrupt, round_cost

_TURNS = (1 / 8, 1 / 4, 1 / 2, 3 / 4)  # the share of the game after which the second stretch begins
_HEATS = ((12, 32), (3, 128))  # how many of the leaders play on, and how many games each
_FIRST_GAMES = 4
_STRETCHES, _RANDOM_MOVES = 5, 12  # of a plan that evolves; and how many moves it may use beside the plainest
_POPULATION, _SURVIVORS, _LEAST_GENERATIONS, _MOST_GAMES = 48, 12, 24, 96
_FINAL_SHARE = 1 / 8  # of the work, for the choice among the last survivors


class _Track:
    """Plays plans. A plan lists a row of the sequences on offer for each stretch, and then the rounds between them."""

    def __init__(self, game: Game, learner: Learner, found: Transcript, work: Budget, rng: Rng) -> None:
        self.game, self._learner, self.work, self.rng = game, learner, work, rng
        instances, outcomes = game.degenerate_sequences()
        self.count, rounds = len(outcomes), np.arange(game.horizon)  # row `count` is the sequence that was found
        work.expect(game.horizon * self.count * _FIRST_GAMES * (1 + game.width / 10))
        whole = replay_of(found)
        whole.length = None
        self._own = own = record(game, learner, whole, rng).rounds
        repeated = rounds[:: max(1, game.horizon // _RANDOM_MOVES), None].repeat(game.horizon, axis=1)

        def on_offer(plainest: Array, moves: Array) -> Array:
            return np.concatenate([plainest[:, rounds % outcomes.shape[1]], moves[None], moves[repeated]])

        self._asked = None if own.instances is None else on_offer(instances, own.instances)
        self.given = on_offer(outcomes, own.outcomes)

    def cost(self, size: int) -> float:
        """Of so many games at once."""
        return self.game.horizon * (round_cost(self.game, size) + self._learner.search_cost(self.game).of(size))

    def ranked(self, plans: Array, games: int) -> Array:
        """The plans in falling order of their mean scores in so many games each."""
        game, size, rows = self.game, len(plans) * games, self._rows(plans).T
        self.work.expect(cost := self.cost(size))
        match, scores = Match.start(game, size, self._learner, None, self.rng), np.zeros(size)
        for round, each in enumerate(rows):
            self.work.charge(cost / game.horizon)
            asked = None if self._asked is None else self._asked[each, round].repeat(games, axis=0)
            scores += match.play_round(asked, self.given[each, round].repeat(games, axis=0), self.rng).gains
        return np.asarray(plans[np.argsort(-scores.reshape(-1, games).mean(axis=1), kind="stable")])

    def sequence(self, plan: Array) -> Transcript:
        """The plan's moves, as a transcript that is fit only to be replayed."""
        places = self._rows(plan[None])[0], np.arange(self.game.horizon)
        asked = None if self._asked is None else self._asked[places]
        return Transcript(self.game, self._own._replace(instances=asked, outcomes=self.given[places]))

    def _rows(self, plans: Array) -> Array:
        """[plans, rounds]"""
        turns = plans[:, plans.shape[1] // 2 + 1 :, None]
        return np.take_along_axis(plans, (np.arange(self.game.horizon) >= turns).sum(axis=1), axis=1)


def hardest_on_average(game: Game, learner: Learner, found: Transcript, budget: float, rng: Rng) -> Transcript:
    """The sequence that was `found`, or a plain one whose mean score was higher in a race between them.

    In a game of chance no other search looks for a sequence, so the leaders then evolve, into five stretches at most.
    """
    leader = found
    with contextlib.suppress(OutOfWork), kept_at_interrupt(), current_budget().part(work=budget) as work:
        track = _Track(game, learner, found, work, rng)
        for plans in _race(track):
            leader = found if plans[0, 0] == track.count else track.sequence(plans[0])
        for evolved in _evolution(track, plans) if game.has_chance else ():
            leader = track.sequence(evolved[0])
    return leader


def _race(track: _Track) -> Iterator[Array]:
    """Yields ever fewer plans of one or two stretches, each time with the best first."""
    count, horizon = track.count, track.game.horizon
    plans = [(row, row, 0) for row in (count, *range(count))]
    turns = sorted({round(share * horizon) for share in _TURNS} - {0, horizon})
    pairs = [(*pair, turn) for pair in itertools.permutations(range(count), 2) for turn in turns]
    if track.cost(len(pairs) * _FIRST_GAMES) > track.work.work / 2:
        pairs = pairs[len(turns) // 2 :: max(1, len(turns))]
    for leaders, games in ((None, _FIRST_GAMES), (None, _FIRST_GAMES), *_HEATS):
        yield (field := track.ranked(np.array(list(dict.fromkeys([(count, count, 0), *plans[:leaders]]))), games))
        plans, pairs = [*map(tuple, field.tolist()), *pairs], []


def _evolution(track: _Track, leaders: Array) -> Iterator[Array]:
    """The best of each generation live on beside their mutants. One mean is noisy, so only the final heats yield."""
    work, horizon = track.work, track.game.horizon
    left = work.work - work.spent
    games = min(_MOST_GAMES, int(left / _LEAST_GENERATIONS / track.cost(_POPULATION * _MOST_GAMES) * _MOST_GAMES))
    if games < _FIRST_GAMES:
        return
    extra = _STRETCHES - 2
    plans = np.hstack([leaders[:, [0] + [1] * (1 + extra)], leaders[:, 2:], np.full((len(leaders), extra), horizon)])
    with contextlib.suppress(OutOfWork), work.part(1 - 2 * _FINAL_SHARE, left * (1 - _FINAL_SHARE)) as track.work:
        for _ in range(10 * _LEAST_GENERATIONS):
            mutants = [_mutant(track, plan) for plan in np.resize(plans, (_POPULATION - len(plans), plans.shape[1]))]
            plans = track.ranked(np.vstack([plans, *mutants]), games)[:_SURVIVORS]
    track.work = work
    work.charge(left * (1 - _FINAL_SHARE))
    for kept in (_SURVIVORS, 3):
        yield (plans := track.ranked(plans[:kept], games * _POPULATION // kept))


def _mutant(track: _Track, plan: Array) -> Array:
    """Shifts the turns, gives a stretch another move, or puts a new stretch in the place of the shortest."""
    rng, horizon, kind = track.rng, track.game.horizon, track.rng.random()
    rows, turns = plan[:_STRETCHES].tolist(), plan[_STRETCHES:].tolist()
    lengths = np.diff([0, *turns, horizon])
    move = int(rng.integers(track.count if rng.random() < 3 / 4 else len(track.given)))
    if kind < 1 / 2:
        shifts = rng.normal(0, horizon / rng.choice([8, 32]), len(turns)) * (rng.random(len(turns)) < 1 / 2)
        turns = np.sort(np.rint(turns + shifts).clip(0, horizon)).tolist()
    elif kind < 2 / 3:
        rows[rng.choice(_STRETCHES, p=lengths / horizon)] = move
    else:
        del rows[shortest := int(lengths.argmin())], turns[min(shortest, len(turns) - 1)]
        place = bisect.bisect(turns, turn := int(rng.integers(horizon)))
        turns.insert(place, turn)
        rows.insert(place + int(rng.integers(2)), move)
    return np.array([*rows, *turns], np.int64)
