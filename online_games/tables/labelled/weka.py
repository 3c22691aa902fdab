"""Labelled data from a file in Weka's format, ARFF."""

import re
from pathlib import Path

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import objects
from online_games.tables.files import text_of_file
from online_games.tables.labelled.table import Table, check_size
from online_games.tables.options import ReadOptions

_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+("[^"]*"|'[^']*'|[^\s{]+)[ \t]*(.*)""", re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""")
_QUOTED_OR_SEPARATOR = re.compile(rf"{_QUOTED.pattern}| *[\t;|] *| +")


def read_arff(path: Path, options: ReadOptions) -> Table:
    import arff

    text = _ATTRIBUTE.sub(_plain_attribute, text_of_file(path, options))
    text = re.sub(r"(?im)^[ \t]*@relation\b.*", "@relation data", text, count=1)
    lines = [line.strip() for line in text.split("\n")]
    start = next((number for number, line in enumerate(lines, 1) if line.lower().startswith("@data")), len(lines))
    lines[start:] = map(_with_commas, lines[start:])
    try:
        document = arff.load(lines, return_type=arff.DENSE_GEN)
        attributes = document["attributes"]
        numbers = [n for n, line in enumerate(lines[start:], start + 1) if line and not line.startswith("%")]
        check_size(str(path), len(numbers), len(attributes))
        rows = []
        try:
            for row in document["data"]:
                rows.append(row)
        except arff.ArffException as error:
            error.line = numbers[len(rows)]
            raise
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError) as error:
        raise InputError(f"{path} is not a readable ARFF file: {_arff_reason(error)}") from None
    cells = [objects(column) for column in zip(*rows, strict=True)]
    names = [name for name, _ in attributes]
    return Table(str(path), names, cells, numbers, options, typed_columns=range(len(names)), from_file=True)


def _with_commas(row: str) -> str:
    """Weka also parts the cells of a dense row by tabs or spaces, and a spreadsheet may have put semicolons or bars."""
    if row.startswith(("%", "{")) or "," in _QUOTED.sub("", row):
        return row
    return _QUOTED_OR_SEPARATOR.sub(lambda match: match[1] or ",", row)


def _arff_reason(error: Exception) -> str:
    try:
        return str(error)[:200]
    except (TypeError, ValueError):  # liac-arff fails to format a message that quotes a per cent sign
        return f"line {getattr(error, 'line', '?')} does not fit the attributes"


def _plain_attribute(match: re.Match[str]) -> str:
    """liac-arff takes no tab after the keyword, has no dates, and rounds integers down, which Weka does not."""
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", re.sub(r"(?i)^date\b.*", "string", match[2]))
    return f"@attribute {match[1]} {kind}"
