"""The memory that reading a narrow CSV file takes, as a multiple of the file's size."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import online_games as og
from measure import Row

ROWS = 100_000


def _peak_ratio(read: Callable[[Path], Any], path: Path) -> str:
    tracemalloc.start()
    read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / path.stat().st_size:.1f}"


def table_memory() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    bits = pd.DataFrame(rng.integers(2, size=(ROWS, 8)), columns=list("abcdefgh"))
    pair, names = bits[["a", "b"]], [f"h{row}" for row in range(ROWS)]
    fractions = pd.DataFrame(rng.random((ROWS, 2)), columns=["a", "b"])
    points = og.hypothesis_class(np.zeros((1, ROWS), bool))
    readers = {
        "class": og.hypothesis_class,
        "losses": og.replay,
        "examples": partial(og.replay, hypotheses=og.hypothesis_class("thresholds:2")),
        "features": lambda path: og.hypothesis_class(points, features=path),
        "pandas.read_csv": pd.read_csv,
    }
    shapes = {  # each with the readers that do not take it
        "1 one-digit column": (bits[["a"]], ["examples"]),
        "2 one-digit columns": (pair, []),
        "8 one-digit columns": (bits, ["examples"]),
        "an index, 2 one-digit columns": (pair.reset_index(), []),
        "names, 2 one-digit columns": (pair.assign(name=names)[["name", "a", "b"]], []),
        "2 one-digit columns, names": (pair.assign(name=names), []),
        **{f"2 columns, {n} decimals": (fractions.round(n), ["class", "examples"]) for n in (2, 4, 6)},
    }
    yield [f"Peak memory / file size, {ROWS:,} rows", *readers]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for shape, (frame, unfit) in shapes.items():
            frame.to_csv(path, index=False)
            yield [shape, *("" if name in unfit else _peak_ratio(read, path) for name, read in readers.items())]
