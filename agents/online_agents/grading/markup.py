"""Tables as LaTeX and as Markdown, in which every cell stays text."""

import re
from collections.abc import Iterable, Sequence

from online_agents.grading.latex import latex_text
from online_games.interface.files import printable


def latex_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """One `tabular`, which needs no package. The title stands in comments, for the author's own caption."""

    def line(cells: Sequence[object]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    lines = [f"% {printable(part)}" for part in title.strip().split("\n")]
    lines += [rf"\begin{{tabular}}{{{'l' * len(header)}}}", r"\hline", line(header), r"\hline", *map(line, rows)]
    return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])


def markdown_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return f"| {' | '.join(map(_markdown_text, cells))} |"

    paragraphs = [f"{_markdown_text(part)}\n" for part in title.strip().split("\n")]
    return "\n".join([*paragraphs, line(header), "|" + "---|" * len(header), *map(line, rows), ""])


def _markdown_text(cell: object) -> str:
    """Python-Markdown takes a backslash before fewer characters than GitHub does, and both read entities."""
    text = re.sub(r"[&<>$~@]|(?<=:)/|(?<=www)\.", lambda found: f"&#{ord(found[0])};", printable(cell))
    return re.sub(r"[\\`*_{|\[\]]|^[#+-](?!\d)", r"\\\g<0>", text)
