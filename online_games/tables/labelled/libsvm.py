"""Labelled data from a file in LIBSVM's format."""

import math
import re
from array import array
from dataclasses import replace
from pathlib import Path

import numpy as np

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import objects
from online_games.tables.cells import kind_of
from online_games.tables.files import has_suffix, text_of_file
from online_games.tables.labelled.table import Table, check_size
from online_games.tables.options import ReadOptions

_BEFORE_PAIR = re.compile(r"[,;|](?= *(\d+|qid):)")
_LIBSVM_ROW = re.compile(r"[^\s:;|\"]+(\s+qid:\d+)?(\s+\d+:[^\s:,;|]+)+")


def is_libsvm(path: Path, opening: str) -> bool:
    """Whether most of the opening rows are a label and index:value pairs. The format has no suffix of its own."""
    split = str.split if has_suffix(path, ".csv") else _libsvm_cells  # a table's cells may be times, as 9:30 is
    # A row whose features are all zero is a label alone. The last pair may be cut short.
    rows = [cells[:20] for line in opening.splitlines() if len(cells := split(line.partition("#")[0])) > 1]
    return 2 * sum(bool(_LIBSVM_ROW.fullmatch(" ".join(row))) for row in rows) > len(rows)


def read_libsvm(path: Path, options: ReadOptions) -> Table:
    """Features are named by their indices, from 1 unless the file uses 0. A query id is left out."""
    lines = text_of_file(path, options).split("\n")
    labels: list[str] = []
    numbers, counts, indices, values = [], [], array("q"), array("d")
    width, title_lines = 0, _title_lines(lines)
    for number, line in enumerate(lines, 1):
        if number <= title_lines or not (cells := _libsvm_cells(line)):
            continue
        try:
            pairs = [cell.split(":") for cell in cells[1:] if not cell.startswith("qid:")]
            row = {int(index): float(value) for index, value in pairs}
        except ValueError:
            row = {-1: 0}
        has_bad_pair = min(row, default=0) < 0 or len(row) < len(pairs) or any(map(math.isnan, row.values()))
        if has_bad_pair or ":" in cells[0] or "," in cells[0]:
            raise InputError(
                f"{path}: row {number} ({line.strip()[:40]!r}) is not in LIBSVM's format: one label, then index:value "
                "pairs with no index twice. Mend it, or put # before it"
            )
        width = max(width, max(row, default=0))
        check_size(str(path), len(labels) + 1, width + 1)
        labels.append(cells[0])
        numbers.append(number)
        counts.append(len(row))
        indices.extend(row)
        values.extend(row.values())
    matrix = np.full((width + 1, len(labels)), np.nan)
    matrix[indices, np.repeat(np.arange(len(labels)), counts)] = values
    first = 0 if 0 in indices else 1
    names = [*map(str, range(first, width + 1)), "label"]
    label = len(names) - 1
    absent = np.isnan(matrix[first:])
    matrix[first:][absent] = 0
    columns = [*matrix[first:], objects(labels)]
    table = Table(str(path), names, columns, numbers, options, label=label, written_columns=[label], absent=absent)
    return replace(table, container="csr_matrix")  # as scikit-learn reads the file


def _libsvm_cells(line: str) -> list[str]:
    """A line's label and pairs. A spreadsheet may have saved it with its own separator, and empty cells at the end."""
    return _BEFORE_PAIR.sub(" ", line.partition("#")[0].rstrip(",;| \t\r")).split()


def _title_lines(lines: list[str]) -> int:
    """How many opening lines are words. A row has a pair, or starts with a number or with another row's label."""
    for number, cells in enumerate(map(_libsvm_cells, lines)):
        has_pair = any(re.match(r"\d+:\S", cell) for cell in cells)
        later = (_libsvm_cells(line)[:1] for line in lines[number + 1 :] if cells[0] in line)
        if cells and (has_pair or kind_of(cells[0]) == "number" or cells[:1] in later):
            return number
    return 0
