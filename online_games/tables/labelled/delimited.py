"""Labelled data from a delimited text file."""

from dataclasses import replace
from pathlib import Path

from online_games.core.errors import InputError
from online_games.tables.files import text_of_file
from online_games.tables.labelled.spelling import text_of
from online_games.tables.labelled.table import Table, check_size
from online_games.tables.options import ReadOptions
from online_games.tables.rows import is_summary_name, summary_in_doubt, sums_up, without_empty_rows
from online_games.tables.text import read_text_sheet

_MOST_OPENING_LINES = 1000


def read(path: Path, options: ReadOptions) -> Table:
    _check_size_unsplit(path, text := text_of_file(path, options))
    sheet = without_empty_rows(read_text_sheet(path, text, options, "labelled"))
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
    """Leave out closing rows such as Total, if they have no label or their numbers bear the name out."""
    if len(table.written_columns) < len(table.names):
        return table
    end, labels, names = len(table.lines), table.cells[label], {}
    while end > 3 and (column := next((c for c in table.cells[:2] if is_summary_name(c[end - 1])), None)) is not None:
        if column[end - 1] in column[: end - 1]:  # the name recurs, so it is a category
            break
        end -= 1
        names[end] = column[end]
    for row, name in names.items():
        if labels[row] and not sums_up(name, table.cells, row, end):
            if labels[row] in labels[:end] and row == len(labels) - 1:
                return table
            raise summary_in_doubt(table.source, table.lines[row], name)
    return replace(table, cells=[cells[:end] for cells in table.cells], lines=table.lines[:end])


def _check_size_unsplit(path: Path, text: str) -> None:
    """Refuses a file that is too large by counting line ends and separators, which is far quicker than splitting it."""
    lines = text.count("\n") - text.count("\n\n")
    check_size(str(path), lines - _MOST_OPENING_LINES, 0, cells=max(map(text.count, ",;\t")))
