"""What all pictures share: colours, plain text, and saving."""

import contextlib
import io
import textwrap
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from online_games.core.errors import InputError
from online_games.core.io.storage import PathLike, write_whole
from online_games.core.io.text import printable

BLUE, ORANGE, RED, GREEN, GREY = "#2b6cb0", "#f0b45a", "#c53030", "#2f855a", "#718096"
PICTURE_FORMATS = ("png", "svg", "pdf")
_PLAIN_TEXT: Any = {"text.parse_math": False, "text.usetex": False}  # users' names are never formulas
_SETTINGS: Any = {
    **_PLAIN_TEXT,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "online-games",
    "pdf.fonttype": 42,  # TrueType, since many publishers refuse Type 3 fonts
}


_painting = threading.RLock()  # Matplotlib's settings are global


@contextlib.contextmanager
def styled() -> Iterator[None]:
    with _painting, matplotlib.rc_context(_SETTINGS):
        yield


@contextlib.contextmanager
def panels(ax: Any, names: Sequence[str], new: Callable[[], Sequence[Axes]]) -> Iterator[list[Axes]]:
    """An axes for each named panel: the user's own, in the user's style, or else `new` ones in ours."""
    if ax is None:
        with styled():
            yield list(new())
        return
    given = list(np.ravel(ax))
    if not all(isinstance(each, Axes) for each in given):
        raise InputError(f"`ax` is a Matplotlib axes, or a list or an array of them; got {ax!r}")
    if len(given) != len(names) or len(set(given)) < len(given):
        raise InputError(
            f"`ax` needs an axes for each panel, {len(names)} in all ({printable('; '.join(names))}); "
            f"got {len(set(given))}"
        )
    with _painting, matplotlib.rc_context(_PLAIN_TEXT):
        yield given
        for axes in given:  # these texts were made with the axes, under the user's settings
            named = [each for each in (axes.xaxis, axes.yaxis) if isinstance(each.get_major_locator(), FixedLocator)]
            ticks = [label for each in named for label in each.get_ticklabels()]
            for text in (axes.title, axes.xaxis.label, axes.yaxis.label, *ticks):
                text.set(parse_math=False, usetex=False)
            _wrap_title(axes)


def _wrap_title(axes: Axes) -> None:
    """Wraps the title to fit a user's axes, taking a letter to be half as wide as the font's size."""
    points = axes.bbox.width * 72 / figure_of(axes).dpi
    width = max(20, int(points / (0.5 * float(axes.title.get_fontsize()))))
    axes.title.set_text("\n".join(textwrap.fill(line, width) for line in axes.get_title().split("\n")))


def figure_of(axes: Axes) -> Figure:
    """The whole figure, also for an axes in a subfigure."""
    figure: Any = axes.figure
    while not isinstance(figure, Figure):
        figure = figure.figure
    return figure


class NotebookFigure(Figure):
    """A figure that shows in a notebook without pyplot, whose list of open figures is global."""

    def _repr_png_(self) -> bytes:
        return _rendered(self, "png")


def short(name: object, most: int = 22) -> str:
    text = printable(name)
    return text if len(text) <= most else text[: most - 1] + "…"


def picture_format(path: PathLike) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in PICTURE_FORMATS:
        raise InputError(f"{path}: a picture's name must end in .png, .svg or .pdf")
    return kind


def save_figure(figure: Figure, path: PathLike) -> None:
    write_whole(path, _rendered(figure, picture_format(path)))


def _rendered(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    with styled():
        figure.savefig(content, format=kind, dpi=100)
    return content.getvalue()
