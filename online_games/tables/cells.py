"""What one cell of a user's table means."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

_WORDS = {"true": 1.0, "yes": 1.0, "t": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "f": 0.0, "n": 0.0}
MISSING = frozenset(["", "?", ".", "na", "n/a", "nan", "null", "<na>", "<null>", "#n/a", "#null!", "\\n"])
# Marks of a missing number, which among text may be categories. SAS and Stata have .a to .z, and Minitab has *.
_MISSING_NUMBER = re.compile(r"none|missing|<missing>|n\.a\.?|[+-]nan|\.[a-z_]|\.{2,3}|\*|--?|[–—]")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.ASCII)
_SPOILT = re.compile(r"[-+−]?[\d.,]+([eE][+-]?\d+)?\s*%|#.*[!?]")  # a percentage, or a spreadsheet's error
_UNREADABLE = re.compile(
    rf"{_SPOILT.pattern}|[+-]?(inf|infinity|∞|nan|\d+ ?/ ?\d+)|err(or)?(:.*)?|fail(ed)?|timeout|diverged"
    r"|wahr|falsch|vrai|faux|verdadero|falso|ja|nein|oui|non|s[ií]|on|off"
)
_DATE_OR_TIME = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?:\d\d|(19|20)\d\d[-/ ]?[qwm]?\d\d?$"
    r"|\d\d?[-. ]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    re.IGNORECASE,
)
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
CROSSES = frozenset("xX×")
CHECK_MARKS = frozenset(["✓", "✔", "✔\ufe0f", "☑", "✅"])


def normalised(cell: str) -> str:
    return cell.lower().replace("−", "-").replace(",", ".")


@lru_cache(256)
def kind_of(cell: str) -> str:
    """`number`, `word` (for yes or no), `missing` or `text`."""
    plain = normalised(cell)
    if plain in _WORDS:
        return "word"
    if plain in MISSING or _MISSING_NUMBER.fullmatch(plain):
        return "missing"
    return "number" if _NUMBER.fullmatch(plain) else "text"


@lru_cache(256)
def value_of(cell: str) -> float:
    """The cell's number, or NaN if it has none."""
    plain = normalised(cell)
    return float(plain) if _NUMBER.fullmatch(plain) else _WORDS.get(plain, math.nan)


def is_text(cell: str) -> bool:
    return kind_of(cell) == "text"


def is_value(cell: str) -> bool:
    return not is_text(cell) or is_tick(cell)


def count_distinct(cells: Sequence[str]) -> int:
    return sum(1 for _ in groupby(sorted(cells)))  # a set would take several times the memory


def distinct(cells: Sequence[str]) -> bool:
    return count_distinct(cells) == len(cells)


def mostly_names(cells: Sequence[str]) -> bool:
    """Whether the cells are mostly text, and not data that we cannot read: WAHR and FALSCH, percentages, #DIV/0!"""
    if 2 * sum(map(is_text, cells)) <= len(cells) or count_distinct(cells) < min(3, len(cells)):
        return False
    return not any(abs(value_of(cell)) <= 1 if kind_of(cell) == "number" else _SPOILT.fullmatch(cell) for cell in cells)


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells read 0, 1, 2, … or 1, 2, 3, …, as an index or a default header does."""
    return cells[0] in ("0", "1") and all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def is_tick(cell: str) -> bool:
    return cell in CROSSES or cell in CHECK_MARKS


def is_unreadable_value(cell: str) -> bool:
    """Text that stands where a value should: infinity, a fraction, a failure, or yes or no in another language."""
    return bool(_UNREADABLE.fullmatch(normalised(cell)))


def is_doubtful_name(cell: str) -> bool:
    """Whether the cell may be a value. A letter, a date, a time and a name such as `h2` or `week 3` may not."""
    if not is_text(cell) or is_unreadable_value(cell):
        return not (len(cell) == 1 and cell.isalpha())
    if not any(character.isnumeric() for character in cell) or _DATE_OR_TIME.match(cell):
        return False
    return not cell[0].isalpha() or bool(re.search(r"\d[.,]\d|\(\d+\.?\)", cell))
