"""What the entries of an observation mean, carried by its space, so that nobody has to guess it from a width."""

from typing import NamedTuple

from gymnasium import spaces


class Padding(NamedTuple):
    """The size to which every class is padded."""

    points: int
    hypotheses: int
    features: int  # 0 where the observation shows none


class Layout(NamedTuple):
    content: str  # one of "votes", "errors", "gaps", "paths", "line", "halfspaces", "sides", "examples"
    role: str
    observation: str  # the env's `observation` argument
    items: int  # the number of points, of experts or of an example's features; 0 where there is no list of them
    padding: tuple[int, ...] | None = None  # a Padding as a plain tuple, in an env with `classes`

    def __str__(self) -> str:
        noun = "features" if self.content == "examples" else "points or experts"
        items = f" for {self.items} {noun}" if self.items else ""
        padded = "padded " if self.padding else ""
        return f"the {self.role}'s {padded}{self.observation!r} observation of {self.content}{items}"


def with_layout(space: spaces.Box, layout: Layout) -> spaces.Box:
    """Mark the space, which stays a plain Box.

    The mark is a plain dict, so it survives copies and pickles and loads where this package is absent. A wrapper that
    builds a new space drops it.
    """
    vars(space)["layout"] = layout._asdict()
    return space


def layout_of(space: object) -> Layout | None:
    mark = getattr(space, "layout", None)
    return Layout(**mark) if isinstance(mark, dict) else None
