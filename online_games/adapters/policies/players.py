"""Policies as players: an object with SB3's `predict`, or a function from observations to actions."""

import contextlib
import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.adapters.conservative import ConservativeOf
from online_games.adapters.policies.calls import PolicyCall
from online_games.adapters.policies.mismatch import HOW_TO_DECLARE, refuse_if_wrong_shape
from online_games.adapters.policies.sb3 import (
    ActionProbabilities,
    Snapshot,
    Training,
    draws_discrete_actions,
    is_sb3,
    snapshot,
    training_of,
)
from online_games.adapters.policies.ties import with_near_ties
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.match import Match, OpponentAware, no_learner_to_ask
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Cost, Learner, Player, Purpose, take, why_not_randomized
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.spaces.encoding import Encoding
from online_games.core.spaces.layout import Padding, layout_of
from online_games.core.spaces.observations import Pending

_MOST_CELLS_PER_CALL = 2**20
_ROWS_CHECKED = 2048  # rows that are asked again singly, to learn whether a policy's actions depend on its batch


class _PolicyPlayer(Player[Game, Memory]):
    """A policy in a seat. Memory is the observer's, and then a recurrent policy's state, with the batch first."""

    def __init__(self, policy: Any, encoding: Encoding, training: Training, label: str) -> None:
        self.policy, self.encoding, self.label = policy, encoding, label
        self.training, self._observer_parts = training, len(encoding.observer.start(1))
        self._decoder: Any = encoding.actions
        self.users_code = () if hasattr(policy, "as_player") else (policy,)
        self._call = PolicyCall(policy, encoding.actions.shape, bool(self.users_code) and encoding.role == "learner")
        self._most_cells, self._checks_ties = _MOST_CELLS_PER_CALL, bool(self.users_code)
        self._rows_to_check: float = 0 if is_sb3(policy) else _ROWS_CHECKED

    @property
    def name(self) -> str:
        return self.spec or self.label

    def why_unfit(self, game: Game) -> str | None:
        if game is not self.encoding.game and game != self.encoding.game:
            return f"it was set up for {self.encoding.game}"
        seat = {"observation_space": self.encoding.observation_space, "action_space": self.encoding.actions.space}
        for name, space in seat.items():
            own = _declared(self.policy, name)
            if isinstance(own, spaces.Space | str) and own != space:
                advice = "" if is_sb3(self.policy) or name == "action_space" else f". {HOW_TO_DECLARE}"
                return (
                    f"its {name} is {own!r}, and the seat's is {space}. Use the game that it was trained on or, if a "
                    f"wrapper changed the space, pass a function that does what the wrapper does{advice}"
                )
        layout = layout_of(_observation_space(self.policy))
        if layout not in (None, self.encoding.layout):
            return f"it reads {layout}, and the seat gives {self.encoding.layout}"
        env = self.training.masker and self.training.masker.unwrapped
        if env and not (hasattr(env.seat, "showing") and game.in_expectation() == env.game.in_expectation()):
            return "its action masks belong to the env that it was trained in, which plays another game"
        return None

    def caveat(self, game: Game) -> str | None:
        return self.training.caveat

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return self.encoding.observer.start(size)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        seen, rest = memory[: self._observer_parts], memory[self._observer_parts :]
        return self.encoding.observer.remember(state, played, seen) + rest if seen else memory

    def search_cost(self, game: Game) -> Cost:
        """The cost of a small network, dense or applied to each point, or more if the model has many parameters."""
        parameters = getattr(getattr(self.policy, "policy", self.policy), "parameters", None)
        parts, size = list(parameters()) if callable(parameters) else [], self.encoding.observer.size
        weights = sum(getattr(part, "nbytes", 0) for part in parts) / 4
        is_dense = not parts or any(size in getattr(part, "shape", ()) for part in parts)
        for_each_point = hasattr(self.policy, "as_player") or not is_dense
        row = (size / 8 if for_each_point else max(size / 64, min(size / 8, 4))) + game.width / 1000
        return Cost(200 + weights / 2000, max(row, weights / 10_000))

    def _actions(self, state: State, pending: Pending, memory: Memory) -> tuple[Array, Memory]:
        size, step = len(state.position), max(1, self._most_cells // self.encoding.observer.size)
        if size > step:
            parts = [
                self._actions(
                    State(state.round, state.position[rows]),
                    None if pending is None else pending[rows],
                    take(memory, rows),
                )
                for rows in (slice(first, first + step) for first in range(0, size, step))
            ]
            pieces, memories = zip(*parts, strict=True)
            return np.concatenate(pieces), tuple(map(np.concatenate, zip(*memories, strict=True)))
        seen, hidden = memory[: self._observer_parts], memory[self._observer_parts :]
        observations = self.encoding.observer.observe(state, pending, seen)
        for statistics in self.training.statistics:
            observations = statistics.normalise(observations)

        def ask(rows: slice) -> tuple[Array, Memory]:
            asked = State(state.round, state.position[rows]), None if pending is None else pending[rows]
            return self._call(observations[rows], take(hidden, rows), state.round == 0, lambda: self._masks(*asked))

        is_rounded = size > 1 and self._checks_ties and not isinstance(self.encoding.actions.space, spaces.Box)
        try:
            actions, after = self._as_if_alone(ask, size) if is_rounded else ask(slice(None))
        except Exception as error:
            if state.round == 0 and _observation_space(self.policy) is None:
                refuse_if_wrong_shape(self.name, self.encoding, error)
            raise
        return actions, seen + after

    def _as_if_alone(self, ask: Callable[[slice], tuple[Array, Memory]], size: int) -> tuple[Array, Memory]:
        """The actions that asking row by row would give. Once a batch changes one with no near tie, all go singly."""
        (actions, after), is_near = with_near_ties(lambda: ask(slice(None)), size)
        if len(actions) != size:
            return actions, after
        actions = actions.copy()
        for row in range(size) if self._rows_to_check > 0 else np.flatnonzero(is_near):
            if is_near[row] or self._rows_to_check > 0:
                alone = ask(slice(row, row + 1))[0][0]
                has_turned = not is_near[row] and np.any(alone != actions[row])
                self._rows_to_check, actions[row] = np.inf if has_turned else self._rows_to_check - 1, alone
        return actions, after

    def _masks(self, state: State, pending: Pending) -> Array | None:
        actions, masker = self.encoding.actions, self.training.masker
        if isinstance(actions.space, spaces.Box):
            return None
        if masker is None:
            return actions.masks(state).astype(bool)
        return np.array([masker.action_masks() for _ in masker.unwrapped.seat.showing(state, pending)], bool)


class PolicyLearner(_PolicyPlayer, Learner[Game, Memory], built_in=True):
    obeys_feedback = True  # through its observer

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        actions, memory = self._actions(state, instances, memory)
        return self._decoder.decode(actions, len(state.position)), memory

    def view(self, purpose: Purpose) -> "PolicyLearner":
        changes: dict[str, float] = {}
        if Purpose.FEW_CALLS in purpose:  # each row is asked alone, so that none need be asked again for a tie
            changes["_most_cells"] = 1
        if Purpose.SAMPLES in purpose:
            changes["_checks_ties"] = False
        if Purpose.RETRY in purpose and self.users_code:
            changes["_rows_to_check"] = np.inf
        if changes.items() <= vars(self).items():
            return self
        other = copy.copy(self)
        vars(other).update(changes)
        return other


class SamplingLearner(_PolicyPlayer, Learner[Game, Memory], built_in=True):
    """An SB3 model of the pure game, which plays its action probabilities in mixed or sampled mode.

    If its observation shows its earlier moves, those must be drawn, and it is a random learner. Its own draw of the
    round then stands first in its memory, for the mixed game, which makes none.
    """

    obeys_feedback = True

    def __init__(self, model: Any, encoding: Encoding, training: Training, label: str) -> None:
        super().__init__(model, encoding, training, f"sampling({label})")
        self._call = PolicyCall(ActionProbabilities(model), (encoding.game.n_actions,), is_counted=True)
        self._checks_ties = False
        self._sees_draws = bool(self._observer_parts) and encoding.observer.remembers_predictions

    def why_unfit(self, game: Game) -> str | None:
        return why_not_randomized(game) or super().why_unfit(game.in_mode("pure"))

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return np.zeros(size, np.int64), *super().start(game, size, rng)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        chances, after = self._actions(state, instances, memory[1:])
        predictions = chances[:, 1] if game.first_action.ndim == 1 else chances
        draws_alone = self._sees_draws and not game.has_chance
        return predictions, (game.draw(predictions, rng) if draws_alone else memory[0], *after)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        if self._sees_draws:
            draws = memory[0] if played.draws is None else played.draws
            played = played._replace(predictions=self._decoder.decode(draws, len(draws)), draws=None)
        return memory[0], *super().remember(game, state, played, memory[1:])


class PolicyLabeller(_PolicyPlayer, Adversary[Game, Memory], built_in=True):
    """An adversary that asks and answers with one action. Within a round, its memory ends with the intents."""

    def ask(self, game: Game, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return self._asked(state, None, memory)

    def _asked(self, state: State, pending: Pending, memory: Memory) -> tuple[Array, Memory]:
        actions, memory = self._actions(state, pending, memory)
        instances, intents = self._decoder.decode(actions, state)
        return instances, (*memory, intents)

    def answer(self, game: Game, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng) -> Array:
        return self._decoder.outcomes(state, instances, memory[-1], predictions)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        return super().remember(game, state, played, memory[:-1])


class OpponentAwarePolicy(PolicyLabeller, OpponentAware, built_in=True):
    """A labeller whose observation shows what the learner would predict."""

    def ask_seeing_learner(self, match: Match) -> tuple[Array, Memory]:
        return self._asked(match.state, self.encoding.observer.learners_move(match), match.adversary_memory)

    def ask(self, game: Game, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        raise no_learner_to_ask(self)


class PolicyLossMaker(_PolicyPlayer, Adversary[Game, Memory], built_in=True):
    def answer(self, game: Game, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng) -> Array:
        return self._decoder.decode(self._actions(state, predictions, memory)[0], state)[1]

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        # The policy is asked again for its next state, unless the first round showed that it has none.
        if len(memory) > self._observer_parts or (state.round == 0 and self._call.has_predict):
            memory = self._actions(state, played.predictions, memory)[1]
        return super().remember(game, state, played, memory)


def policy_player(policy: Any, game: Game, role: str, observation: str | None = None) -> Player:
    owner = _owner(policy)
    if owner is not policy and hasattr(owner, "as_player"):
        return owner.as_player(game, role)
    policy, label = owner, getattr(owner, "__name__", None) or type(owner).__name__
    training = Training()
    if isinstance(policy, Snapshot):
        policy, training = policy.model, policy.training
        label = type(getattr(policy, "policy", policy)).__name__
    elif is_sb3(policy) and (training := training_of(policy)).statistics:
        policy = snapshot(policy, training).model  # the weights must stay those that the statistics belong to
    is_sampling = role == "learner" and game.mode != "pure" and draws_discrete_actions(policy)
    game = game.in_mode("pure") if is_sampling else game
    encoding = (
        _encoding(_observation_space(policy), game, role) if observation is None else Encoding(game, role, observation)
    )
    if role == "learner":
        return (SamplingLearner if is_sampling else PolicyLearner)(policy, encoding, training, label)
    if encoding.observer.asks_learner:
        return OpponentAwarePolicy(policy, encoding, training, label)
    adversary = PolicyLossMaker if encoding.actions.answers_opponent else PolicyLabeller
    return adversary(policy, encoding, training, label)


def frozen(player: Any) -> Any:
    """A snapshot of a Stable-Baselines3 model or policy, which further training leaves alone. Others pass through."""
    if isinstance(player, ConservativeOf):
        return ConservativeOf(frozen(player.learner))
    owner = _owner(player)
    return snapshot(owner, training_of(owner)) if is_sb3(owner) and not hasattr(owner, "as_player") else player


def _owner(player: Any) -> Any:
    """The object behind a bound `predict`, which knows its spaces and its wrappers. Others pass through."""
    if isinstance(player, functools.partial) and is_sb3(model := _owner(player.func)):
        if player.args or player.keywords not in ({}, {"deterministic": True}):
            raise InputError(
                "pass the model itself, which is played with its own state and masks. In a pure game it acts "
                'deterministically. For the exact expectation of its sampling, use the same game with mode="mixed"'
            )
        return model
    owner = getattr(player, "__self__", None)
    return owner if owner is not None and getattr(owner, "predict", None) == player else player


def _observation_space(policy: Any) -> object:
    """An SB3 model's space is read from its network, which adds the layout if the stored file had none."""
    return _declared(getattr(policy, "policy", policy) if is_sb3(policy) else policy, "observation_space")


def _declared(policy: Any, space: str) -> object:
    """The space that a policy declares. A bound method can hold no attribute, so its object's is taken."""
    return getattr(policy, space, getattr(getattr(policy, "__self__", None), space, None))


def _encoding(space: object, game: Game, role: str) -> Encoding:
    """The encoding that the policy reads, or else the default one, whose `why_unfit` then says what is wrong."""
    basic, layout = Encoding(game, role), layout_of(space)
    if layout and layout.role == role:
        padding = Padding(*layout.padding) if layout.padding else None
        try:
            return Encoding(game, role, layout.observation, padding)
        except InputError as error:
            if padding:
                sizes = ", ".join(f"max_{name}={size}" for name, size in padding._asdict().items() if size)
                raise InputError(f"this model was trained on classes padded to {sizes}, and {error}") from None
    if layout or not isinstance(space, spaces.Box) or space == basic.observation_space:
        return basic
    # Models saved by the first release have no layout, nor does a space that a wrapper has rebuilt.
    for observation in ("pairs", "opponent", "basic"):
        with contextlib.suppress(InputError):
            encoding = Encoding(game, role, observation)
            if encoding.observation_space == space:
                return encoding
    return basic
