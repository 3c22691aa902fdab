"""The exact worst case of an expected score, where the learner's draws affect what follows them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from online_games.core.baselines.replay import StrategyReplay
from online_games.core.budget import BYTES_PER_UNIT, Budget, apart, charge, current_budget
from online_games.core.game import Game, Moves
from online_games.core.match import Match, record
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner, Purpose
from online_games.core.records.grades import TOLERANCE, Grade
from online_games.core.records.strategy import Strategy
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Round
from online_games.search.attempt import Attempt, Search
from online_games.search.exact.graph import PositionGraph, next_level
from online_games.search.guards import SecretRandomness
from online_games.search.moves import expand

_GAMES_TO_CONFIRM, _CHANCE_TOLERANCE = 8, 1e-5
_TIE = 1e-12


class Level(NamedTuple):
    """The nodes of one round. Each array is [nodes, moves, draws]."""

    children: Array  # nodes of the next level
    gains: Array  # 0 where the chance is 0
    chances: Array  # all 0 for a move that the rules forbid


class ChanceGraph(PositionGraph):
    """Every move of the adversary is followed by each draw that the learner might make."""

    def __init__(self, moves: Moves, learner: Learner, work: Budget) -> None:
        super().__init__(moves, learner, work)
        self._ignores_round, self._n_edges = False, len(moves) * moves.game.n_actions
        self._chances: list[Array] = []

    def levels(self, needs_all: bool = True) -> Iterator[Level]:
        """With `needs_all`, it gives up once the later rounds could not be paid for even if they grew no wider."""
        blocks, size, first, horizon = self.expansions(), 1, 0, self.moves.game.horizon
        for round in range(horizon):
            self._work.expect(needs_all * size * self._n_edges * (horizon - round))
            columns = *next_level(blocks, size), np.concatenate(self._chances)
            children, gains, chances = (each.reshape(size, len(self.moves), -1) for each in columns)
            first, self._chances = first + size, []
            can_happen = gains > -np.inf
            level = Level((children - first).clip(0), np.where(can_happen, gains, 0), chances * can_happen)
            size = int(level.children.max()) + 1
            yield level

    def _expand(self, match: Match) -> tuple[Array, Match, Round]:
        return expand(match, self.moves, self._every_draw)

    def _every_draw(self, asked: Match, outcomes: Array) -> tuple[Match, Round, Array]:
        """Like `every_outcome`, with a gain for each draw too. It keeps only the games whose draws can happen."""
        weights = asked.game.action_weights(np.asarray(asked.predictions))
        chances = weights[:, None].repeat(len(outcomes), axis=1)
        rows, given, draws = np.nonzero(chances)
        after, gains = asked.take(rows), np.full(chances.shape, -np.inf)
        played = after.answer(outcomes[given], None, draws, traces=False)
        gains[rows, given, draws] = (
            played.gains if played.overruled is None else np.where(played.overruled, -np.inf, played.gains)
        )
        self._chances.append(chances.ravel())
        every = (np.cumsum(chances > 0) - 1).clip(0)  # an impossible draw borrows a game, which `expand` drops
        return after.take(every), played.take(every), gains.ravel()


def _move_values(level: Level, later: Array) -> Array:
    """[nodes, moves, plans], from the values [nodes of the next level, plans] of each plan for the later rounds."""
    charge(level.gains.size * later.shape[1] * 16 / BYTES_PER_UNIT)
    totals = np.zeros((*level.gains.shape[:2], later.shape[1]))
    for children, gains, chances in zip(*(np.moveaxis(part, 2, 0) for part in level), strict=True):
        totals += chances[..., None] * np.where(chances[..., None] > 0, gains[..., None] + later[children], 0)
    return np.where(level.chances.any(axis=2, keepdims=True), totals, -np.inf)


def best_moves(levels: list[Level], is_oblivious: bool) -> tuple[float, list[Array]]:
    """The greatest expected score over these rounds, and the move to make at each node of each level.

    An adaptive adversary chooses at every node. An oblivious one chooses once, among all sequences of moves.
    """
    values, chosen = np.zeros((levels[-1].children.max() + 1, 1)), []
    for level in reversed(levels):
        values = _move_values(level, values).reshape(len(level.gains), -1)
        if not is_oblivious:
            chosen.append((values >= values.max(axis=1, keepdims=True) - _TIE).argmax(axis=1))
            values = values.max(axis=1, keepdims=True)
    if is_oblivious:
        sequence = np.unravel_index(values.argmax(), [level.gains.shape[1] for level in levels])
        chosen = [np.full(len(level.gains), move) for level, move in zip(levels, sequence, strict=True)][::-1]
    return float(values.max()), chosen[::-1]


def witness(game: Game, learner: Learner, moves: Moves, levels: list[Level], chosen: list[Array]) -> Transcript:
    """A game against those moves, which holds their strategy if it depends on the draws.

    Some games are played by a plain loop, in which the learner must give the probabilities that the search saw.
    """
    nodes, steps, first = np.zeros(1, np.int64), [], 0
    for level, at_each in zip(levels, chosen, strict=True):
        picked, first = at_each[nodes], first + len(nodes)
        chances, children = level.chances[nodes, picked], level.children[nodes, picked]
        likeliest = np.take_along_axis(children, chances.argmax(axis=1)[:, None], axis=1)
        nodes, places = np.unique(np.where(chances > 0, children, likeliest), return_inverse=True)
        steps.append((picked, first + places.reshape(children.shape), chances))
    picked, children, chances = map(np.concatenate, zip(*steps, strict=True))
    children = np.where(children < first, children, np.arange(first)[:, None])  # the last round's nodes stay
    strategy = Strategy(*moves.sequence(picked), children)
    adversary = StrategyReplay(strategy, len(levels))
    adversary.spec = "best response"
    for seed in reversed(range(1 if current_budget().whole.max_calls else _GAMES_TO_CONFIRM)):
        with apart():
            played = record(game, learner.view(Purpose.ONE_GAME), adversary, np.random.default_rng(seed))
        node = 0
        for weights, draw in zip(game.action_weights(played.rounds.predictions), np.asarray(played.draws), strict=True):
            if np.abs(weights - chances[node]).max() > _CHANCE_TOLERANCE:
                raise SecretRandomness(learner)
            node = children[node, draw]
    is_fixed = all((step[0] == step[0][0]).all() for step in steps)
    return played if is_fixed else replace(played, strategy=strategy)


@Search
def over_draws(game: Game, attempt: Attempt) -> None:
    """Where there are too many sequences, the adaptive worst case still bounds the oblivious one from above."""
    learner, work = attempt.learner, attempt.budget
    if (moves := game.moves(attempt.loss_levels, work)) is None:
        return
    levels = list(ChanceGraph(moves, attempt.guarded, work).levels())
    attempt.require_no_draws()
    value, chosen = best_moves(levels, is_oblivious=False)
    if game.oblivious:
        if moves.grid is None:
            attempt.best = replace(attempt.best, upper=min(attempt.best.upper, value + TOLERANCE))
        work.expect(len(moves) ** min(game.horizon, 64))
        value, chosen = best_moves(levels, is_oblivious=True)
    played = witness(game, learner, moves, levels, chosen)
    upper = value if moves.grid is None else attempt.best.upper
    attempt.best = Grade(value, upper, moves.grid or "exhaustive search", played, on_grid=moves.grid is not None)
