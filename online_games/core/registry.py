"""Games and scores by name, so that a stored file can say which it holds."""

import pkgutil
from typing import Any

from online_games.core.errors import InputError


class Registry:
    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._types: dict[str, type] = {}
        self.built_in: dict[str, str] = {}  # each as `module:name`, which is imported when it is first needed

    def add(self, kind: str, cls: type) -> None:
        """A class that is defined again, as in a notebook, replaces the earlier one."""
        if kind in self.built_in:
            raise InputError(f"{cls.__name__} cannot take the name of the built-in {self._noun} {kind!r}")
        self._types[kind] = cls

    def __getitem__(self, kind: str) -> Any:
        if kind in self.built_in:
            return pkgutil.resolve_name(self.built_in[kind])
        if kind not in self._types:
            raise InputError(f"no {self._noun} is called {kind!r}. Import the module that defines it first")
        return self._types[kind]


GAMES, SCORES = Registry("game"), Registry("score")
