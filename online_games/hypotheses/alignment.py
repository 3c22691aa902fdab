"""Puts the rows of a user's features in the order of the class's points."""

import warnings
from collections.abc import Sequence

from online_games.core.errors import InputError
from online_games.tables.cells import counts_up


def rows_of_points(source: str, rows: Sequence[str], points: Sequence[str]) -> list[int]:
    """The row of each point: by name, or by position where the names of one side are only a numbering."""
    if list(rows) == list(points):
        return list(range(len(rows)))
    merely_numbered = counts_up(rows) or counts_up(points)
    if merely_numbered and set(rows) != set(points) and (len(rows) == len(points) or not set(points) <= set(rows)):
        return list(range(len(rows)))
    advice = "Use the same names in both, or give features without row names, in the order of the points"
    if len(set(rows)) < len(rows) or len(set(points)) < len(points):
        raise InputError(f"{source}: its rows cannot be matched with the points, because a name is repeated. {advice}")
    row_of = {name: row for row, name in enumerate(rows)}
    for point in points:
        if point not in row_of:
            raise InputError(f"{source} has no row for the point {point!r}. {advice}")
    if unused := sorted(set(rows) - set(points), key=row_of.__getitem__):
        warnings.warn(f"{source}: rows that name no point are left out, such as {unused[0]!r}", stacklevel=2)
    elif merely_numbered:
        warnings.warn(f"{source}: its rows are matched with the points by their numbers, not by order", stacklevel=2)
    return [row_of[point] for point in points]
