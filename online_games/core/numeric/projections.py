"""Moves any vector, in place, to the nearest legal one. Each loop says whether the vector was finite."""

import math

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled, lean


@lean
def all_finite(values: Array) -> bool:
    good = True
    for value in values.flat:
        good &= math.isfinite(value)
    return good


@lean
def onto_unit_cube(values: Array) -> bool:
    finite, flat = all_finite(values), values.flat
    for place in range(values.size):
        flat[place] = min(max(flat[place], 0.0), 1.0)
    return finite


@compiled
def onto_simplex(values: Array) -> bool:
    """Euclidean projection by Michelot's method: raise a cut until what stands above it sums to 1."""
    if not all_finite(values):
        return False
    by_expert = values.T.copy()  # loops over the batch come innermost, where they are vectorised
    tops, cuts = by_expert[0].copy(), np.full(len(values), -1.0)
    totals, counts = np.empty(len(values)), np.empty(len(values))
    for column in by_expert:
        for row in range(len(values)):
            tops[row] = max(tops[row], column[row])
    for row in range(len(values)):  # shifting changes nothing, and keeps huge values from swallowing the 1
        tops[row], cuts[row] = (tops[row], -1.0) if abs(tops[row]) > 2 else (0.0, tops[row] - 1)
    for column in by_expert:
        for row in range(len(values)):
            column[row] = max(column[row] - tops[row], -4.0)
    rising = True
    while rising:
        totals.fill(-1)
        counts.fill(0)
        for column in by_expert:
            for row in range(len(values)):
                above = 1.0 if column[row] > cuts[row] else 0.0
                totals[row] += column[row] * above
                counts[row] += above
        rising = False
        for row in range(len(values)):
            cut = totals[row] / counts[row]
            rising |= cut > cuts[row]
            cuts[row] = max(cuts[row], cut)
    for expert, column in enumerate(by_expert):
        for row in range(len(values)):
            values[row, expert] = min(max(column[row] - cuts[row], 0.0), 1.0)
    return True
