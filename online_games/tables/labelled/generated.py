"""Labelled data that needs no file."""

import os
from typing import Any

import numpy as np

from online_games.core import limits
from online_games.core.io.specs import call_with_options, split_spec
from online_games.core.numeric.arrays import objects
from online_games.tables.labelled.columns import Column
from online_games.tables.labelled.data import LabelledData
from online_games.tables.labelled.table import MOST_CLASSES, check_size

_DISTANCE_FROM_ORIGIN = 1.5


def is_spec(source: Any) -> bool:
    return isinstance(source, str) and split_spec(source)[0] == "blobs" and not os.path.isfile(source)


def from_spec(spec: str) -> LabelledData:
    return LabelledData(spec, call_with_options("blobs", blobs, split_spec(spec)[1]))


def blobs(rows: int, features: int = 4, classes: int = 2, seed: int = 0) -> list[Column]:
    """Classes of equal size in random order. Each is a standard Gaussian around its own centre, so they overlap."""
    limits.whole_number("classes", classes, 2, MOST_CLASSES)
    check_size("blobs", limits.whole_number("rows", rows, classes), limits.whole_number("features", features) + 1)
    # NumPy promises that the legacy generator's stream never changes, so a spec always means the same rows.
    rng = np.random.RandomState(limits.whole_number("seed", seed, 0, 2**32 - 1))
    directions = rng.standard_normal((classes, features))
    directions -= directions.mean(axis=0)
    centres = _DISTANCE_FROM_ORIGIN * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    labels = rng.permutation(np.arange(rows) % classes)
    values = (centres[labels] + rng.standard_normal((rows, features))).round(3)
    columns = [Column(f"x{number}", "feature", column.copy()) for number, column in enumerate(values.T)]
    return [*columns, Column("label", "label", objects(labels.tolist()))]
