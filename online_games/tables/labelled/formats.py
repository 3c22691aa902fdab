"""Which format a file of labelled data has."""

import re
from collections.abc import Callable
from pathlib import Path

from online_games.core.errors import InputError
from online_games.tables.files import has_suffix, opening_of
from online_games.tables.labelled.libsvm import is_libsvm, read_libsvm
from online_games.tables.labelled.table import Table
from online_games.tables.labelled.weka import read_arff
from online_games.tables.options import ReadOptions

# How other formats open, each of which would pass for a table of text.
_OTHER_FORMATS = {
    "JSON": r'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*[-\d"].*\])',
    "XML or HTML": r"(?i)\s*<(\?xml|!doctype|html|table)\b",
    "Markdown": r"(.*\n){1,5}[| :]*-{3,}[- :]*\|[-| :]*\r?\n",
    "Matrix Market": r"%%MatrixMarket",
    "Orange": r".*\n((continuous|discrete|string|time|[cdst])\t)+\w+\r?\n(?=[\t\w]*\bclass\b)",
    "fastText": r"__label__",
    "LIBFFM": r"\S+( \d+:\d+:\S+){2,}\s",
    "LIBSVM with named features": r"([-+\d.]+( [^\s:,;|]+:[-+\d.eE]+)+ *\r?\n){2}",
}
# A label unless the row is for testing, perhaps a weight and a tag, and then namespaces.
_VOWPAL_WABBIT_ROW = re.compile(r"([-+]?\d[\d.:,]*( [\d.:]+)* )?('\S* ?|(?<= )[\w-]+)?(\|[^|\s]* +[^|\s][^|]*)+")


def reader_for(path: Path) -> Callable[[Path, ReadOptions], Table] | None:
    """The reader of the file's format, which its content shows, or None for a delimited table."""
    opening = opening_of(path)
    if has_suffix(path, ".arff") or re.search(r"(?im)^\s*@relation\s", opening):
        return read_arff
    return read_libsvm if is_libsvm(path, opening) else None


def refuse_other_formats(path: Path) -> None:
    opening = opening_of(path)
    found = [name for name, pattern in _OTHER_FORMATS.items() if re.match(pattern, opening)]
    if has_suffix(path, ".vw") or _is_vowpal_wabbit(opening):
        found = ["Vowpal Wabbit"]
    if found:
        raise InputError(
            f"{path} is in the format of {found[0]}, which is not read. Save it as CSV with a header, or read it "
            "yourself and pass a DataFrame, or pairs of a dict and a label"
        )


def _is_vowpal_wabbit(opening: str) -> bool:
    """A table whose bars have spaces around them starts with a header, or has cells of one word."""
    rows = [row for row in opening.splitlines()[:50] if row.strip()]
    if not rows or not all(map(_VOWPAL_WABBIT_ROW.fullmatch, rows[:-1] or rows)):  # the last may be cut short
        return False
    return any(all(len(part.split()) > 1 or ":" in part for part in row.split("|")[1:]) for row in rows)
