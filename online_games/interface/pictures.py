"""Colours and helpers for plots. Importing this module imports Matplotlib."""

from online_games.display.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    NotebookFigure,
    figure_of,
    panels,
    picture_format,
    save_figure,
    short,
)
