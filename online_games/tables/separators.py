"""Which character separates the cells of a text file."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from online_games.core.errors import InputError
from online_games.tables.cells import is_text, is_value

_SEPARATORS = "\t;|, "  # the first wins a tie, and a comma may be a decimal mark
_QUOTED_OR_QUOTE = re.compile(r"""(?<![^\n\t;|, ])"[^"]*(""[^"]*)*"|["']""")
_FILLED_LINE = re.compile(r"^(?!# )(?=.*[^\s;|,]).*", re.MULTILINE)


def separator_of(path: Path, text: str) -> str:
    """The separator of the last five lines, since the first may be a title. A comma if there is one column."""
    text = _QUOTED_OR_QUOTE.sub("q", text)  # the sniffer would believe any character that stands beside a quote
    first, last = islice(_filled_lines(text), 3), deque(islice(_filled_lines(text), 1, None), 5)
    opening = list(map(_single_spaced, first))
    lines = list(map(_single_spaced, last)) or opening or [""]
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(_SEPARATORS, key=partial(_evidence, opening, lines[-1]), reverse=True)
    for sample in (lines, lines[-2:], lines[-3:-1], lines[-1:]):  # a file may be short, or have a ragged row
        with suppress(csv.Error):
            separator = sniffer.sniff("\n".join(sample), _SEPARATORS).delimiter
            _refuse_if_ambiguous(path, text, separator, opening, lines[-1])
            return separator
    return ","


def _refuse_if_ambiguous(path: Path, text: str, separator: str, opening: list[str], last: str) -> None:
    """Refuses a file that another separator fits as well, unless only ours gives values and a clean last cell."""
    fit, values = _evidence(opening, last, separator)
    words = [cell for cell in last.split(separator) if is_text(cell)]  # a comma in a number is a decimal mark
    for other in (mark for mark in _SEPARATORS.strip(" ") if any(mark in word for word in words)):
        other_fit, other_values = _evidence(opening, last, other)
        is_certain = other_fit < fit or (values and not other_values and other not in last.rpartition(separator)[2])
        rows = islice(_filled_lines(text), 1, None)
        if not is_certain and all(row.count(other) == last.count(other) for row in rows):
            raise InputError(
                f"{path}: either {separator!r} or {other!r} could part the cells, since both stand in every row. Put "
                "each text in double quotes, or add a header"
            )


def _filled_lines(text: str) -> Iterator[str]:
    return (line[0] for line in _FILLED_LINE.finditer(text))


def _single_spaced(line: str) -> str:
    return re.sub(" +", " ", line.strip(" "))


def _evidence(opening: list[str], last: str, separator: str) -> tuple[int, int]:
    """How many opening lines the separator splits as it does the last, and how many values it finds in the last."""
    cells = last.split(separator)
    alike = sum(
        line.count(separator) == len(cells) - 1 and (f"{separator} " not in line or f"{separator} " in last)
        for line in opening
    )
    if separator == " " and any(is_text(cell) and re.search(r"[\t;|,]", cell) for cell in cells):
        return alike - 1, is_value(cells[-1])  # a title has spaces too
    return alike, sum(map(is_value, cells))
