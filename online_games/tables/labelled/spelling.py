"""How a value of labelled data is written in a CSV cell, so that it reads back the same and never runs as a formula."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

from online_games.tables.cells import MISSING, kind_of

DITTO_MARKS = frozenset([*'"“”„″〃', '-"-', "ditto", "do.", "-do-"])
BOOLS = {"true": True, "false": False}
# A percentage, an amount of money, or a number whose thousands are marked.
DRESSED_NUMBER = re.compile(
    r"[-+−]?([$€£] ?-?\d[\d.,]*|\d[\d.,]* ?[%$€£]"
    r"|[1-9]\d{0,2}([, '\xa0\u202f]\d{3})+([.,]\d+)?|[1-9]\d{0,2}(\.\d{3})+,\d+)"
)
WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d\s'.,]{1,5})")
_FORMULA = re.compile(r"[=@\s]|[-+].|# ", re.DOTALL)  # what a spreadsheet would run, or a reader take for a comment


def spelled(value: Any) -> str:
    """The cell for a value. An apostrophe marks text that would be read as something else, as in a spreadsheet."""
    if isinstance(value, str):
        return f"'{value}" if _needs_apostrophe(value) else value
    return "" if value is None or value != value else repr(value).removesuffix(".0")


def spelled_name(name: str) -> str:
    return name if kind_of(name) == "number" or not name else spelled(name)


def defused(cell: str) -> str:
    """A cell as the user wrote it, unless it would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and kind_of(cell) != "number" else cell


def text_of(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_apostrophe(cell) else cell


def look_alikes(texts: Iterable[str]) -> list[list[str]]:
    """The groups of texts that differ only in letter case, Unicode form, opening apostrophes or closing NULs."""
    groups = defaultdict(list)
    for text in dict.fromkeys(texts):
        groups[normalize("NFC", text).casefold().lstrip("'").rstrip("\0")].append(text)
    return [group for group in groups.values() if len(group) > 1]


def spelled_column(values: Sequence[Any]) -> list[str]:
    """Texts that look alike get an apostrophe each, which keeps them apart."""
    twins = {text for group in look_alikes(value for value in values if isinstance(value, str)) for text in group}
    return [f"'{value}" if value in twins else spelled(value) for value in values]


def _needs_apostrophe(text: str) -> bool:
    bare = text.lstrip("'")
    is_value = bare.lower() in MISSING or bare.lower() in BOOLS or kind_of(bare) == "number"
    is_value |= bool(WITH_UNIT.fullmatch(bare)) or bare.lower() in DITTO_MARKS
    return is_value or bool(_FORMULA.match(bare) or DRESSED_NUMBER.fullmatch(bare))
