"""Tables as LaTeX and as Markdown, in which every cell stays text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from online_games.interface.files import printable

_LATEX = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # at the start of a row, they would be read as options of \\
    **{char: f"{char}{{}}" for char in "!?"},  # they form ligatures with a backquote
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "±": r"$\pm$",
    "≈": r"$\approx$",
    "−": "$-$",
    "√": r"$\surd$",
    "∞": r"$\infty$",
}
_GREEK = zip(
    "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ",
    [
        "alpha",
        "beta",
        "gamma",
        "delta",
        "epsilon",
        "zeta",
        "eta",
        "theta",
        "iota",
        "kappa",
        "lambda",
        "mu",
        "nu",
        "xi",
        "pi",
        "rho",
        "sigma",
        "tau",
        "upsilon",
        "phi",
        "chi",
        "psi",
        "omega",
        "Gamma",
        "Delta",
        "Theta",
        "Lambda",
        "Xi",
        "Pi",
        "Sigma",
        "Upsilon",
        "Phi",
        "Psi",
        "Omega",
    ],
    strict=True,
)
_LATEX |= {letter: f"$\\{name}$" for letter, name in _GREEK}  # pdfLaTeX has none of them outside formulas


def latex_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """One `tabular`, which needs no package. The title stands in comments, for the author's own caption."""

    def line(cells: Sequence[object]) -> str:
        return " & ".join(map(_latex_text, cells)) + r" \\"

    lines = [f"% {printable(part)}" for part in title.strip().split("\n")]
    lines += [rf"\begin{{tabular}}{{{'l' * len(header)}}}", r"\hline", line(header), r"\hline", *map(line, rows)]
    return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])


def markdown_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return f"| {' | '.join(map(_markdown_text, cells))} |"

    paragraphs = [f"{_markdown_text(part)}\n" for part in title.strip().split("\n")]
    return "\n".join([*paragraphs, line(header), "|" + "---|" * len(header), *map(line, rows), ""])


def _latex_text(cell: object) -> str:
    text = "".join(_LATEX.get(char, char) for char in unicodedata.normalize("NFC", printable(cell)))
    text = re.sub(r"-(?=-)", "-{}", text)  # two hyphens would become a dash
    return re.sub(r"(?:^|(?<=[ }]))(?<!-\{\})-(?=\d)", "$-$", text)


def _markdown_text(cell: object) -> str:
    """Python-Markdown takes a backslash before fewer characters than GitHub does, and both read entities."""
    text = re.sub(r"[&<>$~@]|(?<=:)/|(?<=www)\.", lambda found: f"&#{ord(found[0])};", printable(cell))
    return re.sub(r"[\\`*_{|\[\]]|^[#+-](?!\d)", r"\\\g<0>", text)
