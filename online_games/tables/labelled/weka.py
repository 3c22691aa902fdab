"""Labelled data from a file in Weka's format, ARFF, also as MOA and KEEL write it."""

import re
from pathlib import Path

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import objects
from online_games.tables.cells import value_of
from online_games.tables.files import text_of_file
from online_games.tables.labelled.table import Table, check_size
from online_games.tables.options import ReadOptions

_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""")
_QUOTED_OR_SEPARATOR = re.compile(rf"{_QUOTED.pattern}| *[\t;|] *| +")
_QUOTED_OR_COMMENT = re.compile(rf"{_QUOTED.pattern}|(?<!\S)%.*")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED.pattern}|[^\s{{]+)\s*(?P<type>.*)", re.IGNORECASE)
_ROLE = re.compile(r"@(input|output)s?\s+(.*)", re.IGNORECASE)
_MEKA_LABELS = re.compile(r"(?i:@relation)\s.*[\s:]-C (-?\d{1,9})\b")  # so many of the first attributes, or of the last
_WEIGHT = re.compile(r"(?<=\S)\s*,?\s*\{\s*([\d.eE+-]+)\s*\}$")


def read_arff(path: Path, options: ReadOptions) -> Table:
    import arff

    lines = text_of_file(path, options).split("\n")
    lines = [(_QUOTED_OR_COMMENT.sub(r"\1", line) if "%" in line else line).strip() for line in lines]
    start = next((number for number, line in enumerate(lines, 1) if line.lower().startswith("@data")), len(lines))
    names = [_unquoted(match[1]) for match in map(_ATTRIBUTE.match, lines[:start]) if match]
    label, unused = _roles(path, lines[:start], names)
    numbers = [number for number, line in enumerate(lines[start:], start + 1) if line]
    check_size(str(path), len(numbers), len(names))
    head = list(map(_plain_declaration, lines[:start], range(start)))
    body = [_plain_row(path, number, lines[number - 1], len(names)) for number in numbers]
    rows = []
    try:
        document = arff.load(head + body, return_type=arff.DENSE_GEN)
        try:
            for row in document["data"]:
                rows.append(row)
        except arff.ArffException as error:
            error.line = numbers[len(rows)]
            raise
    except (arff.ArffException, ValueError, IndexError) as error:
        raise InputError(f"{path} is not a readable ARFF file: {_arff_reason(error)}") from None
    cells = [objects(column) for column in zip(*rows, strict=True)]
    return Table(
        str(path),
        names,
        cells,
        numbers,
        options,
        label=label,
        unused=unused,
        typed_columns=range(len(names)),
        is_arff=True,
    )


def _roles(path: Path, head: list[str], names: list[str]) -> tuple[int | None, list[int]]:
    """The label, if KEEL's `@outputs` or MEKA's `-C` names it, and the attributes that `@inputs` leaves out."""
    roles: dict[str, list[str]] = {"input": [], "output": []}
    for match in filter(None, map(_ROLE.match, head)):
        roles[match[1].lower()] += [_unquoted(name.strip()) for name in match[2].split(",")]
    inputs, outputs = roles.values()
    for match in filter(None, map(_MEKA_LABELS.match, head)):
        outputs += names[: int(match[1])] if int(match[1]) >= 0 else names[int(match[1]) :]
    if len(outputs) > 1:
        raise InputError(f"{path} has several labels for each row, as KEEL and MEKA allow, and labelled data has one")
    for name in set(inputs + outputs) - set(names):
        raise InputError(f"{path}: its @inputs or @outputs line names {name!r}, which is no attribute")
    unused = [column for column, name in enumerate(names) if inputs and name not in inputs + outputs]
    return names.index(outputs[0]) if outputs else None, unused


def _unquoted(name: str) -> str:
    return re.sub(r"\\([\\'\"%])", r"\1", name[1:-1]) if _QUOTED.fullmatch(name) else name


def _plain_declaration(line: str, number: int) -> str:
    """Simplifies a declaration for liac-arff, which has no escapes in names and no dates, and rounds integers down."""
    if match := _ATTRIBUTE.match(line):
        kind = re.sub(r"(?i)^date\b.*", "string", match["type"])
        return f"@attribute a{number} " + re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
    return "@relation data" if line.lower().startswith("@relation") else line


def _plain_row(path: Path, number: int, row: str, width: int) -> str:
    """The row with plain commas. MOA ends it with one, and Weka or a spreadsheet may use other separators."""
    if row.endswith("}") and (weight := _WEIGHT.search(row)):
        if value_of(weight[1]) != 1:
            raise InputError(f"{path}: row {number} has the weight {weight[1]}, and rows have none here; delete it")
        row = row[: weight.start()]
    row = row.replace("<null>", "?")  # KEEL's mark
    if row.startswith("{"):
        return re.sub(r",\s*\}$", "}", row)
    if not (commas := _QUOTED.sub("", row).count(",")):
        return _QUOTED_OR_SEPARATOR.sub(lambda match: match[1] or ",", row)
    return row.removesuffix(",") if commas == width else row


def _arff_reason(error: Exception) -> str:
    try:
        return str(error)[:200]
    except (TypeError, ValueError):  # liac-arff fails to format a message that quotes a per cent sign
        return f"line {getattr(error, 'line', '?')} does not fit the attributes"
