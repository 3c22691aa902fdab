"""Two ways to bring a mutable model back to an earlier state: from a pickle, or by telling a fresh one its history."""

import functools
import hashlib
import inspect
import os
import pickle
import types
from collections.abc import Callable, Hashable
from typing import Any

from online_games.adapters.models.contents import lost
from online_games.adapters.models.snapshots import PASS_A_MAKER, LossyCopy, Snapshots
from online_games.core.budget.work import BYTES_PER_UNIT, charge
from online_games.core.errors import Refusal
from online_games.core.inspection.randomness import unwatched

Event = tuple[Any, ...]  # (instance,) for a prediction, and (instance, outcome) for an update
_SNAPSHOT_COST, _SNAPSHOT_BYTES_PER_UNIT = 8, 16
_MOST_LIVE_MODELS = 256
_MAKING_COST = 100


def is_maker(thing: object) -> bool:
    """Whether this is a class or a function that needs no arguments."""
    if not isinstance(thing, type | types.FunctionType | types.MethodType | functools.partial):
        return False
    try:
        signature = inspect.signature(thing)
        signature.bind()
    except (TypeError, ValueError):
        return False
    takes_anything = any(parameter.kind is parameter.VAR_POSITIONAL for parameter in signature.parameters.values())
    return isinstance(thing, type) or not takes_anything


def copying_cost(snapshot: bytes) -> float:
    """Of writing it, and again of reading it."""
    return _SNAPSHOT_COST + len(snapshot) / _SNAPSHOT_BYTES_PER_UNIT


class ModelSource:
    """Gives fresh models: from the user's class or function, or else as copies of the model that was given."""

    def __init__(self, model: Any, make: Callable[[], Any] | None = None) -> None:
        self.snapshots, self.name = Snapshots(), type(model).__name__
        self.make = None if make is None or make() is model else make
        if self.make is None:
            self._first = self.snapshots.of(model)
            if part := lost(model, self.fresh()):
                raise Refusal(f"a pickle of {self.name} does not keep `{part}`. {PASS_A_MAKER}")

    def fresh(self) -> Any:
        if self.make is None:
            return self.snapshots.model(self._first)
        with unwatched():
            return self.make()


class Copies:
    """A state is a pickle, so that equal states merge. With a `key`, so do those that have equal keys."""

    def __init__(
        self, source: ModelSource, key: Callable[[Any], Any] | None, is_checked: bool, without_generators: bool
    ) -> None:
        self._without_generators = without_generators
        self._source, self._snapshots, self._key, self._is_checked = source, source.snapshots, key, is_checked
        self._states: dict[Hashable, bytes] = {}  # the one object that stands for each state
        self._unchanged: dict[bytes, Any] = {}  # the latest copy, if its call left it in the state that it came from

    def first(self) -> bytes:
        """Read back once, so that it has the form in which later states are written."""
        return self.keep(self._snapshots.model(self._snapshots.of(self._source.fresh())), b"", ())

    def take(self, state: bytes, tell: Callable[[Any, Event], Any]) -> Any:
        if (model := self._unchanged.pop(state, None)) is not None:
            return model
        charge(copying_cost(state))
        return self._snapshots.model(state)

    def keep(self, model: Any, before: bytes, event: Event) -> bytes:
        snapshot = self._snapshots.of(model, self._without_generators)
        if (
            self._is_checked
            and self._snapshots.has_met_hooks
            and (part := lost(model, self._snapshots.model(snapshot), True, not self._without_generators))
        ):
            raise LossyCopy(part)
        state = self._states.setdefault(snapshot if self._key is None else _hashable(self._key(model)), snapshot)
        kept = len(snapshot) / BYTES_PER_UNIT if state is snapshot else 0
        charge(copying_cost(snapshot) + kept)
        if self._is_checked and snapshot == before:
            self._unchanged = {before: model}
        return state


def _hashable(key: Any) -> Hashable:
    try:
        hash(key)
    except TypeError:
        return pickle.dumps(key)
    return key


class History(bytes):
    """All that a model has been asked and taught. Its bytes are a digest, by which a search compares it."""

    before: "History | None" = None
    event: Event = ()

    def then(self, event: Event) -> "History":
        after = History(hashlib.blake2b(self + repr(event).encode(), digest_size=16).digest())
        after.before, after.event = self, event
        return after

    def events(self) -> tuple["History", list[Event]]:
        """Its start, and the events since then."""
        history, events = self, []
        while history.before is not None:
            events.append(history.event)
            history = history.before
        return history, events[::-1]

    def __reduce__(self) -> tuple[Any, ...]:
        start, events = self.events()
        return _history, (bytes(start), events)


def _history(start: bytes, events: list[Event]) -> History:
    return functools.reduce(History.then, events, History(start))


_only_model: dict[bytes, Any] = {}  # of those that spoil every earlier model of their kind when they are made


class Replays:
    """A state is a history. The latest models are kept as they are, so a game that never branches makes just one."""

    def __init__(self, source: ModelSource, one_at_a_time: bool, skips_questions: bool = False) -> None:
        self._skips_questions = skips_questions
        self._source, self._room = source, 1 if one_at_a_time else _MOST_LIVE_MODELS
        self._live = _only_model if one_at_a_time else {}

    def make_room(self, n_games: int) -> None:
        self._room = 1 if self._live is _only_model else max(self._room, n_games)

    def first(self) -> bytes:
        return History(os.urandom(16))  # a name that no other game's model has

    def take(self, state: bytes, tell: Callable[[Any, Event], Any]) -> Any:
        assert isinstance(state, History)
        if (model := self._live.pop(state, None)) is not None:
            return model
        if len(self._live) >= self._room:
            self._live.pop(next(iter(self._live)), None)
        charge(_MAKING_COST)
        model = self._source.fresh()
        for event in state.events()[1]:
            if len(event) > 1 or not self._skips_questions:
                tell(model, event)
        return model

    def keep(self, model: Any, before: bytes, event: Event) -> bytes:
        assert isinstance(before, History)
        self._live[after := before.then(event)] = model
        return after
