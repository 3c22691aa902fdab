"""Policies as players: an object with SB3's `predict`, or a function from observations to actions."""

import contextlib
import functools
from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.adapters.policy_calls import PolicyCall
from online_games.adapters.sb3_models import Snapshot, Statistics, is_sb3, snapshot, statistics_of
from online_games.classification.observations import Cue
from online_games.core.arrays import Array
from online_games.core.encoding import Encoding
from online_games.core.errors import InputError
from online_games.core.game import Instances, Round, State
from online_games.core.layout import layout_of
from online_games.core.players import Adversary, AnyGame, Learner, Memory, Player, Rng
from online_games.search.graph import take

_MOST_CELLS_PER_CALL = 2**20


class _PolicyPlayer(Player):
    """Its memory is a recurrent policy's state, as a tuple of arrays with the batch first."""

    def __init__(self, policy: Any, encoding: Encoding, statistics: tuple[Statistics, ...], label: str) -> None:
        self.policy, self.encoding, self.label = policy, encoding, label
        self._statistics = statistics
        self._call = PolicyCall(policy, encoding.actions.space.shape)

    @property
    def name(self) -> str:
        return self.spec or self.label

    def misfit(self, game: AnyGame) -> str | None:
        if game is not self.encoding.game and game != self.encoding.game:
            return f"it was set up for {self.encoding.game}"
        seat = {"observation_space": self.encoding.observation_space, "action_space": self.encoding.actions.space}
        for name, space in seat.items():
            own = getattr(self.policy, name, None)
            if isinstance(own, spaces.Space) and own != space:
                return (
                    f"its {name} is {own}, and the seat's is {space}. Use the game that it was trained on or, if a "
                    "wrapper changed the space, pass a function that does what the wrapper does"
                )
        layout = layout_of(_observation_space(self.policy))
        if layout not in (None, self.encoding.layout):
            return f"it reads {layout}, and the seat gives {self.encoding.layout}"
        return None

    def _actions(self, state: State, cue: Cue, memory: Memory) -> tuple[Array, Memory]:
        size, step = len(state.position), max(1, _MOST_CELLS_PER_CALL // self.encoding.view.size)
        if size > step:
            parts = [
                self._actions(
                    State(state.round, state.position[rows]), None if cue is None else cue[rows], take(memory, rows)
                )
                for rows in (slice(first, first + step) for first in range(0, size, step))
            ]
            pieces, memories = zip(*parts, strict=True)
            return np.concatenate(pieces), tuple(map(np.concatenate, zip(*memories, strict=True)))
        observations = self.encoding.view.observe(state, cue)
        for statistics in self._statistics:
            observations = statistics.normalise(observations)
        return self._call(observations, memory, state.round == 0, lambda: self._masks(state))

    def _masks(self, state: State) -> Array | None:
        actions = self.encoding.actions
        return None if isinstance(actions.space, spaces.Box) else actions.masks(state).astype(bool)


class PolicyLearner(_PolicyPlayer, Learner):
    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        actions, memory = self._actions(state, instances, memory)
        return self.encoding.actions.decode(actions, len(state.position)), memory


class PolicyLabeller(_PolicyPlayer, Adversary):
    """Within a round, its intents stand at the front of its memory."""

    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        actions, memory = self._actions(state, None, memory[1:])
        instances, intents = self.encoding.actions.decode(actions, state)
        return instances, (intents, *memory)

    def answer(
        self, game: AnyGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return self.encoding.actions.outcomes(memory[0], predictions)


class PolicyLossMaker(_PolicyPlayer, Adversary):
    def answer(
        self, game: AnyGame, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return self.encoding.actions.decode(self._actions(state, predictions, memory)[0], state)[1]

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        # Asked again for its next state, unless the first round showed that it has none.
        recurrent = memory or (state.round == 0 and self._call.has_predict)
        return self._actions(state, played.predictions, memory)[1] if recurrent else ()


def policy_player(policy: Any, game: AnyGame, role: str, observation: str | None = None) -> Player:
    owner = _owner(policy)
    if owner is not policy and hasattr(owner, "as_player"):
        return owner.as_player(game, role)
    policy, label = owner, getattr(owner, "__name__", None) or type(owner).__name__
    statistics: tuple[Statistics, ...] = ()
    if isinstance(policy, Snapshot):
        policy, statistics = policy.model, policy.statistics
        label = type(getattr(policy, "policy", policy)).__name__
    elif is_sb3(policy) and (statistics := statistics_of(policy)):
        policy = snapshot(policy, statistics).model  # the weights must stay those that the statistics belong to
    encoding = (
        _encoding(_observation_space(policy), game, role) if observation is None else Encoding(game, role, observation)
    )
    if role == "learner":
        return PolicyLearner(policy, encoding, statistics, label)
    adversary = PolicyLossMaker if game.kind == "experts" else PolicyLabeller
    return adversary(policy, encoding, statistics, label)


def frozen(player: Any) -> Any:
    """A snapshot of a Stable-Baselines3 model or policy, which further training leaves alone. Others pass through."""
    owner = _owner(player)
    return snapshot(owner, statistics_of(owner)) if is_sb3(owner) and not hasattr(owner, "as_player") else player


def _owner(player: Any) -> Any:
    """The object behind a bound `predict`, which knows its spaces and its wrappers. Others pass through."""
    if isinstance(player, functools.partial) and is_sb3(model := _owner(player.func)):
        if player.args or player.keywords not in ({}, {"deterministic": True}):
            raise InputError("a model is played deterministically, with its own state and masks; pass the model itself")
        return model
    owner = getattr(player, "__self__", None)
    return owner if owner is not None and getattr(owner, "predict", None) == player else player


def _observation_space(policy: Any) -> object:
    """A model's network has the space too, and marks it when it loads from a file that has no layout."""
    return getattr(getattr(policy, "policy", policy) if is_sb3(policy) else policy, "observation_space", None)


def _encoding(space: object, game: AnyGame, role: str) -> Encoding:
    """The encoding that the policy reads, or else the basic one, whose `misfit` then says what is wrong."""
    basic, layout = Encoding(game, role), layout_of(space)
    if not isinstance(space, spaces.Box) or (layout is None and space == basic.observation_space):
        return basic
    # Models saved by the first release have no layout, and "pairs" was its only other observation.
    with contextlib.suppress(InputError):
        encoding = Encoding(game, role, layout.observation if layout else "pairs")
        if encoding.observation_space == space:
            return encoding
    return basic
