"""The best path of limited length through a graph whose gains are at most 1.

A graph is `children` [nodes, moves], with -1 for a move that is not there. Paths start at node 0 and may stop early.
"""

from typing import NamedTuple

import numpy as np

from online_games.core.budget import BYTES_PER_UNIT, Budget
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled

_EDGES_PER_UNIT = 100


class Path(NamedTuple):
    gain: float
    nodes: Array
    moves: Array
    is_best: bool  # False if the budget ran out before the longest paths were tried


def best_path(children: Array, gains: Array, horizon: int, work: Budget) -> Path:
    """The path of at most `horizon` moves with the greatest total gain, or the best that the budget can find."""
    work.charge(children.size / _EDGES_PER_UNIT)
    values = unlimited_values(children, gains)
    nodes, moves = follow(children, gains, values, horizon)
    total = float(gains[nodes, moves].sum())
    if total >= min(values[0], horizon) - 1e-12:
        return Path(total, nodes, moves, True)
    return _best_by_rounds_left(children, gains, horizon, work)


def gaining_loop(children: Array, gains: Array) -> tuple[Array, Array] | None:
    """The moves of a shortest way to a cycle that gains, and those of that cycle; or None if there is none."""
    from scipy.sparse import csgraph, csr_array

    nodes, moves = np.nonzero(children >= 0)
    ends = children[nodes, moves]
    edges = csr_array((np.ones(len(nodes)), (nodes.astype(np.int32), ends.astype(np.int32))), (len(children),) * 2)
    parts = csgraph.connected_components(edges, connection="strong")[1]
    if not len(inside := np.flatnonzero((gains[nodes, moves] > 0) & (parts[nodes] == parts[ends]))):
        return None

    def way(start: int, end: int) -> list[int]:
        before, steps = csgraph.breadth_first_order(edges, start)[1], []
        while end != start:
            steps.append(int((children[before[end]] == end).argmax()))
            end = before[end]
        return steps[::-1]

    node, move, end = nodes[inside[0]], moves[inside[0]], ends[inside[0]]  # nodes are numbered as they were reached
    return np.array(way(0, node), np.int64), np.array([move, *way(end, node)], np.int64)


@compiled
def unlimited_values(children: Array, gains: Array) -> Array:
    """Each node's greatest total gain with no limit on the moves; infinite if it can reach a cycle."""
    n_nodes, n_moves = children.shape
    values, next_move = np.zeros(n_nodes), np.full(n_nodes, -1)
    stack, depth = np.zeros(n_nodes, np.int32), 0
    next_move[0] = 0
    while depth >= 0:
        node = stack[depth]
        move = next_move[node]
        if move == n_moves:
            depth -= 1
            continue
        child = children[node, move]
        if child >= 0 and next_move[child] < 0:  # this move is taken up again once the child is done
            depth += 1
            stack[depth], next_move[child] = child, 0
            continue
        if child >= 0:
            later = values[child] if next_move[child] == n_moves else np.inf
            values[node] = max(values[node], gains[node, move] + later)
        next_move[node] += 1
    return values


@compiled
def follow(children: Array, gains: Array, values: Array, horizon: int) -> Array:
    """[2, length]: the nodes and the moves of the path that is greedy in these values. Ties go to the sooner gain."""
    path, node = np.zeros((2, horizon), np.int64), 0
    for round in range(horizon):
        best, best_value = -1, 0.0
        for move in range(children.shape[1]):
            if children[node, move] >= 0:
                value = gains[node, move] + min(values[children[node, move]], horizon)
                if value > best_value or (best >= 0 and value == best_value and gains[node, move] > gains[node, best]):
                    best, best_value = move, value
        if best < 0:
            return path[:, :round]
        path[0, round], path[1, round] = node, best
        node = children[node, best]
    return path


def _best_by_rounds_left(children: Array, gains: Array, horizon: int, work: Budget) -> Path:
    values, choices, is_best = np.zeros(len(children)), list[Array](), False
    cost = 10 + children.size / _EDGES_PER_UNIT + 4 * len(children) / BYTES_PER_UNIT
    while not is_best and work.spent + cost <= work.work:
        work.charge(cost)
        shorter, values = values, np.zeros(len(children))
        choices.append(_back_up(children, gains, shorter, values))
        is_best = len(choices) == horizon or np.array_equal(values, shorter)
    node, path = 0, []
    for choice in reversed(choices):
        if choice[node] < 0:
            break
        path.append((node, choice[node]))
        node = children[node, choice[node]]
    nodes, moves = np.array(path, np.int64).reshape(-1, 2).T
    return Path(float(values[0]), nodes, moves, is_best)


@compiled
def _back_up(children: Array, gains: Array, shorter: Array, values: Array) -> Array:
    """Fills in the values with one more round left, and returns each node's best move, or -1 to stop."""
    choices = np.full(len(children), -1, np.int32)
    for node in range(len(children)):
        for move in range(children.shape[1]):
            if children[node, move] >= 0:
                value, best = gains[node, move] + shorter[children[node, move]], choices[node]
                is_sooner = best >= 0 and value == values[node] and gains[node, move] > gains[node, best]
                if value > values[node] or is_sooner:
                    values[node], choices[node] = value, move
    return choices
