"""How actions become moves. Every action in a space is playable, and a legal move is its own action."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import singledispatch
from typing import Any, Generic

import numpy as np
from gymnasium import spaces

from online_games.core.errors import InputError
from online_games.core.game import Asked, G, Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean
from online_games.core.numeric.projections import all_finite, onto_simplex
from online_games.core.players import Learner
from online_games.core.rounds import Rng, Round, State

_INT64 = np.dtype(np.int64)
_INTEGERS = (int, np.int64)
ActionSpace = spaces.Box | spaces.Discrete | spaces.MultiDiscrete


def action_box(size: int) -> spaces.Box:
    return spaces.Box(-1, 1, (size,), np.float32)


def _numbers(actions: Any, shape: tuple[int, ...]) -> Array:
    try:
        array = np.asarray(actions)
    except ValueError:
        raise InputError(f"an action must have shape {shape[1:]}; got a ragged one") from None
    if array.shape != shape:
        raise InputError(f"expected {shape[0]} action(s) of shape {shape[1:]}; got an array of shape {array.shape}")
    if array.dtype.kind not in "iufb":
        raise InputError(f"an action must be numbers; got {array.flat[0]!r}")
    return array


def read_indices(actions: Any, shape: tuple[int, ...], n: int) -> Array:
    """int64 values below n, perhaps in the caller's own array; or an InputError."""
    if (
        type(actions) is tuple
        and shape == (1,) == (len(actions),)
        and type(actions[0]) in _INTEGERS
        and 0 <= actions[0] < n
    ):
        return np.array(actions, _INT64)  # the single env's usual action
    array = _numbers(actions, shape)
    if array.dtype is _INT64 and _all_below(array, n):
        return array
    if not (good := (array >= 0) & (array < n) & (array == np.floor(array))).all():
        raise InputError(f"an action must be a whole number from 0 to {n - 1}; got {array[~good][0]}")
    return array.astype(np.int64)


def read_box(actions: Any, shape: tuple[int, ...], project: Callable[[Array], bool]) -> Array:
    """A new float64 array, projected in place by `project`, or an InputError."""
    values = _numbers(actions, shape).astype(np.float64, order="C")
    if not project(values):
        raise InputError("an action must be finite, with no NaN")
    return values


@lean
def _all_below(indices: Array, n: int) -> bool:
    good = True
    for index in indices.flat:
        good &= (index >= 0) & (index < n)
    return good


class Actions(ABC, Generic[G]):
    space: ActionSpace
    answers_opponent = True  # whether the other seat moves first in a round
    reports_mask = False  # whether `info` holds the masks

    def __init__(self, game: G) -> None:
        self.game = game

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one action."""
        return self.space.shape or ()

    @abstractmethod
    def play(self, actions: Any, match: Match, rng: Rng) -> Round:
        """Finish the round of a match in which the other seat has a player."""

    def check(self, actions: Any, size: int) -> None:
        """Raise what `play` would for a bad action, in a Box or a Discrete space."""
        if isinstance(self.space, spaces.Discrete):
            read_indices(actions, (size,), int(self.space.n))
        else:
            read_box(actions, (size, *self.shape), all_finite)

    def masks(self, state: State) -> Array:
        """int8 [batch, actions]: 0 for an action that duplicates another."""
        if isinstance(self.space, spaces.Box):
            raise InputError("only discrete actions have masks")
        count = self.space.n if isinstance(self.space, spaces.Discrete) else self.space.nvec.sum()
        return np.ones((len(state.position), count), np.int8)


class LearnerActions(Actions[G]):
    def play(self, actions: Any, match: Match, rng: Rng) -> Round:
        match.predict(self.decode(actions, len(match.state.position)))
        outcomes = match.play_up_to_outcomes(rng)
        assert outcomes is not None
        return match.answer(outcomes, rng)

    @abstractmethod
    def decode(self, actions: Any, size: int) -> Array:
        """The predictions."""

    @abstractmethod
    def encode(self, predictions: Array) -> Array: ...


class AdversaryActions(Actions[G], Generic[G, Asked]):
    """One action fixes the whole round: the point, and an intent from which the outcome follows."""

    answers_opponent = False
    choices: Array  # the values of an action's entry that a search over sequences tries

    def play(self, actions: Any, match: Match, rng: Rng) -> Round:
        instances, intents = self.decode(actions, match.state)
        if instances is not None:
            match.ask(instances)
            match.play_up_to_outcomes(rng)
        assert match.predictions is not None
        shown = match.game.shown_to_adversary(match.predictions)
        return match.answer(self.outcomes(match.state, match.instances, intents, shown), rng)

    @abstractmethod
    def decode(self, actions: Any, state: State) -> tuple[Asked, Array]:
        """The instances and the intents."""

    @abstractmethod
    def encode(self, state: State, instances: Asked, predictions: Array, outcomes: Array) -> Array: ...

    @abstractmethod
    def outcomes(self, state: State, instances: Any, intents: Array, predictions: Array) -> Array: ...


class PureActions(LearnerActions[Game]):
    """One action, in pure mode."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.space = spaces.Discrete(game.n_actions)

    def decode(self, actions: Any, size: int) -> Array:
        return self.game.one_hot(read_indices(actions, (size,), self.game.n_actions))

    def encode(self, predictions: Array) -> Array:
        return predictions.argmax(axis=1)


class WeightActions(LearnerActions[Game]):
    """Weights, which are projected onto the nearest distribution."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.space = action_box(game.n_actions)

    def decode(self, actions: Any, size: int) -> Array:
        return read_box(actions, (size, self.game.n_actions), onto_simplex)

    def encode(self, predictions: Array) -> Array:
        return predictions.astype(np.float32)


class RankedActions(AdversaryActions[Game, Array]):
    """n_outcomes·x + r asks instance x, and then gives the legal outcome that is the r-th costliest to the learner."""

    reports_mask = True

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.choices = np.arange(game.n_instances * game.n_outcomes, dtype=np.int64)
        self.space = spaces.Discrete(len(self.choices))

    def decode(self, actions: Any, state: State) -> tuple[Array, Array]:
        return np.divmod(read_indices(actions, (len(state.position),), len(self.choices)), self.game.n_outcomes)

    def encode(self, state: State, instances: Array, predictions: Array, outcomes: Array) -> Array:
        ranks = (self.game.outcomes_by_harm(state, instances, predictions) == outcomes[:, None]).argmax(axis=1)
        return np.asarray(instances * self.game.n_outcomes + ranks)

    def outcomes(self, state: State, instances: Array, intents: Array, predictions: Array) -> Array:
        return self.game.outcomes_by_harm(state, instances, predictions)[np.arange(len(intents)), intents]

    def masks(self, state: State) -> Array:
        game, can_ask = self.game, self.game.instance_mask(state)
        rows, instances = np.nonzero(can_ask)
        counts = np.zeros((*can_ask.shape, 1), np.int64)
        counts[rows, instances, 0] = game.outcome_mask(State(state.round, state.position[rows]), instances).sum(axis=1)
        return (np.arange(game.n_outcomes) < counts).reshape(len(counts), -1).astype(np.int8)


def has_memory(game: Game, learner: Learner) -> bool:
    """Whether the learner keeps memory. A round is played first, since a recurrent policy has none until it acts."""
    rng, actions = np.random.default_rng(0), adversary_actions(game)
    match = Match.start(game, 1, learner, None, rng)
    match.play_on(rng)
    actions.play(np.zeros((1, *actions.shape), np.int64), match, rng)
    memory = match.learner_memory
    return len(memory) > 0 if isinstance(memory, tuple | list) else memory is not None


@singledispatch
def learner_actions(game: Game) -> LearnerActions:
    return PureActions(game) if game.mode == "pure" else WeightActions(game)


@singledispatch
def adversary_actions(game: Game) -> AdversaryActions:
    return RankedActions(game)
