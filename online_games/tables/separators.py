"""Which character parts the cells of a text file."""

import csv
import re
from collections import deque
from contextlib import suppress
from functools import partial

from online_games.tables.cells import is_text, is_value

_SEPARATORS = "\t;|, "  # the first wins a tie, and a comma may be a decimal mark
_QUOTED_OR_QUOTE = re.compile(r"""(?<![^\n\t;|, ])"[^"]*(""[^"]*)*"|["']""")
_FILLED_LINE = re.compile(r"^(?!# )(?=.*[^\s;|,]).*", re.MULTILINE)


def separator_of(text: str) -> str:
    """That of the last five lines below the first, which may be a title. A comma if there is one column."""
    text = _QUOTED_OR_QUOTE.sub("q", text)  # the sniffer would believe any character that stands beside a quote
    filled = (line[0] for line in _FILLED_LINE.finditer(text))
    first = next(filled, "")
    first, *lines = (re.sub(" +", " ", line.strip(" ")) for line in [first, *(deque(filled, 5) or [first])])
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(_SEPARATORS, key=partial(_evidence, first, lines[-1]), reverse=True)
    for sample in (lines, lines[-2:], lines[-3:-1], lines[-1:]):  # a file may be short, or have a ragged row
        with suppress(csv.Error):
            return sniffer.sniff("\n".join(sample), _SEPARATORS).delimiter
    return ","


def _evidence(first: str, last: str, separator: str) -> tuple[bool, int]:
    """Names may hold any separator in every row. The true one also parts the header, and gives values."""
    cells = last.split(separator)
    if separator == " " and any(is_text(cell) and re.search(r"[\t;|,]", cell) for cell in cells):
        return False, is_value(cells[-1])
    is_prose = f"{separator} " in first and f"{separator} " not in last
    return first.count(separator) == last.count(separator) and not is_prose, sum(map(is_value, cells))
