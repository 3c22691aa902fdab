"""Where fresh models come from: the user's class or function, or else copies of the model that was given."""

import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

from online_games.adapters.models.kinds import NotCopyable
from online_games.adapters.models.snapshots import PASS_A_MAKER, Snapshots
from online_games.core.errors import Refusal
from online_games.core.inspection.entropy import noting_entropy
from online_games.core.inspection.randomness import generator_state, unwatched
from online_games.core.inspection.reachable import held_by, reachable


def is_maker(thing: object) -> bool:
    """Whether this is a class or a function that needs no arguments."""
    if not isinstance(thing, type | types.FunctionType | types.MethodType | functools.partial):
        return False
    try:
        signature = inspect.signature(thing)
        signature.bind()
    except TypeError:
        return False
    except ValueError:  # a compiled class, such as `dict`, may have no signature
        return isinstance(thing, type)
    takes_anything = any(parameter.kind is parameter.VAR_POSITIONAL for parameter in signature.parameters.values())
    return isinstance(thing, type) or not takes_anything


class ModelSource:
    def __init__(self, model: Any, make: Callable[[], Any] | None, functions: tuple[Any, ...]) -> None:
        """`functions` are the user's own that will be called on the models."""
        self.name, self.make = type(model).__name__, None if make is None or make() is model else make
        self.snapshots = Snapshots((self.make, *functions), with_constructors=self.make is not None)
        self.holds_generator = self.make is None and any(generator_state(part) for _, part in held_by(model))
        if self.make is None:
            try:
                self.snapshots.model(first := self.snapshots.of(model, is_given=True))
            except NotCopyable as problem:
                raise Refusal(
                    f"a model is copied by pickling it, and {self.name} holds {problem}. {PASS_A_MAKER}"
                ) from None
            self._first = first
            if any(part is model or getattr(part, "requires_grad", None) is True for part in self.snapshots.held):
                raise Refusal(
                    f"{self.name} or its weights are also reached through a global or a closure, such as an optimizer, "
                    "which would not follow a copy. Keep all that changes inside the model, and use only the model "
                    "that your functions are given"
                )

    def fresh(self) -> Any:
        if self.make is None:
            return self.snapshots.model(self._first)
        with unwatched(), noting_entropy():  # notes the generators that the maker creates without a seed
            return self.make()

    def held_from_outside(self) -> set[int]:
        """The ids of the objects that every copy of a model shares with the others."""
        return {id(item) for _, item in reachable(self.snapshots.held)}
