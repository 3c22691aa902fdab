"""Text for people: users' names made safe to show, tables, and progress bars, which never reach a log."""

import io
import sys
import unicodedata
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def printable(text: object) -> str:
    """Users' names with their control characters spelled out, so that they cannot drive a terminal or break an SVG."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp") else char
        for char in str(text)
    )


def table_text(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """A table that is never wrapped or cut, since that would break numbers. Cells are text, not markup."""
    from rich.console import Console  # not at the top, since every env imports this module
    from rich.table import Table
    from rich.text import Text

    table, text = Table(box=None, show_header=False, pad_edge=False), io.StringIO()
    for row in (header, *rows):
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(file=text, width=sys.maxsize, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def progress_bar(*arguments: Any, wanted: bool = True, **options: Any) -> tqdm:
    """A tqdm bar with these arguments, which is disabled unless it is `wanted` and someone can see it."""
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(*arguments, disable=not (wanted and is_watched), leave=False, **options)
