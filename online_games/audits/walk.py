"""Asks a learner about every point in the positions that it can reach, a round at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from online_games.classification.observations.sides import split
from online_games.classification.rules import FiniteGame
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.index import RowIndex, as_keys
from online_games.core.players import take
from online_games.core.rounds import Memory, Round, State
from online_games.core.scores import Mistakes
from online_games.core.spaces.observations import Observer
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.search.attempt import Attempt
from online_games.search.guards import check_memory
from online_games.search.moves import branches, every_instance, joined

_SAMPLED_SHARE = 1 / 4  # of the positions that are kept where there are too many; the rest are the hardest
# Which positions go on, given their mistakes so far, their worths, the rounds left, and whether they have just erred.
Follow = Callable[[Array, Array, int, Array], Array]


class Questions(NamedTuple):
    """Every point, asked in each position of one round."""

    state: State
    mistakes: Array  # [positions], so far
    parents: Array  # [positions] among those of the round before
    arrival: Round | None  # the round that led to each
    predictions: Array  # [positions, points]
    dimensions: Array  # [positions, points, 2]: Ldim of the hypotheses that give each label, or -1 if there are none
    rounds_left: int
    is_whole: bool  # whether no position was left out for want of room

    @property
    def worths(self) -> Array:
        """[positions]: min(Ldim, rounds left), the most that the adversary can force on the best learner."""
        forced = np.maximum(self.dimensions.min(axis=2) + 1, 0).max(axis=1)
        return np.asarray(np.minimum(forced, self.rounds_left))

    @property
    def costs(self) -> Array:
        """[positions, points, 2]: what each prediction leaves the adversary if contradicted, or 0 if it cannot be."""
        return np.asarray(1 + np.minimum(self.dimensions[:, :, ::-1], self.rounds_left - 1))

    def safe(self, value: int) -> Array:
        """[positions, points, 2]: whether a prediction keeps the total within `value`, or else at least is no slip."""
        return np.asarray(self.costs <= np.maximum(value - self.mistakes, self.worths)[:, None, None])


def require_littlestone_game(game: Game, call: str) -> FiniteGame:
    if not (isinstance(game, FiniteGame) and game.is_littlestone_game and game.score == Mistakes()):
        raise InputError(
            f"`{call}` needs a finite class in pure mode, without noise, with full feedback and with mistakes as the "
            f"score, since SOA is optimal only there; got {game}"
        )
    return game


def walk(attempt: Attempt, width: Callable[[int], int], follow: Follow | None = None) -> Iterator[Questions]:
    """Equal positions are asked once. `width` says how many are kept when so many rounds are left."""
    game, rng, match = attempt.game, np.random.default_rng(attempt.seed), attempt.start()
    assert isinstance(game, FiniteGame)
    check_memory(attempt.start(2))
    points, seen = np.arange(game.n_instances), RowIndex(_keys(attempt, match).shape[1])
    seen.add(_keys(attempt, match))
    mistakes, parents, arrival, is_whole = np.zeros(1, np.int64), np.zeros(1, np.int64), None, True
    for left in range(game.horizon, 0, -1):
        spaces = match.state.position
        numbers, distinct = RowIndex(spaces.shape[1]).add(as_keys([spaces]))
        attempt.budget.charge(len(distinct) * len(points))
        asked = game.hypotheses.columns[np.tile(points, len(distinct))]
        sides = littlestone_solver(game.hypotheses).dimensions(split(spaces[distinct].repeat(len(points), 0), asked))
        dimensions = sides.reshape(len(distinct), -1, 2).astype(np.int8)[numbers]
        predictions, found = np.zeros((len(match), len(points)), np.int8), []
        for rows, played, after in branches(match, *every_instance(match, points), _both_labels, 2, attempt.budget):
            predictions[rows, played.instances] = played.predictions
            worths = np.minimum(dimensions[rows, played.instances, played.outcomes], left - 1)
            totals = mistakes[rows] + played.gains.astype(np.int64)
            kept = slice(None) if follow is None else np.flatnonzero(follow(totals, worths, left - 1, played.gains > 0))
            found.append((after.take(kept), rows[kept], totals[kept], (totals + worths)[kept], *played.take(kept)[:3]))
        attempt.require_no_draws()
        yield Questions(match.state, mistakes, parents, arrival, predictions, dimensions, left, is_whole)

        matches, *columns = zip(*found, strict=True)
        match, (parents, mistakes, threats, *moves) = joined(list(matches)), map(np.concatenate, columns)
        if left == 1 or not len(match):
            return
        rows, keys = np.argsort(-mistakes, kind="stable"), _keys(attempt, match)
        seen = seen if attempt.learner.ignores_round and follow is None else RowIndex(keys.shape[1])
        rows = rows[seen.add(keys[rows])[1]]
        if len(rows) > (room := width(left - 1)):
            rows, is_whole = rows[np.argsort(rng.random(len(rows)) / 2 - threats[rows])], False
            hardest = room - int(room * _SAMPLED_SHARE)
            rows = np.concatenate([rows[:hardest], rng.permutation(rows[hardest:])])[:room]
        if not len(rows):
            return
        match, parents, mistakes = match.take(rows), parents[rows], mistakes[rows]
        arrival = Round._make((*(each[rows] for each in moves), None, None, np.zeros(len(rows)), None))


def _keys(attempt: Attempt, match: Match) -> Array:
    return attempt.keys.of((match.state.position, *match.learner_memory))


def _both_labels(asked: Match) -> Array:
    return np.tile(np.arange(2), (len(asked), 1))


class Onlooker:
    """Follows a walk with an environment's observer."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self._state = observer, observer.game.start()
        self._memory: Memory = observer.start(1)

    def go_to(self, questions: Questions) -> None:
        """Takes each round of the walk in turn."""
        if questions.arrival is not None:
            before = State(self._state.round, self._state.position[questions.parents])
            self._memory = self._observer.remember(before, questions.arrival, take(self._memory, questions.parents))
        self._state = questions.state

    def observe(self, positions: Array, points: Array) -> Array:
        state = State(self._state.round, self._state.position[positions])
        return self._observer.observe(state, points, take(self._memory, positions))
