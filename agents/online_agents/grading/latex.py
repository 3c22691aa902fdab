"""A name as LaTeX that pdfLaTeX sets without a package. Scripts other than Latin and Greek stay as they are.

pylatexenc spells plain letters and the symbols of formulas, but lacks most accented letters, which are built here.
"""

import re
import unicodedata

from pylatexenc.latexencode import UnicodeToLatexEncoder

from online_games.interface.files import printable

_ENCODER = UnicodeToLatexEncoder(replacement_latex_protection="braces-after-macro", unknown_char_warning=False)
_IN_T1 = r"{\fontencoding{T1}\selectfont %s}"  # for what the default font encoding lacks
_ABOVE = r"$%s{\mbox{%%s}}$"  # only a formula's accents can be stacked, or stand on a Greek letter
_BELOW = r"\oalign{%%s\crcr\hidewidth\vbox to.2ex{\kern-.3ex\hbox{%s{}}\vss}\hidewidth}"
_VARIANTS_IN_TEX = "ϑϕϖϱϵℓℏ"  # any other variant of a letter is set as that letter
_OWN_SPELLINGS = {
    **{char: f"{{{char}}}" for char in "[]*"},  # at the start of a row, they would be read as options of \\
    **{char: f"{char}{{}}" for char in "!?"},  # they form ligatures with a backquote
    **{char: _IN_T1 % _ENCODER.unicode_to_latex(char) for char in "ÐðÞþĐđŊŋ«»‹›‚„"},
    **dict.fromkeys("ʹʼʾ", "'"),
    "√": r"$\surd$",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}
_ACCENTS = {
    "GRAVE ACCENT": _ABOVE % r"\grave",
    "ACUTE ACCENT": _ABOVE % r"\acute",
    "CIRCUMFLEX ACCENT": _ABOVE % r"\hat",
    "TILDE": _ABOVE % r"\tilde",
    "MACRON": _ABOVE % r"\bar",
    "BREVE": _ABOVE % r"\breve",
    "DOT ABOVE": _ABOVE % r"\dot",
    "DIAERESIS": _ABOVE % r"\ddot",
    "RING ABOVE": _ABOVE % r"\mathring",
    "CARON": _ABOVE % r"\check",
    "DOUBLE ACUTE ACCENT": _ABOVE % r"\mathaccent`\}",
    "HOOK ABOVE": _ABOVE % r"\mathaccent`\'",
    "COMMA ABOVE": _ABOVE % r"\mathaccent`\'",
    "REVERSED COMMA ABOVE": _ABOVE % r"\mathaccent`\`",
    "GREEK PERISPOMENI": _ABOVE % r"\tilde",
    "GREEK YPOGEGRAMMENI": r"%s$_\iota$",
    "HORN": r"%s\kern-.15em\lower.3ex\hbox{'}\kern-.1em{}",
    "DOT BELOW": r"\d{%s}",
    "COMMA BELOW": r"\textcommabelow{%s}",
    "CEDILLA": r"\c{%s}",
    "OGONEK": _IN_T1 % r"\k{%s}",
    "MACRON BELOW": r"\b{%s}",
    "RING BELOW": _BELOW % r"\r",
    "CIRCUMFLEX ACCENT BELOW": _BELOW % r"\^",
    "TILDE BELOW": _BELOW % r"\~",
    "BREVE BELOW": _BELOW % r"\u",
    "DIAERESIS BELOW": _BELOW % r"\"",
}


def latex_text(name: object) -> str:
    text = "".join(map(_without_variant, printable(name)))
    text = re.sub(r".[\u0300-\u036f]*", lambda found: _with_accents(found[0]), text)
    text = re.sub(r"-(?=-)", "-{}", text)  # two hyphens would become a dash
    return re.sub(r"(?:^|(?<=[ }]))(?<!-\{\})-(?=\d)", "$-$", text)


def _without_variant(char: str) -> str:
    is_letter = unicodedata.category(char) in ("Lu", "Ll", "Lt") and char not in _VARIANTS_IN_TEX
    return unicodedata.normalize("NFKC", char) if is_letter else char


def _with_accents(written: str) -> str:
    """One character, and the combining marks that follow it."""
    whole = unicodedata.normalize("NFC", written)
    base, *marks = list(unicodedata.normalize("NFD", written))
    accents = [unicodedata.name(mark, "").removeprefix("COMBINING ") for mark in marks]
    is_letter = unicodedata.name(base, "").startswith(("LATIN", "GREEK"))
    if not is_letter and (len(whole) == 1 or unicodedata.category(base) in ("Lu", "Ll", "Lo")):
        return "".join(map(_symbol, whole))
    if len(whole) == len(marks) == 1 and whole <= "ž" and accents != ["OGONEK"]:
        return whole  # LaTeX itself reads the accented letters of European languages
    if base in "ij" and any(unicodedata.combining(mark) == 230 for mark in marks):  # an accent above replaces the dot
        text = rf"\{base}{{}}"
    else:
        text = _letter(base) if is_letter else _symbol(base)
    for mark, accent in zip(marks, accents, strict=True):
        text = _ACCENTS[accent] % text if accent in _ACCENTS else text + _by_name(mark)
    return text


def _letter(char: str) -> str:
    is_in_tex = char <= "ž" or "Α" <= char <= "ω" or char in _VARIANTS_IN_TEX
    return _spelled(char) if is_in_tex else _by_name(char)


def _symbol(char: str) -> str:
    if unicodedata.decomposition(char).startswith("<super>"):
        return rf"\textsuperscript{{{latex_text(unicodedata.normalize('NFKC', char))}}}"
    text = _spelled(char)  # outside ASCII and formulas, pylatexenc's commands need packages
    return text if char in _OWN_SPELLINGS or char.isascii() or text.startswith("$") else char


def _spelled(char: str) -> str:
    return _OWN_SPELLINGS.get(char) or re.sub(r"^\\ensuremath\{(.*)\}$", r"$\1$", _ENCODER.unicode_to_latex(char))


def _by_name(char: str) -> str:
    """A character that pdfLaTeX has no glyph for: pdfLaTeX prints its name, and XeLaTeX and LuaLaTeX print it."""
    name = re.sub("^.*(LETTER|COMBINING) ", "", unicodedata.name(char)).lower()
    return rf"\ifdefined\Uchar\symbol{{{ord(char)}}}\else{{[}}{name}{{]}}\fi{{}}"
