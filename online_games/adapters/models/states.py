"""The states of a mutable model, and how one is brought back: from a snapshot, or by teaching a model its history."""

import contextlib
import hashlib
import os
import pickle
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any

from online_games.adapters.models.kinds import NotCopyable
from online_games.adapters.models.source import ModelSource
from online_games.adapters.models.trial import Findings
from online_games.core.budget import BYTES_PER_UNIT, charge

Event = tuple[Any, ...]  # (instance,) for a prediction, and (instance, outcome) for an update
Tell = Callable[[Any, Event], Any]  # (model, event) → its prediction, if that is what the event asks for
_SNAPSHOT_COST, _SNAPSHOT_BYTES_PER_UNIT = 8, 16
_MOST_LIVE_MODELS = 512
_MAKING_COST = 100


def copying_cost(snapshot: bytes) -> float:
    """The cost of writing the snapshot, which is also that of reading it."""
    return _SNAPSHOT_COST + len(snapshot) / _SNAPSHOT_BYTES_PER_UNIT


class History(bytes):
    """A state as all that a model was asked and taught since a snapshot or its making. Its bytes are a digest."""

    before: bytes | None = None  # None for a fresh model
    event: Event = ()
    prediction: Any = None
    snapshot: bytes | None = None  # a checkpoint, so that a branch need not go back to the start

    def __reduce__(self) -> tuple[Any, ...]:
        state, steps = self, []
        while isinstance(state, History) and state.before is not None:
            steps.append((state.event, state.prediction))
            state = state.before  # type: ignore[assignment]
        return _history, (bytes(state), isinstance(state, History), steps[::-1])


def _after(state: bytes, event: Event, prediction: Any) -> History:
    after = History(hashlib.blake2b(state + repr(event).encode(), digest_size=16).digest())
    after.before, after.event, after.prediction = state, event, prediction
    return after


def _history(start: bytes, is_fresh: bool, steps: list[tuple[Event, Any]]) -> bytes:
    state = History(start) if is_fresh else start
    for step in steps:
        state = _after(state, *step)
    return state


# Some makers reset a variable that all their models share. Then only the newest model works, and this state holds it.
_only_holder: deque[History] = deque(maxlen=1)


class LiveStates:
    """Each state is a History, and may hold a live model in that state. A game that never branches makes one model."""

    def __init__(self, source: ModelSource, found: Findings, may_copy: bool, slot: str = "model") -> None:
        """With `may_copy`, a snapshot is taken where a game branches. A History holds its model under `slot`."""
        self._source, self._may_copy, self._slot = source, may_copy, slot
        self._skips_questions = found.learns_unasked
        self._holders = _only_holder if found.shares_state else None

    def limit_models(self) -> None:
        """Bounds the number of live models, for a search, which keeps all its states."""
        self._holders = deque(maxlen=_MOST_LIVE_MODELS) if self._holders is None else self._holders

    def first(self, is_random: bool) -> bytes:
        """A model that is drawn at random gets a checkpoint, so that all the branches of its game have one model."""
        state = History(os.urandom(16))
        if is_random and self._may_copy:
            self.put_back(model := self._source.fresh(), state)
            self._checkpoint(model, state)
        return state

    def take(self, state: bytes, tell: Tell, on_difference: Callable[[], None] | None = None) -> Any:
        """A model in that state, which is the caller's until it is kept or put back."""
        start, missed, model = state, [], None
        while isinstance(start, History) and (model := vars(start).pop(self._slot, None)) is None:
            if start.before is None or start.snapshot is not None:
                break
            missed.append(start)
            start = start.before
        is_branch = model is None and bool(missed)
        model = self._revived(start) if model is None else model
        for step in reversed(missed):
            if len(step.event) > 1 or not self._skips_questions:
                prediction = tell(model, step.event)
                if on_difference is not None and prediction != step.prediction:
                    on_difference()
        if is_branch and self._may_copy:
            self._checkpoint(model, missed[0])
        return model

    def keep(self, model: Any, before: bytes, event: Event, prediction: Any) -> bytes:
        """The state that the model is in after that event."""
        self.put_back(model, after := _after(before, event, prediction))
        return after

    def put_back(self, model: Any, state: History) -> None:
        if (holders := self._holders) is not None:
            if len(holders) == holders.maxlen:
                vars(holders[0]).pop(self._slot, None)
            holders.append(state)
        vars(state)[self._slot] = model

    def _revived(self, state: bytes) -> Any:
        if self._holders is _only_holder and _only_holder:
            vars(_only_holder[0]).pop(self._slot, None)
        if (snapshot := state.snapshot if isinstance(state, History) else state) is None:
            charge(_MAKING_COST)
            return self._source.fresh()
        charge(copying_cost(snapshot))
        return self._source.snapshots.model(snapshot)

    def _checkpoint(self, model: Any, state: History) -> None:
        with contextlib.suppress(NotCopyable):
            state.snapshot = self._source.snapshots.of(model)


class MergedStates(LiveStates):
    """A state is a snapshot, so that equal states merge. With a `key`, so do those that have equal keys.

    While a model holds something that cannot be copied, its state is its history since the last snapshot.
    """

    def __init__(self, source: ModelSource, found: Findings, key: Callable[[Any], Any] | None) -> None:
        super().__init__(source, found, may_copy=False)
        self._key, self._snapshots = key, source.snapshots
        self._states: dict[Hashable, bytes] = {}  # the one object that stands for each state
        self._unchanged: dict[bytes, Any] = {}  # the latest copy, if its call left it in the state that it came from

    def first(self, is_random: bool) -> bytes:
        """The first state, unpickled and pickled again so that it has the form in which later states are written."""
        try:
            return self._merged(self._snapshots.model(self._snapshots.of(self._source.fresh())), b"")
        except NotCopyable:
            return super().first(is_random)

    def take(self, state: bytes, tell: Tell, on_difference: Callable[[], None] | None = None) -> Any:
        model = self._unchanged.pop(state, None)
        return super().take(state, tell) if model is None else model

    def keep(self, model: Any, before: bytes, event: Event, prediction: Any) -> bytes:
        try:
            return self._merged(model, before)
        except NotCopyable:
            return super().keep(model, before, event, prediction)

    def _merged(self, model: Any, before: bytes) -> bytes:
        snapshot = self._snapshots.of(model)
        state = self._states.setdefault(snapshot if self._key is None else _hashable(self._key(model)), snapshot)
        charge(copying_cost(snapshot) + (len(snapshot) / BYTES_PER_UNIT if state is snapshot else 0))
        if snapshot == before:
            self._unchanged = {before: model}
        return state


def _hashable(key: Any) -> Hashable:
    try:
        hash(key)
    except TypeError:
        return pickle.dumps(key)
    return key
