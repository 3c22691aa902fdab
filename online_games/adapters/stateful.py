"""Learners from mutable models. The model is copied when it is given, and a game's memory is its state, as bytes."""

import contextlib
import copy
import inspect
import itertools
import pickle
import weakref
from abc import abstractmethod
from collections.abc import Callable, Hashable
from typing import Any

import cloudpickle
import numpy as np
from typing_extensions import Self

from online_games.adapters.snapshots import Snapshots
from online_games.core.arrays import Array, objects
from online_games.core.errors import InputError
from online_games.core.game import Game, Instances, Rng, Round, State
from online_games.core.players import Cost, Learner, Memory
from online_games.core.work import charge
from online_games.search.guards import SecretRandomness

_ANSWER_BYTES = 2**26  # kept outside a search, where no budget bounds them; a full store is emptied
_ENTRY_BYTES = 250
_SNAPSHOT_BYTES_PER_UNIT = 8
_FIRST_REPEATS = 8  # calls of each kind that are made twice, to catch a random model; later, each 2ⁿth is
_POINTS_COMPARED = 8


class _Answers:
    """What a model has done in one game's states. Threads may share one: at worst, two ask the same question."""

    def __init__(self) -> None:
        self.predictions: dict[tuple[bytes, Hashable], tuple[Any, bytes]] = {}
        self.updates: dict[tuple[bytes, Hashable, Hashable], bytes] = {}
        self.states: dict[Hashable, bytes] = {}  # the one object that stands for each state
        self.calls = {"predict": itertools.count(), "update": itertools.count()}


class ModelLearner(Learner[Game, Memory, Instances], built_in=True):
    """Asks the model once in each distinct state. It sees only the examples or the losses, in the order played."""

    ignores_round, reads_position = True, False
    predict_cost = update_cost = 40.0  # for a call, apart from the size of the state

    def __init__(self, model: Any, key: Callable[[Any], Any] | None = None) -> None:
        self._label, self._key = type(model).__name__, key
        self.users_code = (type(model),)
        self._snapshots = Snapshots()
        # Read back once, so that it has the form in which later states are written.
        self._first = self._snapshots.of(self._snapshots.model(self._snapshots.of(model)))
        self._is_searched = self._uses_key = self._is_random = False
        self._bytes_kept = 0
        self._answers: weakref.WeakKeyDictionary[Game, _Answers] = weakref.WeakKeyDictionary()

    @property
    def name(self) -> str:
        return self.spec or self._label

    @abstractmethod
    def _predict(self, game: Game, model: Any, instance: Any) -> Any: ...

    @abstractmethod
    def _update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any: ...

    def _predictions(self, game: Game, model: Any, instance: Any) -> dict[Any, Any]:
        """By point: the prediction that was asked for, and any others that come at no further cost."""
        return {instance: np.array(self._predict(game, model, instance)).tolist()}

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return (objects([self._first]).repeat(size),)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        """The memory that it returns is the state after predicting, in case that changes the model."""
        known = self._known(game)
        answers = [
            known.predictions.get(question) or self._asked(game, known, *question)
            for question in zip(memory[0].tolist(), _listed(instances, len(memory[0])), strict=True)
        ]
        predictions, states = zip(*answers, strict=True)
        return game.legal_predictions(predictions, len(answers)), (objects(states),)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        known, size = self._known(game), len(memory[0])
        lessons = zip(memory[0].tolist(), _listed(played.instances, size), _listed(played.outcomes, size), strict=True)
        return (objects(known.updates.get(lesson) or self._taught(game, known, *lesson) for lesson in lessons),)

    def search_cost(self, game: Game) -> Cost:
        """Of looking up answers. Each call to the model is charged as it is made."""
        return Cost(30, 2)

    def for_search(self) -> Self:
        if self._is_searched:
            return self
        fresh = copy.copy(self)
        fresh._is_searched, fresh._is_random = True, False
        return fresh

    def taken_at_its_word(self) -> Self | None:
        if self._key is None:
            return None
        trusting = copy.copy(self)
        trusting._uses_key = True
        return trusting

    def _known(self, game: Game) -> _Answers:
        if self._bytes_kept > _ANSWER_BYTES and not self._is_searched:
            self._answers, self._bytes_kept = weakref.WeakKeyDictionary(), 0
        known = self._answers.get(game)
        if known is None:
            known = self._answers[game] = _Answers()
        return known

    def _asked(self, game: Game, known: _Answers, state: bytes, instance: Any) -> tuple[Any, bytes]:
        model = self._copy(state, self.predict_cost)
        predictions = self._predictions(game, model, instance)
        if _is_repeated(next(known.calls["predict"])) and not self._is_random:
            again = self._predictions(game, self._copy(state, self.predict_cost), instance)
            self._expect_same(list(predictions.values()), list(again.values()))
        after = self._state(known, model)
        if not self._is_random:
            known.predictions.update({(state, asked): (said, after) for asked, said in predictions.items()})
            self._bytes_kept += len(predictions) * (_ENTRY_BYTES + 40 * np.size(predictions[instance]))
        return predictions[instance], after

    def _taught(self, game: Game, known: _Answers, state: bytes, instance: Any, outcome: Any) -> bytes:
        def taught() -> Any:
            model = self._copy(state, self.update_cost)
            returned = self._update(game, model, instance, outcome)
            if returned is not model and isinstance(returned, type(model)):
                self._expect_change_in_place(state, model, returned)
            return model

        after = self._state(known, taught())
        if _is_repeated(next(known.calls["update"])) and not self._is_random and not self._uses_key:
            again = self._snapshots.of(taught())
            if again != after:  # which a time or an address in the model would explain
                others = list(dict.fromkeys(asked for _, asked in list(known.predictions)))[:_POINTS_COMPARED]
                for asked in (instance, *others):
                    models = self._copy(after, self.predict_cost), self._copy(again, self.predict_cost)
                    self._expect_same(*(self._predict(game, model, asked) for model in models))
        if not self._is_random:
            known.updates[state, instance, outcome] = after
            self._bytes_kept += 40 * np.size(outcome)
        return after

    def _expect_change_in_place(self, state: bytes, model: Any, returned: Any) -> None:
        """A model that is only returned would be dropped, and we would grade a learner that never learns."""
        before = self._snapshots.of(self._copy(state, 0))
        if self._snapshots.of(model) == before != self._snapshots.of(returned):
            raise InputError(
                f"`update` returned a new {self._label} and left the model as it was. Change the model in place, as "
                "`w += x` does to an array, and return nothing; keep a number or a tuple inside a list"
            )

    def _copy(self, state: bytes, cost: float) -> Any:
        charge(cost + len(state) / _SNAPSHOT_BYTES_PER_UNIT)
        return self._snapshots.model(state)

    def _state(self, known: _Answers, model: Any) -> bytes:
        snapshot = self._snapshots.of(model)
        key = _hashable(self._key(model)) if self._uses_key and self._key else snapshot
        state = known.states.setdefault(key, snapshot)
        self._bytes_kept += _ENTRY_BYTES + len(snapshot) * (state is snapshot)
        if state is snapshot:
            charge(len(snapshot) / 32)
        return state

    def _expect_same(self, first: Any, second: Any) -> None:
        """A random model cannot be searched. In play, it is asked afresh every time."""
        if np.array_equal(first, second) or not np.array_equal(first, first):  # NaN is refused as a prediction
            return
        if self._is_searched:
            raise SecretRandomness(self)
        self._is_random = True
        self._answers = weakref.WeakKeyDictionary()

    def __copy__(self) -> Self:
        """The same model, with nothing known about it."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _answers=weakref.WeakKeyDictionary())
        return other

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps({name: value for name, value in vars(self).items() if name != "_answers"})

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state), _answers=weakref.WeakKeyDictionary())


def _is_repeated(calls: int) -> bool:
    return calls < _FIRST_REPEATS or calls.bit_count() == 1


def _listed(array: Array | None, size: int) -> list[Any]:
    """Each game's row, as something hashable."""
    if array is None:
        return [None] * size
    return array.tolist() if array.ndim == 1 else list(map(tuple, array.tolist()))


def _hashable(key: Any) -> Hashable:
    try:
        hash(key)
    except TypeError:
        return pickle.dumps(key)
    return key


class _FunctionsLearner(ModelLearner, built_in=True):
    def __init__(
        self, model: Any, predict: Callable[..., Any], update: Callable[..., Any], key: Callable[[Any], Any] | None
    ) -> None:
        super().__init__(model, key and _unbound("key", key, model))
        self._predict_with, self._update_with = _unbound("predict", predict, model), _unbound("update", update, model)

    def why_unfit(self, game: Game) -> str | None:
        shown = ("model", "x") if game.asks_points else ("model",)
        calls = ("predict", self._predict_with, shown), ("update", self._update_with, (*shown, "y"))
        for name, function, arguments in calls:
            if not _takes(function, len(arguments)):
                return f"its `{name}` cannot be called as {name}({', '.join(arguments)})"
        return None

    def _predict(self, game: Game, model: Any, instance: Any) -> Any:
        prediction = self._predict_with(model, *self._shown(game, instance))
        # Many models predict for a batch, and so give a batch of one.
        return np.ravel(prediction)[0] if game.asks_points and np.size(prediction) == 1 else prediction

    def _update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        outcome = np.array(outcome) if isinstance(outcome, tuple) else outcome
        return self._update_with(model, *self._shown(game, instance), outcome)

    def _shown(self, game: Game, instance: Any) -> tuple[Array, ...]:
        return () if instance is None else (game.features(instance),)


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        with contextlib.suppress(ValueError):  # a compiled function may have no signature
            inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    return True


def _unbound(name: str, function: Callable[..., Any], model: Any) -> Callable[..., Any]:
    """A method of the model is called on each copy, and never on the model itself."""
    if not callable(function):
        raise InputError(f"{name} must be a function whose first argument is the model; got {function!r}")
    return getattr(function, "__func__", function) if getattr(function, "__self__", None) is model else function


def stateful_learner(
    model: Any, predict: Callable[..., Any], update: Callable[..., Any], key: Callable[[Any], Any] | None = None
) -> Learner:
    """A learner from any mutable model that can be pickled. The functions are given copies, never the model itself.

    In classification, `x` is the point's features as a float array, and `y` is 0 or 1. In the experts game there is no
    `x`, and `y` is the array of the experts' losses.

    Args:
        model: The state before the first round. All that changes as it learns must be inside it.
        predict: `predict(model, x)`, or `predict(model)`, returns a label, a probability, an expert or weights.
        update: `update(model, x, y)`, or `update(model, y)`, changes the model in place after every round.
        key: `key(model)` is equal for states that behave alike, as when they differ only in a counter. A search falls
            back on it when there are too many states. That claim cannot be checked, so the result is a lower bound.
    """
    return _FunctionsLearner(model, predict, update, key)
