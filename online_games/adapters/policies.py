"""Policies as players: an object with SB3's `predict`, or a function from observations to actions."""

import inspect
from typing import Any

import cloudpickle
import numpy as np
from gymnasium import spaces

from online_games.classification.observations import Cue
from online_games.classification.pair_observations import PAIR_BLOCKS
from online_games.core.arrays import Array
from online_games.core.encoding import Encoding
from online_games.core.game import Instances, Round, State
from online_games.core.players import Adversary, AnyGame, Learner, Memory, Player, Rng
from online_games.search.graph import take

_MOST_CELLS_PER_CALL = 2**20


class _PolicyPlayer(Player):
    """Its memory is a recurrent policy's state: SB3's tuple of [layers, batch, hidden], with the batch moved first."""

    def __init__(self, policy: Any, encoding: Encoding) -> None:
        self.policy, self.encoding = policy, encoding
        self.label: str = getattr(policy, "__name__", None) or type(policy).__name__
        self._parameters = set(inspect.signature(policy.predict).parameters) if hasattr(policy, "predict") else None

    @property
    def name(self) -> str:
        return self.spec or self.label

    def misfit(self, game: AnyGame) -> str | None:
        if game is not self.encoding.game and game != self.encoding.game:
            return f"it was set up for {self.encoding.game}"
        seat = {"observation_space": self.encoding.observation_space, "action_space": self.encoding.actions.space}
        for name, space in seat.items():
            own = getattr(self.policy, name, None)
            if isinstance(own, spaces.Space) and _outline(own) != _outline(space):
                return f"its {name} is {own}, and the seat's is {space}"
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
        if self._parameters is None:
            actions, hidden = self.policy(observations), None
        else:
            actions, hidden = self.policy.predict(observations, **self._options(state, memory))
        actions = np.asarray(actions)
        if self.encoding.actions.space.shape == (1,) and actions.shape == (size,):
            actions = actions[:, None]
        return actions, () if hidden is None else tuple(np.swapaxes(np.asarray(part), 0, 1) for part in hidden)

    def _options(self, state: State, memory: Memory) -> dict[str, Any]:
        assert self._parameters is not None
        options = {
            "state": tuple(np.ascontiguousarray(np.swapaxes(part, 0, 1)) for part in memory) or None,
            "episode_start": np.full(len(state.position), state.round == 0),
            "deterministic": True,
        }
        if "action_masks" in self._parameters and not isinstance(self.encoding.actions.space, spaces.Box):
            options["action_masks"] = self.encoding.actions.masks(state).astype(bool)
        return options if "kwargs" in self._parameters else {k: v for k, v in options.items() if k in self._parameters}


def _outline(space: Any) -> Any:
    return type(space), space.shape, getattr(space, "n", None)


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
        recurrent = memory or (state.round == 0 and self._parameters is not None)
        return self._actions(state, played.predictions, memory)[1] if recurrent else ()


def policy_player(policy: Any, game: AnyGame, role: str, observation: str | None = None) -> Player:
    encoding = Encoding(game, role, observation or "basic")
    if observation is None and role == "adversary" and game.kind == "classification" and not game.is_real:
        with_pairs = (encoding.view.size + PAIR_BLOCKS * game.hypotheses.n_points,)
        if not game.noise and getattr(getattr(policy, "observation_space", None), "shape", None) == with_pairs:
            encoding = Encoding(game, role, "pairs")
    if role == "learner":
        return PolicyLearner(policy, encoding)
    return PolicyLossMaker(policy, encoding) if game.kind == "experts" else PolicyLabeller(policy, encoding)


def frozen(player: Any) -> Any:
    """A snapshot of a Stable-Baselines3 model's policy, which further training leaves alone. Others pass through."""
    home = getattr(getattr(player, "predict", None), "__module__", None) or ""
    if not home.startswith(("stable_baselines3.", "sb3_contrib.")):
        return player
    # A policy that has just trained holds tensors that `deepcopy` refuses.
    return cloudpickle.loads(cloudpickle.dumps(getattr(player, "policy", player)))
