"""Where each row on offer lies among the rows shown, and what showing it would teach about the others.

A learner that sees a row moves towards its label nearby. That helps it on the rows of that class that are alike, and
harms it on those of other classes. How alike two rows are depends on the learner, so two measures are given.
"""

import functools
import math
from typing import Any

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.orders.rules import EMPTY, OrderGame

INFLUENCE_ENTRIES = 6
_CLIP, _PRIOR_ROWS = 4, 0.05  # in deviations; and the weight of a variance of 1


class Influence:
    """Fits normal distributions to the rows shown in a batch of games, and describes the rows on offer by them."""

    def __init__(self, game: OrderGame, size: int) -> None:
        self._rows, self._labels = game.scaled.clip(-_CLIP, _CLIP).astype(np.float32), game.data.labels
        shape = size, game.n_outcomes, 2  # a fit to each class's rows shown, and one to the other rows shown
        self._moments = np.zeros((*shape, 3, self._rows.shape[1]))  # the count, the mean and the sum of squares
        self._laws = np.zeros((*shape, 2, self._rows.shape[1]), np.float32)  # the mean, and one over the deviation
        self._laws[..., 1, :] = 1
        self._log_peaks = np.zeros(shape, np.float32)

    def note(self, shown: Array) -> None:
        _fit_laws(self._rows[shown], self._labels[shown], self._moments, self._laws, self._log_peaks)

    def describe(self, offered: Array, doubts: Array, entries: Array) -> None:
        """Fills [games, slots, INFLUENCE_ENTRIES]. A row's doubt, from 0 to 1, says how easily its prediction flips."""
        weights, pulls = np.square(doubts), np.zeros(self._moments.shape, np.float32)
        _add_pulls(offered, weights, self._rows, self._labels, self._laws, pulls)
        _describe(offered, weights, self._rows, self._labels, self._laws, self._log_peaks, pulls, entries)


def with_example(moments: Any, rows: Any, weights: Any) -> tuple[Any, Any, Any]:
    """Welford's update of counts, means and sums of squares, as arrays or numbers. Rows of weight 0 do not count."""
    counts, means, squares = moments
    counts, before = counts + weights, (rows - means) * weights
    means = means + before / np.maximum(counts, 1)
    return counts, means, squares + before * (rows - means)


_with_value = compiled(with_example)


@compiled
def _fit_laws(rows: Array, labels: Array, moments: Array, laws: Array, log_peaks: Array) -> None:
    """Updates each game's normal distributions with the row that it has just shown."""
    for game in range(len(rows)):
        for label in range(moments.shape[1]):
            side = int(label != labels[game])
            own, log_peak = moments[game, label, side], 0.0
            for at in range(rows.shape[1]):
                count, mean, squares = _with_value((own[0, at], own[1, at], own[2, at]), rows[game, at], 1.0)
                own[0, at], own[1, at], own[2, at] = count, mean, squares
                scale = math.sqrt((count + _PRIOR_ROWS) / (squares + _PRIOR_ROWS))
                laws[game, label, side, 0, at], laws[game, label, side, 1, at] = mean, scale
                log_peak += math.log(scale)
            log_peaks[game, label, side] = log_peak


@functools.partial(compiled, fastmath=True)
def _add_pulls(offered: Array, weights: Array, rows: Array, labels: Array, laws: Array, pulls: Array) -> None:
    """Fills [games, classes, 2, 3, features] with sums over the rows of a class, less those over the other rows.

    The sums are of a feature x, of z (x standardised by the class's rows shown), and of (z² − 1)/2. The rows count
    equally, and then by their weights.
    """
    for game in range(len(offered)):
        sums, total = pulls[game], np.zeros(pulls.shape[2:], np.float32)
        counts = np.zeros((len(sums), 2), np.float32)
        for slot in range(offered.shape[1]):
            row = offered[game, slot]
            if row != EMPTY:
                label, weight = labels[row], weights[game, slot]
                counts[label, 0] += 1
                counts[label, 1] += weight
                for at in range(rows.shape[1]):
                    value = rows[row, at]
                    sums[label, 0, 1, at] += value
                    sums[label, 0, 2, at] += value * value
                    sums[label, 1, 1, at] += weight * value
                    sums[label, 1, 2, at] += weight * value * value
        for label in range(len(sums)):
            total += sums[label]
        for kind in range(2):
            in_all = counts[:, kind].sum()
            for label in range(len(sums)):
                count = 2 * counts[label, kind] - in_all
                for at in range(rows.shape[1]):
                    mean, scale = laws[game, label, 0, 0, at], laws[game, label, 0, 1, at]
                    first = 2 * sums[label, kind, 1, at] - total[kind, 1, at]
                    second = 2 * sums[label, kind, 2, at] - total[kind, 2, at]
                    sums[label, kind, 0, at], sums[label, kind, 1, at] = first, (first - count * mean) * scale
                    sums[label, kind, 2, at] = ((second - 2 * mean * first + count * mean**2) * scale**2 - count) / 2


@functools.partial(compiled, fastmath=True)
def _describe(
    offered: Array,
    weights: Array,
    rows: Array,
    labels: Array,
    laws: Array,
    log_peaks: Array,
    pulls: Array,
    entries: Array,
) -> None:
    width, one, half, zero = rows.shape[1], np.float32(1), np.float32(0.5), np.float32(0)
    for game in range(len(offered)):
        sizes, n_rows = np.zeros(4, np.float32), 0
        for slot in range(offered.shape[1]):
            row = offered[game, slot]
            if row != EMPTY:
                label, weight, n_rows = labels[row], weights[game, slot], n_rows + 1
                linear, weighted_linear, normal, weighted_normal = zero, zero, zero, zero
                length, itself, near, far = zero, zero, zero, zero
                for at in range(width):
                    value = rows[row, at]
                    z = (value - laws[game, label, 0, 0, at]) * laws[game, label, 0, 1, at]
                    other_z = (value - laws[game, label, 1, 0, at]) * laws[game, label, 1, 1, at]
                    excess = z * z - one
                    linear += value * pulls[game, label, 0, 0, at]
                    weighted_linear += value * pulls[game, label, 1, 0, at]
                    normal += z * pulls[game, label, 0, 1, at] + excess * pulls[game, label, 0, 2, at]
                    weighted_normal += z * pulls[game, label, 1, 1, at] + excess * pulls[game, label, 1, 2, at]
                    length += value * value
                    itself += z * z + half * excess * excess
                    near += z * z
                    far += other_z * other_z
                lead = log_peaks[game, label, 0] - log_peaks[game, label, 1] + half * (far - near)
                entries[game, slot, 0], entries[game, slot, 1] = linear - length, weighted_linear - weight * length
                entries[game, slot, 2], entries[game, slot, 3] = normal - itself, weighted_normal - weight * itself
                entries[game, slot, 4], entries[game, slot, 5] = lead / (abs(lead) + 4), near / (near + width)
                for entry in range(4):
                    sizes[entry] += abs(entries[game, slot, entry])
        sizes = sizes / np.float32(n_rows) + np.float32(1e-3)
        for slot in range(offered.shape[1]):
            if offered[game, slot] != EMPTY:
                for entry in range(4):
                    entries[game, slot, entry] /= abs(entries[game, slot, entry]) + sizes[entry]
