"""Results as tables: pandas DataFrames, and HTML for notebooks."""

import html
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from online_games.core.errors import require_extra
from online_games.core.io.text import printable

if TYPE_CHECKING:
    import pandas


def data_frame(table: Any, columns: Sequence[str] | None = None) -> "pandas.DataFrame":
    """A DataFrame from columns by name, from rows by name, or from an array and the names of its `columns`."""
    require_extra("pandas", "pandas")
    import pandas

    return pandas.DataFrame(table, columns=columns)


def html_table(caption: str, header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """A table whose cells stay text: they are escaped, and the CSS classes keep a notebook from reading formulas."""

    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(printable(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    caption = html.escape(caption.strip()).replace("\n", "<br/>")
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption>'
        f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    )
