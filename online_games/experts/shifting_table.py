"""Minimax shifting regret over 0/1 losses, by backward induction over the losses of the best paths.

A position is the memory of `Regret`. Experts are interchangeable, so its columns are sorted; and a path that is as far
behind as there are rounds left can no longer lead, so its entries are capped there.
"""

from collections.abc import Iterable

import numpy as np

from online_games.core.budget import BYTES_PER_UNIT, Budget
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.index import RowIndex, as_keys
from online_games.experts.regret_table import CONSTRAINTS_PER_BLOCK, best_weights
from online_games.experts.rules import ExpertsGame, first_paths, loss_grid, paths_after


class ShiftingTable:
    """Values and optimal weights at every position that 0/1 losses can reach."""

    def __init__(self, game: ExpertsGame, work: Budget) -> None:
        self._game, n_losses = game, 2 ** min(game.n_experts, 64)
        cells = game.n_experts * (game.switches + 1)
        cost_of_one = n_losses * (game.n_experts * (1 + game.n_experts / 8) + cells * (0.3 + 8 / BYTES_PER_UNIT))
        work.expect(max(cost_of_one, 3000 * game.horizon))
        self.losses = loss_grid(game.n_experts)[:-1]  # a loss for everyone changes nothing, like a loss for no one
        self._indexes: list[RowIndex] = []
        levels = [self._new_level([first_paths(game, 1)])]
        while len(levels) <= game.horizon:
            work.charge(len(levels[-1]) * cost_of_one)  # includes the linear programs, to fail before solving any
            levels.append(self._new_level(self._successors(block)[1] for block in self._blocks(levels[-1])))
        self._values: list[Array] = [np.zeros(1)] * (game.horizon + 1)
        self._weights: list[Array] = [np.zeros(0)] * game.horizon
        for round in reversed(range(game.horizon)):
            solved = [self._solved(round, block, work) for block in self._blocks(levels[round])]
            self._values[round], self._weights[round] = map(np.concatenate, zip(*solved, strict=True))

    @property
    def value(self) -> float:
        return float(self._values[0][0])

    def weights(self, round: int, paths: Array) -> Array:
        ranked, order = self._sorted(round, paths)
        weights = np.empty(order.shape)
        np.put_along_axis(weights, order, self._weights[round][self._indexes[round].find(as_keys([ranked]))], axis=1)
        return weights

    def loss_values(self, round: int, paths: Array, weights: Array) -> Array:
        """[batch, rows of `losses`]: this round's regret against these weights, plus the value of what follows."""
        added, after = self._successors(paths)
        later = self._values[round + 1][self._indexes[round + 1].find(as_keys([self._sorted(round + 1, after)[0]]))]
        return np.asarray(weights @ self.losses.T + (later - added).reshape(len(paths), -1))

    def _successors(self, paths: Array) -> tuple[Array, Array]:
        return paths_after(self._game, paths.repeat(len(self.losses), axis=0), np.tile(self.losses, (len(paths), 1)))

    def _sorted(self, round: int, paths: Array) -> tuple[Array, Array]:
        capped = np.minimum(paths, self._game.horizon - round).astype(np.int32)
        order = np.lexsort(capped.swapaxes(0, 1))
        return np.take_along_axis(capped, order[:, None], axis=2), order

    def _new_level(self, blocks: Iterable[Array]) -> Array:
        """The distinct positions of the next round, in the order of their numbers."""
        round, kept = len(self._indexes), []
        for paths in blocks:
            keys = as_keys([ranked := self._sorted(round, paths)[0]])
            if len(self._indexes) == round:
                self._indexes.append(RowIndex(keys.shape[1]))
            kept.append(ranked[self._indexes[round].add(keys)[1]])
        return np.concatenate(kept)

    def _blocks(self, level: Array) -> list[Array]:
        return np.array_split(level, min(len(level), -(-len(level) * len(self.losses) // CONSTRAINTS_PER_BLOCK)))

    def _solved(self, round: int, paths: Array, work: Budget) -> tuple[Array, Array]:
        work.charge(1)  # lets a deadline end the solve
        offsets = self.loss_values(round, paths, np.zeros((len(paths), self._game.n_experts)))
        if self._game.mode == "pure":
            weights = self._game.one_hot((offsets[:, :, None] + self.losses).max(axis=1).argmin(axis=1))
        else:
            weights = best_weights(self.losses, offsets)
        return (weights @ self.losses.T + offsets).max(axis=1), weights
