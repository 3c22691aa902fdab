"""Tables as LaTeX and as Markdown, in which every name stays text, and a figure's notes stand below."""

import re
import textwrap
from collections.abc import Callable, Sequence

from online_agents.grading.cells import Cell
from online_agents.grading.latex import latex_text
from online_games.interface.files import printable

_EM_PER_LETTER, _EM_BETWEEN_COLUMNS, _NARROWEST_NOTES, _WIDEST_NOTES = 0.42, 1.2, 14, 30
_HEADING_LETTERS = 11  # on one line, so that a table with gaps still fits the page of an `article`
Rows = Sequence[Sequence[object]]


def latex_table(title: str, header: Sequence[object], rows: Rows) -> str:
    """One `tabular`, which needs no package. The title stands in comments, for the author's own caption."""
    body, notes = _marked(rows, latex_text, r"\textsuperscript{%s}")
    headings = [textwrap.wrap(printable(each), _HEADING_LETTERS, break_long_words=False) or [""] for each in header]
    head = [_stacked(list(map(latex_text, heading))) for heading in headings]
    # Without a package, LaTeX cannot wrap a note to its table's width, so that width is estimated, on the low side.
    columns = ([*heading, *map(_figure, cells)] for heading, *cells in zip(headings, *rows, strict=True))
    width = _EM_PER_LETTER * sum(max(map(len, column)) for column in columns) + _EM_BETWEEN_COLUMNS * (len(header) - 1)
    width = min(max(_NARROWEST_NOTES, width), _WIDEST_NOTES)
    lines = [f"% {printable(part)}" for part in title.strip().split("\n")]
    lines += [rf"\begin{{tabular}}{{{'l' * len(header)}}}", r"\hline", " & ".join(head) + r" \\", r"\hline"]
    lines += [*(" & ".join(row) + r" \\" for row in body), r"\hline"]
    span = rf"\multicolumn{{{len(header)}}}{{p{{{width:.0f}em}}}}"
    lines += [rf"{span}{{\footnotesize\raggedright {note}}} \\" for note in notes]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _stacked(lines: Sequence[str]) -> str:
    return lines[0] if len(lines) == 1 else r"\shortstack[l]{" + r"\\".join(rf"\strut {line}" for line in lines) + "}"


def markdown_table(title: str, header: Sequence[object], rows: Rows) -> str:
    cells, notes = _marked([header, *rows], _markdown_text, "<sup>%s</sup>")
    head, *body = (f"| {' | '.join(row)} |" for row in cells)
    table = "\n".join([head, "|" + "---|" * len(header), *body])
    return "\n\n".join([*map(_markdown_text, title.strip().split("\n")), table, *notes]) + "\n"


def _marked(rows: Rows, escape: Callable[[object], str], superscript: str) -> tuple[list[list[str]], list[str]]:
    """The escaped cells with the marks of their notes, and each distinct note once. After z comes aa, then bb."""
    notes = dict.fromkeys(note for row in rows for cell in row if isinstance(cell, Cell) for note in cell.notes)
    marks = {note: chr(ord("a") + number % 26) * (1 + number // 26) for number, note in enumerate(notes)}

    def marked(cell: object) -> str:
        own = [mark for note, mark in marks.items() if isinstance(cell, Cell) and note in cell.notes]
        return escape(_figure(cell)) + (superscript % ",".join(own) if own else "")

    below = [f"{superscript % mark} {escape(note)}" for note, mark in marks.items()]
    return [list(map(marked, row)) for row in rows], below


def _figure(cell: object) -> str:
    return cell.figure if isinstance(cell, Cell) else str(cell)


def _markdown_text(cell: object) -> str:
    """Python-Markdown takes a backslash before fewer characters than GitHub does, and both read entities."""
    text = re.sub(r"[&<>$~@]|(?<=:)/|(?<=www)\.", lambda found: f"&#{ord(found[0])};", printable(cell))
    text = re.sub(r"[\\`*_{|\[\]]|^[#+-](?!\d)", r"\\\g<0>", text)
    # A bracket of numbers is no link, and MathJax would read it as a formula if it were escaped.
    return re.sub(r"\\\[([-\d.]+, (?:[-\d.]+|inf))\\\](?![(:])", r"[\1]", text)
