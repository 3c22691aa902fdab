"""Which format a file of labelled data has."""

import re
from collections.abc import Callable
from pathlib import Path

from online_games.tables.files import has_suffix, opening_of
from online_games.tables.labelled.libsvm import is_libsvm, read_libsvm
from online_games.tables.labelled.table import Table
from online_games.tables.labelled.weka import read_arff
from online_games.tables.options import ReadOptions


def reader_for(path: Path) -> Callable[[Path, ReadOptions], Table] | None:
    """The reader of the file's format, or None for a delimited table."""
    opening = opening_of(path)
    if has_suffix(path, ".arff") or re.search(r"(?im)^\s*@relation\s", opening):
        return read_arff
    return read_libsvm if is_libsvm(path, opening) else None
