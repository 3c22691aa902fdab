"""What all pictures share: colours, plain text, and saving."""

import contextlib
import io
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from online_games.core.errors import InputError
from online_games.core.io.storage import PathLike, write_whole
from online_games.core.io.text import printable

BLUE, ORANGE, RED, GREEN, GREY = "#2b6cb0", "#f0b45a", "#c53030", "#2f855a", "#718096"
_SETTINGS: Any = {
    "text.parse_math": False,  # users' names are never formulas
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "online-games",
}


_painting = threading.RLock()  # Matplotlib's settings are global


@contextlib.contextmanager
def styled() -> Iterator[None]:
    with _painting, matplotlib.rc_context(_SETTINGS):
        yield


class NotebookFigure(Figure):
    """Shows in a notebook without pyplot, whose list of open figures is global."""

    def _repr_png_(self) -> bytes:
        return _rendered(self, "png")


def short(name: object, most: int = 22) -> str:
    text = printable(name)
    return text if len(text) <= most else text[: most - 1] + "…"


def picture_format(path: PathLike) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", "svg"):
        raise InputError(f"{path}: a picture's name must end in .png or .svg")
    return kind


def save_figure(figure: Figure, path: PathLike) -> None:
    write_whole(path, _rendered(figure, picture_format(path)))


def _rendered(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    with styled():
        figure.savefig(content, format=kind, dpi=100)
    return content.getvalue()
