"""The default reading of a reply. Each function gives None for whatever it would have to guess at."""

import re
from collections.abc import Sequence

_ANSWER_LINE = re.compile(r"[\s*_#`]*(?:final\s+)?answer[\s*_`]*:(.*)", re.IGNORECASE)
_NUMBER = re.compile(r"(\d{1,50}(?:\.\d{1,400})?|\.\d{1,400})(e-?\d{1,3})?(?: ?(%)|/([1-9]\d{0,50}))?", re.ASCII)
_DECORATION = " \t\r\n*_`\"'“”‘’$"
_ROUNDING, _MOST_ROUNDING = 0.005, 0.05  # of a weight that has two decimals, and of the sum of all


def final_answer(reply: str) -> str | None:
    """The reply itself, or the rest of a last line that starts with "Answer:", if no other such line differs."""
    lines = [line for line in reply.splitlines() if line.strip()]
    marked = [_ANSWER_LINE.fullmatch(line) for line in lines]
    if not any(marked):
        return reply.strip()
    if marked[-1] is None or len({_bare(found[1]) for found in marked if found}) > 1:
        return None
    return marked[-1][1].strip()


def choice_in(answer: str, names: Sequence[str], noun: str) -> int | None:
    """The place of the one name that the answer is, alone or after the noun, as in "expert 2"."""
    if names.count(answer) == 1:
        return names.index(answer)
    bare = _bare(answer)
    spellings = {bare, _bare(re.sub(rf"^{noun}(:\s*|\s+)", "", bare))}
    places = [place for place, name in enumerate(names) if _bare(name) in spellings]
    return places[0] if len(places) == 1 and bare else None


def probability_in(answer: str) -> float | None:
    """A decimal, a fraction or a percentage."""
    if (found := _NUMBER.fullmatch(_bare(answer))) is None:
        return None
    digits, exponent, percent, denominator = found.groups()
    number = float(digits + (exponent or "")) / (100 if percent else int(denominator or 1))
    return number if number <= 1 else None


def weights_in(answer: str, count: int) -> list[float] | None:
    """`count` probabilities, if they sum to 1 but for rounding."""
    listed = re.sub(r"^\[(.*)\]$|^\((.*)\)$", r"\1\2", _bare(answer), flags=re.DOTALL).replace(" %", "%")
    numbers = [probability_in(part) for part in re.split(r"\s*[,;]\s*|\s+", listed.strip())]
    weights = [number for number in numbers if number is not None]
    if not len(numbers) == len(weights) == count:
        return None
    total = sum(weights)
    is_rounded = abs(total - 1) <= min(_ROUNDING * count, _MOST_ROUNDING) + 1e-12
    return [weight / total for weight in weights] if is_rounded else None


def _bare(text: str) -> str:
    """The text without case, quotes, Markdown's emphasis or a full stop."""
    return text.strip(_DECORATION).removesuffix(".").strip(_DECORATION).casefold()
