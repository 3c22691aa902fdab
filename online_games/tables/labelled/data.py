"""Labelled data, once it is read."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import numpy as np

from online_games.core.errors import InputError
from online_games.core.io.storage import PathLike, write_whole
from online_games.core.numeric.arrays import Array
from online_games.tables.labelled.columns import Column, stored_column
from online_games.tables.labelled.spelling import spelled, spelled_name
from online_games.tables.labelled.table import Container, check_size
from online_games.tables.labelled.values import is_null

_MOST_LISTED = 12
RowFeatures = Sequence[Sequence[int]] | None  # the features that each of a stream's dicts holds, in its own order


class LabelledData:
    """Rows of features, each with a class, as `labelled_data` returns them. It is immutable, and `len` counts its rows.

    Attributes:
        name: The file's name, or the kind of source.
        feature_names: A distinct name for each feature.
        feature_keys: What your dicts or your frame call each feature, or else its name.
        label_name: The name of the label column.
        classes: The labels as you wrote them, sorted.
        labels: For each row, the position of its label in `classes`, as a read-only int64 array.
        text_columns: The features that hold text.
        missing_columns: The features that lack a value in some row.
    """

    name: str
    feature_names: tuple[str, ...]
    feature_keys: tuple[Hashable, ...]
    label_name: str
    classes: tuple[Any, ...]
    labels: Array
    text_columns: tuple[str, ...]
    missing_columns: tuple[str, ...]
    container: Container
    _columns: tuple[Column, ...]
    _features: tuple[Column, ...]
    _has_header: bool
    _row_features: RowFeatures

    def __init__(
        self,
        name: str,
        columns: Sequence[Column],
        has_header: bool = True,
        container: Container = "array",
        row_features: RowFeatures = None,
    ) -> None:
        (label,) = (column for column in columns if column.role == "label")
        features = tuple(column for column in columns if column.role == "feature")
        classes = sorted(set(label.values), key=lambda v: (v.casefold(), v) if isinstance(v, str) else v)
        positions = {value: position for position, value in enumerate(classes)}
        labels = np.fromiter(map(positions.__getitem__, label.values), np.int64)
        labels.flags.writeable = False
        vars(self).update(
            name=name,
            feature_names=tuple(column.name for column in features),
            feature_keys=tuple(column.name if column.key is None else column.key for column in features),
            label_name=label.name,
            classes=tuple(classes),
            labels=labels,
            text_columns=tuple(column.name for column in features if column.is_text),
            missing_columns=tuple(
                c.name for c in features if (None in c.values.tolist() if c.is_text else np.isnan(c.values).any())
            ),
            container=container,
            _columns=tuple(columns),
            _features=features,
            _has_header=has_header,
            _row_features=row_features,
        )

    @cached_property
    def rows(self) -> list[dict[Any, Any]]:
        """Each row's features: a stream's own dict, or else one without missing values. Give a model a copy."""
        keys, rows = self.feature_keys, zip(*(column.given() for column in self._features), strict=True)
        if self._row_features is None:
            return [{key: value for key, value in zip(keys, row, strict=True) if value is not None} for row in rows]
        return [{keys[n]: row[n] for n in held} for row, held in zip(rows, self._row_features, strict=True)]

    def plain_row(self, row: int) -> dict[str, float | str]:
        """A row's features by name, as floats and text, less those that it lacks."""
        held = (column for column in self._features if column.absent is None or not column.absent[row])
        return {column.name: value for column in held if not is_null(value := column.values.item(row))}

    @property
    def has_empty_cells(self) -> bool:
        """Whether `rows` leaves out values that a table lacks. A stream's dicts are as they were."""
        return bool(self.missing_columns) and self._row_features is None

    @property
    def is_sparse(self) -> bool:
        """Whether the data came from a LIBSVM file, whose rows leave out features that are zero."""
        return self._features[0].absent is not None

    @property
    def feature_columns(self) -> list[Array]:
        """Each feature's values: float64 with NaN where one is missing, or else text with None."""
        return [column.values for column in self._features]

    @property
    def own_columns(self) -> list[Array]:
        """`feature_columns`, in the types that the user's objects have."""
        return [column.own_values for column in self._features]

    @cached_property
    def dtype(self) -> np.dtype:
        """The type that NumPy gives the user's features together, or float64 if that is no type of numbers."""
        kinds = {(np.array(own.tolist()) if own.dtype == object else own).dtype for own in self.own_columns}
        return np.result_type(*kinds) if all(kind.kind in "biuf" for kind in kinds) else np.dtype(float)

    def matrix(self) -> Array:
        """A new float64 array [rows, features], with NaN where a value is missing. No feature may hold text."""
        for column in self._features:
            if column.is_text:
                example = next(value for value in column.values if value is not None)
                raise InputError(
                    f"{self.name}: column {column.name!r} holds text, such as {example[:40]!r}, where numbers are "
                    f"needed. Encode it as numbers, or add {list(self.text_columns)} to `ignore` (--ignore)"
                )
        return np.column_stack(self.feature_columns)

    def with_zeros_in(self, names: Collection[str]) -> "LabelledData":
        zeros, places = np.zeros(len(self)), [self.feature_names.index(name) for name in names]
        columns = [
            Column(c.name, c.role, zeros, key=c.key) if c.name in names and c.role == "feature" else c
            for c in self._columns
        ]
        row_features = self._row_features and [[*held, *places] for held in self._row_features]
        return LabelledData(self.name, columns, self._has_header, self.container, row_features)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the features' names and values and of the labels, whatever file or object held them."""
        digest = hashlib.sha256(json.dumps([self.feature_names, list(map(spelled, self.classes))]).encode())
        digest.update(self.labels.astype("<i8").tobytes())
        for column in self._features:
            if column.is_text:
                digest.update(json.dumps(column.plain()).encode())
            else:  # NaN has many bit patterns, and infinity is never a value
                digest.update(np.nan_to_num(column.values + 0.0, nan=np.inf).astype("<f8").tobytes())
            if column.absent is not None and column.absent.any():  # a River model tells such a feature from a zero
                digest.update(column.absent.tobytes())
        return digest.hexdigest()

    def save_rows(self, path: PathLike, order: Iterable[int], *, overwrite: bool = False) -> None:
        """Write the rows with these numbers, from 0, as a CSV file: every column, with its cells as you wrote them.

        Text that a spreadsheet would run as a formula gets an apostrophe before it, which `labelled_data` takes off.
        Sparse data is written in LIBSVM's format.
        """
        rows = np.asarray(list(order))
        if rows.ndim != 1 or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= len(self):
            raise InputError(f"`order` must list row numbers from 0 to {len(self) - 1:,}")
        if Path(path).exists() and not overwrite:
            raise InputError(f"{path} exists already; choose another name, or pass overwrite=True")
        write_whole(path, (self._as_libsvm(rows) if self.is_sparse else self._as_csv(rows)).encode())

    def _as_libsvm(self, rows: Array) -> str:
        labels = next(column for column in self._columns if column.role == "label").cells(rows)
        pairs = ([f"{index}:{spelled(value)}" for index, value in self.rows[row].items()] for row in rows)
        return "".join(" ".join([label, *cells]) + "\n" for label, cells in zip(labels, pairs, strict=True))

    def _as_csv(self, rows: Array) -> str:
        columns = [column.cells(rows) for column in self._columns]
        holds_separator = any(re.search(r"[\t;|]", "".join(cells)) for cells in columns)  # a reader could split there
        writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL if holds_separator else csv.QUOTE_MINIMAL)
        if self._has_header:
            writer.writerow(spelled_name(column.name) for column in self._columns)
        writer.writerows(zip(*columns, strict=True))
        return text.getvalue()

    def to_dict(self) -> dict[str, Any]:
        """The features and the labels as JSON values, for `from_dict`. Ignored columns may be private, and stay out."""
        fields: dict[str, Any] = {"name": self.name, "header": self._has_header}
        if self.is_sparse:
            fields["sparse"] = True
        elif self.container != "array":
            fields["container"] = self.container
        if self._row_features is not None:
            fields["row_features"] = list(map(list, self._row_features))
        return fields | {"columns": [column.to_dict() for column in self._columns if column.role != "unused"]}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "LabelledData":
        try:
            rows = len(fields["columns"][0]["values"])
            check_size("the stored data", rows, len(fields["columns"]))
            columns = [stored_column(column, rows, "sparse" in fields) for column in fields["columns"]]
            container = fields.get("container", "csr_matrix" if "sparse" in fields else "array")
            data = cls(str(fields["name"]), columns, bool(fields["header"]), container, fields.get("row_features"))
            if container not in get_args(Container) or ("row_features" in fields and len(data.rows) != rows):
                raise ValueError("its rows do not fit its columns")
            if len(data.classes) < 2 or not 0 < len(data.feature_names) == len(set(data.feature_names)):
                raise ValueError("it needs two classes, and features with distinct names")
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, ArithmeticError) as error:
            raise InputError(f"this stored labelled data is damaged ({error!r})") from None
        return data

    def __len__(self) -> int:
        return len(self.labels)

    def __str__(self) -> str:
        counts = np.bincount(self.labels)
        classes = _listed([f"{label!r} ({count:,})" for label, count in zip(self.classes, counts, strict=True)])
        features = f"{len(self.feature_names):,} feature{'s' * (len(self.feature_names) > 1)}"
        place = next(place for place, column in enumerate(self._columns) if column.role == "label")
        label = repr(self.label_name) if self._has_header else f"{place} (counting from 0; no header)"
        lines = [
            f"{self.name}: {len(self):,} rows, {features}",
            f"label: column {label}, with {len(self.classes):,} classes: {classes}",
        ]
        unused = [column.name for column in self._columns if column.role == "unused"]
        notes = {"text": self.text_columns, "missing values": self.missing_columns, "left out": unused}
        return "\n".join(lines + [f"{note}: {_listed([*map(repr, names)])}" for note, names in notes.items() if names])

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self)} rows, {len(self.feature_names)} features, {len(self.classes)} classes>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LabelledData) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("labelled data is immutable")

    def __deepcopy__(self, memo: dict[int, Any]) -> "LabelledData":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return LabelledData, (self.name, self._columns, self._has_header, self.container, self._row_features)


def _listed(items: Sequence[str]) -> str:
    more = f", and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more
