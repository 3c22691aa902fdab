"""`Agent`: a trained network with fixed weights, as a policy and as a player."""

import copy
import functools
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch.overrides import TorchFunctionMode

from online_agents.networks.policies import NETWORKS, new_policy
from online_agents.networks.sides import SidePolicy
from online_games import Game, InputError
from online_games.interface.games import Array
from online_games.interface.players import Conservative, GuardedLearner, does_not_fit, policy_player
from online_games.interface.spaces import Encoding, observations_for

_TIE = 1e-5  # logits this close count as equal, and the first action is taken
_NEAR_TIE = 1e-3  # logits this close are redone in float64, since float32's rounding depends on the batch size
_ROWS_PER_CALL = 4096


class Agent:
    """A trained policy with SB3's `predict`, always deterministic. It plays in any game that its network fits.

    A `conservative` agent is affected only by the rounds on which it erred. Its network reads nothing else from an
    observation, so the same holds for `predict`.
    """

    def __init__(self, encoding: Encoding, network: str, weights: dict[str, torch.Tensor], name: str = "agent") -> None:
        self.game, self.role, self.observation = encoding.game, encoding.role, encoding.observation
        self.network, self.name, self._layout = network, name, encoding.layout
        self.observation_space, self.action_space = encoding.observation_space, encoding.actions.space
        self.conservative = NETWORKS[network].conservative
        self._action_shape = encoding.actions.shape
        self.weights = {key: tensor.detach().clone() for key, tensor in weights.items()}
        with _NoDraws():
            policy = new_policy(network, encoding, optimizer_class=_no_optimizer)
        policy.float()  # even if the user has changed torch's default dtype
        # The exploration noise has one entry for each action, and is not needed to act.
        policy.load_state_dict(self.weights | {k: v for k, v in policy.state_dict().items() if k == "log_std"})
        self.layers = policy.features_extractor, policy.mlp_extractor, policy.action_net

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Array, None]:
        batch = np.array(observation, np.float32, ndmin=2)
        if batch.shape[1:] != self.observation_space.shape:
            raise InputError(
                f"expected observations of shape {self.observation_space.shape}; got {batch.shape}. For another game, "
                "use `for_game`"
            )
        outputs = _outputs(self.layers, batch)
        if isinstance(self.action_space, spaces.Box):
            actions = outputs.clip(-1, 1)
        else:
            logits = outputs.reshape(len(batch), *self._action_shape, -1).astype(float)
            is_close = logits >= logits.max(axis=-1, keepdims=True) - _NEAR_TIE
            if len(near := np.flatnonzero((is_close.sum(axis=-1) > 1).reshape(len(batch), -1).any(axis=1))):
                logits[near] = _outputs(self._precise_layers, batch[near].astype(float)).reshape(logits[near].shape)
            actions = (logits >= logits.max(axis=-1, keepdims=True) - _TIE).argmax(axis=-1)
        return actions if np.ndim(observation) == 2 else actions[0], None

    @functools.cached_property
    def _precise_layers(self) -> tuple[Any, ...]:
        return tuple(copy.deepcopy(layer).double() for layer in self.layers)

    def for_game(self, game: Game) -> "Agent":
        """The same weights, seated in another game."""
        if game is self.game:
            return self
        if reason := self._why_unfit(game):
            raise does_not_fit(self.name, game, self.role, reason)
        return Agent(Encoding(game, self.role, self.observation), self.network, self.weights, self.name)

    def as_player(self, game: Game, role: str) -> Any:
        if role != self.role:
            raise does_not_fit(self.name, game, role, f"it was trained as the {self.role}")
        seated, network = self.for_game(game), NETWORKS[self.network]
        player: Any = (
            GuardedLearner(seated, Encoding(game, role, self.observation))
            if network.policy is SidePolicy
            else policy_player(seated, game, role, self.observation)
        )
        player.ignores_round, player.label = not (network.reads_clock or game.delay), self.name
        if network.conservative:
            player = Conservative(player)
        player.spec = self.name if self.name.startswith("trained:") else None
        return player

    def _why_unfit(self, game: Game) -> str | None:
        trained_on = f"it was trained on {self.game}"
        if self.observation not in observations_for(game, self.role):
            return f"it reads the {self.observation!r} observation, which needs another kind of game"
        seat = Encoding(game, self.role, self.observation)
        if seat.layout.content != self._layout.content:
            return f"{trained_on}, and cannot read {seat.layout}"
        if type(self.action_space) is not type(seat.actions.space):
            return f"{trained_on}, whose actions are {self.action_space}"
        if seat.layout.content == "examples" and seat.layout.items != self._layout.items:
            return f"{trained_on}, whose points have {self._layout.items} features, and these have {seat.layout.items}"
        is_same = game.subject == self.game.subject and seat.observation_space == self.observation_space
        fits = is_same or NETWORKS[self.network].plays_any_size
        return None if fits else f"{trained_on}, and its network fits no other"

    def __repr__(self) -> str:
        return f"<{self.name}: the {'conservative ' * self.conservative}{self.role} of {self.game}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Agent":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = {key: tensor.numpy() for key, tensor in self.weights.items()}
        return _rebuilt, (self.game, self.role, self.observation, self.network, arrays, self.name)


def _outputs(layers: tuple[Any, ...], batch: Array) -> Array:
    features, body, head = layers
    with torch.inference_mode():
        parts = [head(body.forward_actor(features(rows))) for rows in torch.from_numpy(batch).split(_ROWS_PER_CALL)]
    return torch.cat(parts).numpy()


class _NoDraws(TorchFunctionMode):
    """Makes this thread build layers with zeros, so that making an agent draws nothing from the global generator."""

    _DRAWS = (torch.nn.init.uniform_, torch.nn.init.kaiming_uniform_, torch.Tensor.uniform_, torch.Tensor.normal_)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in self._DRAWS:
            return torch.nn.init.zeros_(args[0] if args else kwargs["tensor"])
        return func(*args, **kwargs or {})


def _no_optimizer(*arguments: Any, **options: Any) -> None:
    """Stands in for an optimizer, which an agent never uses. Torch's first optimizer takes over a second to build."""


def _rebuilt(game: Game, role: str, observation: str, network: str, arrays: dict[str, Array], name: str) -> Agent:
    return Agent(Encoding(game, role, observation), network, {k: torch.tensor(v) for k, v in arrays.items()}, name)
