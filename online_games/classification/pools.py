"""The classes from which an environment draws a new one for each episode."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

import numpy as np

from online_games.classification.rules import ClassificationGame, FiniteGame
from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Rng
from online_games.core.spaces.layout import Padding
from online_games.core.spaces.observations import observers_of
from online_games.hypotheses import FiniteClass, hypothesis_class
from online_games.hypotheses.features import Features


class ClassPool:
    """Games that differ only in their class, and the size to which all are padded. Immutable.

    Attributes:
        games: One for each class of a list. For a function it holds one sample, on which the opponent is first tried.
        widest: A game on a made-up class of the padded size, which gives the spaces and the horizon.
    """

    def __init__(
        self,
        classes: Any,
        role: str,
        observation: str,
        max_points: int | None = None,
        max_hypotheses: int | None = None,
        max_features: int | None = None,
        **settings: Any,
    ) -> None:
        if "hypotheses" in settings:
            raise InputError("give either `hypotheses`, for one class, or `classes`, for a new one each episode")
        self.function: Callable[[Rng], Any] | None = classes if callable(classes) else None
        if self.function is None:
            known = [_finite(source, f"classes[{number}]") for number, source in enumerate(_listed(classes))]
        elif max_points is None or max_hypotheses is None:
            raise InputError(
                "a function of classes needs max_points and max_hypotheses: the most that a class may have"
            )
        else:
            known = [_finite(self.function(np.random.default_rng(0)), "the class drawn")]
        points = _stated("max_points", max_points) or max(each.n_points for each in known)
        rows = _stated("max_hypotheses", max_hypotheses) or max(map(len, known))
        features = _stated("max_features", max_features)
        observer = observers_of(ClassificationGame(known[0], **settings), role).get(str(observation))
        if observer is None or not observer().shows_features:
            features = 0
        elif features is None:
            features = points if self.function else max(len(each.feature_names) for each in known)
        self.padding = Padding(points, rows, features)
        self.widest = cast(FiniteGame, ClassificationGame(widest_class(self.padding), **settings))
        self.games = [self._game_on(each) for each in known]

    def draw(self, size: int, rng: Rng) -> tuple[list[FiniteGame], Array]:
        """A game for each class object that the function gives in `size` calls, and the number of each call's game."""
        assert self.function is not None
        numbers: dict[FiniteClass, int] = {}
        drawn = [numbers.setdefault(_finite(self.function(rng), "the class drawn"), len(numbers)) for _ in range(size)]
        return [self._game_on(each) for each in numbers], np.array(drawn)

    def settings(self) -> dict[str, Any]:
        """The constructor's arguments: JSON values, but for a function."""
        classes = self.function or [game.hypotheses.spec for game in self.games]
        sizes = {f"max_{name}": size for name, size in self.padding._asdict().items() if size}
        return {key: value for key, value in self.widest.settings().items() if key != "hypotheses"} | {
            "classes": classes,
            **sizes,
        }

    def _game_on(self, hypotheses: FiniteClass) -> FiniteGame:
        sizes = hypotheses.n_points, len(hypotheses), len(hypotheses.feature_names) if self.padding.features else 0
        for name, size, most in zip(Padding._fields, sizes, self.padding, strict=True):
            if size > most:
                raise InputError(
                    f"the class {hypotheses.name} has {size:,} {name}, past max_{name}={most:,}; raise that, or use "
                    "smaller classes"
                )
        return self.widest.replace(hypotheses=hypotheses)

    def __deepcopy__(self, memo: dict[int, object]) -> "ClassPool":
        return self


@functools.lru_cache(maxsize=8)
def widest_class(padding: Padding) -> FiniteClass:
    """A class of this size, whose rows count in binary."""
    points, rows, features = padding
    rows = min(rows, 2 ** min(points, 62))
    limits.check_table_size("max_hypotheses × max_points", rows, points)
    limits.check_table_size("max_points × max_features", points, features)
    table = np.zeros((rows, points), bool)
    for point in range((rows - 1).bit_length()):
        table[:, point] = np.arange(rows) >> point & 1
    name = f"classes of up to {rows} hypotheses and {points} points"
    return FiniteClass(table, name, features=Features(np.zeros((points, features))) if features else None)


def _stated(name: str, size: int | None) -> int | None:
    return None if size is None else limits.whole_number(name, size)


def _listed(classes: Any) -> list[Any]:
    is_one_table = getattr(classes, "ndim", 3) != 3 and getattr(classes, "dtype", None) != np.dtype(object)
    if (
        isinstance(classes, str | bytes | Mapping | set | frozenset)
        or not isinstance(classes, Iterable)
        or is_one_table
    ):
        raise InputError(
            f"`classes` is a list of classes or a function of a NumPy generator; got {type(classes).__name__}. For "
            "one class, use `hypotheses`"
        )
    if not hasattr(classes, "__len__"):
        raise InputError("`classes` cannot be an iterator, which may never end; pass a list, or a function")
    if not (sources := list(classes)):
        raise InputError("`classes` is empty")
    return sources


def _finite(source: Any, name: str) -> FiniteClass:
    try:
        hypotheses = hypothesis_class(source)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not isinstance(hypotheses, FiniteClass):
        raise InputError(f"{name}: `classes` needs finite classes; the nearest is {hypotheses.nearest_finite}")
    return hypotheses
