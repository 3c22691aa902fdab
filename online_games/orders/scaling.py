"""Any labelled data as numbers of one scale, for our own players, rules and observations. No user's model sees them."""

from collections import Counter

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.tables.labelled import LabelledData

_MOST_CATEGORIES = 16


def scaled_features(data: LabelledData) -> Array:
    """[rows, columns] of mean 0 and deviation 1, with 0 for a missing value. Each common text gets a column."""
    columns = []
    for values in data.feature_columns:
        if values.dtype != object:
            columns.append(values / max(np.nanmax(np.abs(values), initial=0), 1e-300))  # so that no square overflows
            continue
        counts = Counter(value for value in values if value is not None)
        columns += [values == value for value, _ in counts.most_common(_MOST_CATEGORIES)]
    numbers = np.ma.masked_invalid(np.column_stack(columns).astype(float))
    deviations = np.ma.masked_less(numbers.std(axis=0), 1e-12)
    return np.asarray(((numbers - numbers.mean(axis=0)) / deviations).filled(0))
