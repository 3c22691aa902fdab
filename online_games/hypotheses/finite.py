"""A finite hypothesis class: a table with a row for each hypothesis and a column for each point."""

import base64
import hashlib
import json
import threading
import weakref
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.io.frames import html_table
from online_games.core.io.specs import call_with_options, split_spec
from online_games.core.numeric.arrays import Array, pack
from online_games.hypotheses.families import FAMILIES
from online_games.hypotheses.features import Features, has_natural_features, natural_features
from online_games.hypotheses.names import Names, names_of

INLINE_PREFIX = "table:"
_MOST_SHOWN = 32  # rows and columns, in a notebook


class SolverCache(dict[Any, Any]):
    """What solvers have found out about one table. It lives as long as a class with that table does."""


_caches: weakref.WeakValueDictionary[str, SolverCache] = weakref.WeakValueDictionary()
_caches_lock = threading.Lock()


class FiniteClass:
    """A finite hypothesis class, as `hypothesis_class` returns it. It is immutable, and `len` counts its hypotheses.

    Equal rows are one hypothesis, which keeps the place and the name of the first.

    Attributes:
        table: The labels, as a bool array with a row for each hypothesis and a column for each point.
        n_points: The number of points.
        point_names: A name for each point, or None.
        hypothesis_names: A name for each hypothesis, or None.
    """

    def __init__(
        self,
        table: Array,
        name: str | None = None,
        point_names: Sequence[str] | None = None,
        hypothesis_names: Sequence[str] | None = None,
        family_spec: str | None = None,
        features: Features | None = None,
    ) -> None:
        rows = np.ascontiguousarray(np.packbits(table, axis=1))  # in bytes, since np.unique copies them twice
        _, first = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_index=True)
        first.sort()
        self.table: Array = np.ascontiguousarray(table[first])  # bool [hypotheses, points]
        self.table.flags.writeable = False
        self.n_hypotheses, self.n_points = self.table.shape
        self.name = family_spec or name or f"{self.n_hypotheses}×{self.n_points} table"
        self.point_names = None if point_names is None else tuple(point_names)
        self.hypothesis_names = None if hypothesis_names is None else tuple(hypothesis_names[row] for row in first)
        self.family_spec = family_spec
        self.digest = hashlib.sha256(f"{self.table.shape}".encode() + pack(self.table).tobytes()).hexdigest()
        if features is not None and len(features.values) != self.n_points:
            raise InputError(
                f"the features have {len(features.values):,} rows, and {self.name} has {self.n_points:,} points; "
                "they need a row for each point"
            )
        self._given_features = features
        with _caches_lock:
            self.cache = _caches.setdefault(self.digest, SolverCache())

    @property
    def features(self) -> Array:
        """Read-only float64 [points, p]: the user's features, or else the family's natural ones, or else one-hot."""
        return self._features.values

    @property
    def feature_names(self) -> tuple[str, ...]:
        """A distinct name for each column of `features`."""
        return self._features.names

    @property
    def has_given_features(self) -> bool:
        return self._given_features is not None

    @cached_property
    def _features(self) -> Features:
        return self._given_features or natural_features(self.family_spec, self.n_points, self.point_names)

    def with_features(self, features: Features) -> "FiniteClass":
        """The same hypotheses, on points that have these features."""
        return FiniteClass(self.table, self.name, self.point_names, self.hypothesis_names, self.family_spec, features)

    @cached_property
    def columns(self) -> Array:
        """uint64 [points, words]: for each point, the bitset of the hypotheses that label it 1."""
        return pack(self.table.T)

    @cached_property
    def spec(self) -> str:
        """A string from which `hypothesis_class` rebuilds this class, with no file at hand."""
        features = {"features": self._given_features.to_dict()} if self._given_features else {}
        if self.family_spec:
            return INLINE_PREFIX + json.dumps({"family": self.family_spec} | features) if features else self.family_spec
        return INLINE_PREFIX + json.dumps(
            {
                "name": self.name,
                "shape": self.table.shape,
                "bits": base64.b64encode(np.packbits(self.table).tobytes()).decode(),
                "point_names": self.point_names,
                "hypothesis_names": self.hypothesis_names,
                **features,
            }
        )

    @classmethod
    def from_family_spec(cls, spec: str) -> "FiniteClass":
        name, options = split_spec(spec)
        return cls(call_with_options(name, FAMILIES[name], options), family_spec=f"{name}:{options}")

    @classmethod
    def from_inline_spec(cls, spec: str) -> "FiniteClass":
        try:
            fields = json.loads(spec.removeprefix(INLINE_PREFIX))
            features = Features.from_dict(fields["features"]) if "features" in fields else None
            if features and "family" in fields:
                return cls.from_family_spec(str(fields["family"])).with_features(features)
            rows, points = (limits.whole_number("the table's size", size) for size in fields["shape"])
            limits.check_table_size("the table", rows, points)
            bits = np.unpackbits(np.frombuffer(base64.b64decode(fields["bits"]), np.uint8))[: rows * points]
            table = bits.view(bool).reshape(rows, points)
            return cls(table, fields["name"], fields["point_names"], fields["hypothesis_names"], features=features)
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"this inline table is damaged ({error!r})") from None

    def point_name(self, point: int) -> str:
        """What a reader calls the point, such as `101`. Files and features still go by `point_names`, or by number."""
        return self._names.point(point)

    def hypothesis_name(self, row: int) -> str:
        """What a reader calls the hypothesis in this row of `table`, such as `[3, 7]` or `bit0 ∧ ¬bit2`."""
        row = range(self.n_hypotheses)[row]
        return self.hypothesis_names[row] if self.hypothesis_names else self._names.hypothesis(self.table[row], row)

    @property
    def numbers_points(self) -> bool:
        """Whether a point's name is merely its number."""
        return self._names.numbers_points

    @cached_property
    def _names(self) -> Names:
        return names_of(self.family_spec, self.point_names)

    @property
    def has_features(self) -> bool:
        """Whether the points' features say more than which point each is."""
        return self._given_features is not None or has_natural_features(self.family_spec)

    def __len__(self) -> int:
        return self.n_hypotheses

    def __repr__(self) -> str:
        return f"<{self.name}: {self.n_hypotheses} hypotheses, {self.n_points} points>"

    def _repr_html_(self) -> str:
        rows, points = range(min(len(self), _MOST_SHOWN)), range(min(self.n_points, _MOST_SHOWN))
        is_part = max(self.table.shape) > _MOST_SHOWN
        caption = repr(self)[1:-1] + f"; {len(rows)} hypotheses and {len(points)} points are shown" * is_part
        cells = ([self.hypothesis_name(row), *self.table[row, points].astype(int)] for row in rows)
        return html_table(caption, ["hypothesis", *map(self.point_name, points)], cells)

    def __deepcopy__(self, memo: dict[int, Any]) -> "FiniteClass":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        names = self.name, self.point_names, self.hypothesis_names
        return FiniteClass, (self.table, *names, self.family_spec, self._given_features)
