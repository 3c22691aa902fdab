"""What one cell of a user's table means."""

import math
import re
from collections.abc import Sequence

_WORDS = {"true": 1.0, "yes": 1.0, "t": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "f": 0.0, "n": 0.0}
_MISSING = {"", "na", "n/a", "nan", "null", "none", "<na>", "#n/a", "?", "-"}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_UNREADABLE = re.compile(
    r"[+-]?(inf|infinity|∞|nan|\d+ ?/ ?\d+)|err(or)?(:.*)?|fail(ed)?|timeout|diverged"
    r"|wahr|falsch|vrai|faux|verdadero|falso|ja|nein|oui|non|s[ií]|on|off"
)
_DATE_OR_TIME = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?:\d\d|(19|20)\d\d[-/ ]?[qwm]?\d\d?$"
    r"|\d\d?[-. ]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    re.IGNORECASE,
)
CROSSES = frozenset("xX×")
CHECK_MARKS = frozenset(["✓", "✔", "✔\ufe0f", "☑", "✅"])


def normalised(cell: str) -> str:
    return cell.lower().replace("−", "-").replace(",", ".")


def kind_of(cell: str) -> str:
    """`number`, `word` (for yes or no), `missing` or `text`."""
    plain = normalised(cell)
    if plain in _WORDS:
        return "word"
    if plain in _MISSING:
        return "missing"
    return "number" if _NUMBER.fullmatch(plain) else "text"


def value_of(cell: str) -> float:
    """The cell's number, or NaN if it has none."""
    plain = normalised(cell)
    return float(plain) if _NUMBER.fullmatch(plain) else _WORDS.get(plain, math.nan)


def is_spoilt_number(cell: str) -> bool:
    """A percentage, or a spreadsheet's error value."""
    return (cell.endswith("%") and kind_of(cell[:-1].strip()) == "number") or (cell[:1] == "#" and cell[-1] in "!?")


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells read 0, 1, 2, … or 1, 2, 3, …, as an index or a default header does."""
    return cells[0] in ("0", "1") and all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def is_tick(cell: str) -> bool:
    return cell in CROSSES or cell in CHECK_MARKS


def is_unreadable_value(cell: str) -> bool:
    """Text that stands where a value should: infinity, a fraction, a failure, or yes or no in another language."""
    return is_spoilt_number(cell) or bool(_UNREADABLE.fullmatch(normalised(cell)))


def may_be_number(cell: str) -> bool:
    """Whether the cell has a number in it and is neither a date, a time, nor a name such as `h2` or `week 3`."""
    if not any(character.isnumeric() for character in cell) or _DATE_OR_TIME.match(cell):
        return False
    return not cell[0].isalpha() or bool(re.search(r"\d[.,]\d|\(\d+\.?\)", cell))
