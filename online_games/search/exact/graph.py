"""Every position that a learner can be led to, with equal ones merged, and values backed up from the horizon."""

from collections.abc import Callable, Iterator

import numpy as np

from online_games.core.budget import BYTES_PER_UNIT, Budget
from online_games.core.game import Moves
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.index import RowIndex, as_keys
from online_games.core.players import Learner, take
from online_games.core.rounds import Round, State
from online_games.search.exact.paths import Path, best_path
from online_games.search.guards import Keys, check_memory, no_randomness
from online_games.search.moves import expand, expect_room, row_bytes

_BLOCK_BYTES, _MOVE_COST = 2**21, 0.35
_EDGE_BYTES = 24  # a child's number and a gain, held twice while the blocks are joined


def _best_move(move_values: Array) -> Array:
    return move_values.max(axis=1)


class PositionGraph:
    """Nodes are numbered in order of discovery. If the learner `ignores_round`, rounds share their nodes."""

    def __init__(self, moves: Moves, learner: Learner, work: Budget, keeps_rounds: bool = True) -> None:
        """Without `keeps_rounds`, the graph takes memory for one round at a time, and offers only `expansions`."""
        self._keeps_rounds, self._n_edges = keeps_rounds, len(moves)
        self.moves, self._learner, self._work = moves, learner, work
        self._ignores_round, self._keys = learner.ignores_round and moves.game.score.ignores_round, Keys(learner, work)
        self._indexes: dict[int, tuple[int, RowIndex]] = {}  # by round: its first node's number, and its nodes
        self._ends: list[int] = []  # for each round: how many nodes exist by then
        self.follows_only_gains = False  # enough for a conservative learner
        self.is_closed = False  # whether later rounds can reach no position that is new

    def solved(self, value_of_moves: Callable[[Array], Array] = _best_move) -> "PositionGraph":
        self.explore()
        self.back_up(value_of_moves)
        return self

    def best_path(self, work: Budget) -> Path:
        """The hardest sequence of any length through the nodes that have been expanded."""
        return best_path(*self.as_paths(self.children, self.gains), self.moves.game.horizon, work)

    @staticmethod
    def as_paths(children: Array, gains: Array) -> tuple[Array, Array]:
        """Expanded nodes in the form that `best_path` takes. One last node stands for all the others."""
        size = len(gains)
        is_move = (gains > -np.inf) & ((children != np.arange(size)[:, None]) | (gains > 0))
        children = np.where(is_move, np.minimum(children, size), -1)
        return np.pad(children, [(0, 1), (0, 0)], constant_values=-1), np.pad(gains, [(0, 1), (0, 0)])

    @property
    def value(self) -> float:
        return float(self.values[0][0])

    def nodes(self, state: State) -> Array:
        """The nodes of positions that are reached without memory."""
        first, index = self._index_of(state.round)
        numbers = index.find(as_keys([state.position]))
        if numbers.min() < 0 or first + numbers.max() >= self._end(state.round):
            raise LookupError("this position cannot be reached in the game that was solved")
        return first + numbers

    def move_values(self, round: int, nodes: Array | slice) -> Array:
        """[batch, moves]: each move's gain, plus the value of where it leads."""
        return self.gains[nodes] + self.values[round + 1][self.children[nodes]]

    def _index_of(self, round: int) -> tuple[int, RowIndex]:
        return self._indexes[0 if self._ignores_round else round]

    def _end(self, round: int) -> int:
        return self._ends[min(round, len(self._ends) - 1)]

    def explore(self) -> None:
        """If the budget runs out, `children` and `gains` [nodes, moves] hold the nodes that were expanded by then."""
        children, gains = [np.zeros((0, len(self.moves)), np.int32)], [np.zeros((0, len(self.moves)))]
        try:
            for child, gain in self.expansions():
                children.append(child)
                gains.append(gain)
        finally:
            self.children: Array = np.concatenate(children)
            self.gains: Array = np.concatenate(gains)

    def expansions(self) -> Iterator[tuple[Array, Array]]:
        """The children and the gains [nodes, moves] of one block of nodes after another."""
        moves, work, learner = self.moves, self._work, self._learner
        game, n_moves = moves.game, self._n_edges
        start = Match.start(game, 1, learner, None, no_randomness(learner))
        check_memory(start)
        check_memory(Match.start(game, 2, learner, None, no_randomness(learner)))  # one game hides a misplaced axis
        frontier = [start.take(self._merge(start, work)[1]).rows()]
        for round in range(game.horizon):
            first, index = self._index_of(round)
            self._ends.append(first + index.size)
            level = tuple(np.concatenate(parts) for parts in zip(*frontier, strict=True))
            if not (level and len(position := level[1])):
                self.is_closed = True
                return
            size = row_bytes(start.with_rows(round, level))
            expect_room(n_moves, size, work)
            edge_cost = _EDGE_BYTES / BYTES_PER_UNIT if self._keeps_rounds else _MOVE_COST
            work.charge(50 + len(position) * n_moves * (edge_cost + size / 400))
            frontier = []
            for rows in _blocks(0, len(position), n_moves * (size + _EDGE_BYTES)):
                gain, reached, played = self._expand(start.with_rows(round, take(level, rows)))
                child = np.zeros(gain.shape, np.int32)
                if round + 1 < game.horizon and len(reached):
                    child[gain > -np.inf], fresh = self._merge(reached, work)
                    reached = reached.take(fresh)
                    reached.trace(played.take(fresh))
                    frontier.append(reached.rows())
                yield child, gain
                work.charge(100)

    def _expand(self, match: Match) -> tuple[Array, Match, Round]:
        gains, after, played = expand(match, self.moves)
        if not self.follows_only_gains:
            return gains, after, played
        return np.where(gains > 0, gains, -np.inf), after.take(played.gains > 0), played.take(played.gains > 0)

    def _merge(self, match: Match, work: Budget) -> tuple[Array, Array]:
        """Each game's node, and the games whose nodes are new."""
        round, position = match.state
        is_new_round = not self._indexes or (not self._ignores_round and round not in self._indexes)
        keys = self._keys.of((position, *match.merged_memory), None if is_new_round else self._index_of(round)[1])
        if is_new_round:
            self._indexes = self._indexes if self._keeps_rounds else {}
            self._indexes[round] = self._ends[-1] if self._ends else 0, RowIndex(keys.shape[1])
        first, index = self._index_of(round)
        numbers, fresh = index.add(keys)
        node_cost = (4 * keys[0].nbytes + 16) / BYTES_PER_UNIT
        if self._keeps_rounds:
            work.charge(len(fresh) * node_cost)
        else:
            work.expect(2 * index.size * node_cost)
        return first + numbers, fresh

    def back_up(self, value_of_moves: Callable[[Array], Array] = _best_move) -> None:
        horizon, work = self.moves.game.horizon, self._work
        work.expect(20 * horizon)
        n_nodes, n_moves = self.gains.shape
        self.values = [np.zeros(n_nodes)] * horizon + [np.zeros(n_nodes)]  # by round, then by node
        for round in reversed(range(horizon)):
            first = self._index_of(round)[0]
            end = self._end(round)
            work.charge(20 + (end - first) * (8 / BYTES_PER_UNIT + n_moves / 100))
            if self._ignores_round:
                self.values[round] = np.empty(end)
            for rows in _blocks(first, end, n_moves * 8):
                self.values[round][rows] = value_of_moves(self.move_values(round, rows))


def next_level(blocks: Iterator[tuple[Array, Array]], size: int) -> tuple[Array, ...]:
    """The children and the gains of the next `size` nodes of a graph's `expansions`."""
    parts = [next(blocks)]
    while sum(len(gains) for _, gains in parts) < size:
        parts.append(next(blocks))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _blocks(first: int, end: int, bytes_each: int) -> Iterator[slice]:
    step = max(1, _BLOCK_BYTES // bytes_each)
    return (slice(start, min(start + step, end)) for start in range(first, end, step))
