"""Labelled data from a delimited text file."""

import warnings
from dataclasses import replace
from pathlib import Path

from online_games.core.errors import InputError
from online_games.tables.files import text_of_file
from online_games.tables.labelled.spelling import text_of
from online_games.tables.labelled.table import Table, check_size
from online_games.tables.options import ReadOptions
from online_games.tables.rows import is_summary_name, without_empty_rows
from online_games.tables.sources import text_sheet

_MOST_OPENING_LINES = 1000


def read(path: Path, options: ReadOptions) -> Table:
    _check_size_unsplit(path, text := text_of_file(path, options))
    sheet = without_empty_rows(text_sheet(path, text, options, "labelled"), quiet=True)
    if sheet.header and (repeats := (sheet.cells == list(sheet.header)).all(axis=1)).any():
        raise InputError(
            f"{path}: row {sheet.lines[repeats.argmax()]} repeats the header. Delete it, or if the file has no header, "
            f"{options.advice('header', False)}"
        )
    columns = range(len(sheet.columns))
    names = [text_of(name) for name in sheet.header] if sheet.header else [str(column) for column in columns]
    cells = [sheet.cells[:, column] for column in columns]
    return Table(str(path), names, cells, sheet.lines.tolist(), options, bool(sheet.header), written_columns=columns)


def without_summary(table: Table, label: int) -> Table:
    """Leave out closing rows such as Total, unless that word, or their label, is found in the rows above."""
    while len(table.written_columns) == len(table.names) and len(table.lines) > 3:
        name = next((column for column in table.cells[:2] if is_summary_name(column[-1])), None)
        labels = table.cells[label]
        if name is None or name[-1] in name[:-1] or labels[-1] in labels[:-1]:
            break
        warnings.warn(
            f"{table.source}: row {table.lines[-1]} ({name[-1]!r}) is taken for a summary and left out; if it is data, "
            "rename it",
            stacklevel=3,
        )
        table = replace(table, cells=[column[:-1] for column in table.cells], lines=table.lines[:-1])
    return table


def _check_size_unsplit(path: Path, text: str) -> None:
    """Counting line ends and separators is far quicker than splitting the cells."""
    lines = text.count("\n") - text.count("\n\n")
    check_size(str(path), lines - _MOST_OPENING_LINES, 0, cells=max(map(text.count, ",;\t")))
