"""What a user says about how to read a table, and how a message tells them to say it."""

import csv
import io
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from online_games.core.errors import InputError

Ignore = Sequence[str | int] | str


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. An option that is None is decided from how the table looks."""

    ignore: Ignore = ()
    header: bool | None = None
    index: bool | None = None
    encoding: str | None = None
    # Where the user can set these: as arguments and flags, in a `replay:` spec, or (the encoding apart) nowhere.
    set_in: Literal["arguments", "spec", "nowhere"] = "arguments"

    def __post_init__(self) -> None:
        for name, line in (("header", "row"), ("index", "column")):
            # To pandas 0 means "the first one", so it must not pass for False.
            if not isinstance(value := getattr(self, name), bool | np.bool_ | None):
                raise InputError(f"`{name}` is true if the first {line} holds names and false if not; got {value!r}")
        if not isinstance(self.encoding, str | None):
            raise InputError(f"`encoding` must be a name such as 'cp1252'; got {self.encoding!r}")

    @property
    def ignored(self) -> list[str]:
        """The names in `ignore`. In a string, commas separate them, and a name that holds one is quoted as in CSV."""
        names: Any = self.ignore
        if isinstance(names, str):
            names = next(csv.reader([" ".join(names.splitlines())], skipinitialspace=True))
        elif not np.iterable(names):
            raise InputError(f"`ignore` must be a list of columns; got {names!r}")
        return [str(name).strip() for name in names]

    def given(self) -> dict[str, Any]:
        values = {"ignore": self.ignored or None, "header": self.header, "index": self.index, "encoding": self.encoding}
        return {name: value for name, value in values.items() if value is not None}

    def in_spec(self) -> str:
        """The options as they follow the path in `replay:PATH,ignore=a,b,header=true`."""
        return "".join(f",{name}={_as_text(value)}" for name, value in self.given().items())

    def advice(self, name: str, value: bool | str | list[str]) -> str:
        """Tells the user how to set the option, in the form that applies to this table."""
        if self.set_in == "spec":
            return f"put {name}={_as_text(value)} after the path, as in replay:PATH,{name}=…"
        if self.set_in == "nowhere" and name != "encoding":
            return "read it into a DataFrame with a column for each feature, and pass that"
        if isinstance(value, bool):
            return f"pass {name}={value} (--{'' if value else 'no-'}{name})"
        return f"pass {name}={value!r} (--{name} {shlex.quote(_as_text(value))})"


def _as_text(value: bool | str | list[str]) -> str:
    if isinstance(value, list):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue()
    return value if isinstance(value, str) else str(value).lower()
