"""The networks, by name. Each acts on its seat's observation alone.

Saved agents name these layers, so a change to a network's features or shape needs a new name in `NETWORKS`.
"""

from dataclasses import dataclass
from typing import Any

from stable_baselines3.common.policies import ActorCriticPolicy

from online_agents.networks.arms import ArmPolicy, SoftmaxPolicy
from online_agents.networks.experts import ExpertPolicy
from online_agents.networks.history import HistoryPolicy, MistakeHistoryPolicy
from online_agents.networks.opponent import OpponentPolicy
from online_agents.networks.points import PointPolicy, VotePolicy
from online_agents.networks.potential import PotentialPolicy
from online_agents.networks.rivals import RivalPolicy, TraitPolicy
from online_agents.networks.rows import RowPolicy
from online_agents.networks.sides import SidePolicy
from online_games import InputError
from online_games.interface.games import ROLES
from online_games.interface.spaces import Encoding, Layout


@dataclass(frozen=True)
class Network:
    policy: type[ActorCriticPolicy]
    needs: str = ""  # the layouts that the network reads, in words for an error
    content: str | None = None  # the content of those layouts; None for any
    roles: tuple[str, ...] = ROLES
    observations: tuple[str, ...] | None = None  # None for any
    plays_any_size: bool = False  # its weights are shared across points or experts
    reads_clock: bool = True  # if not, a search can merge rounds
    conservative: bool = False  # it reads only what its own mistakes have shown, and plays as `conservative(…)`

    def reads(self, layout: Layout) -> bool:
        is_known = self.observations is None or layout.observation in self.observations
        return is_known and self.content in (None, layout.content) and layout.role in self.roles


_REALIZABLE = "the realizable game on a finite class"
_HISTORY = 'observation="history"'
_CONSERVATIVE: dict[str, Any] = {"conservative": True, "reads_clock": False}
NETWORKS = {
    "mlp": Network(ActorCriticPolicy),
    "votes": Network(
        VotePolicy, f"the learner's seat of {_REALIZABLE}", "votes", ("learner",), ("basic",), reads_clock=False
    ),
    "points": Network(
        PointPolicy, _REALIZABLE, "votes", ROLES, ("basic", "pairs"), plays_any_size=True, reads_clock=False
    ),
    "opponent": Network(OpponentPolicy, 'observation="opponent"', observations=("opponent",)),
    "rows": Network(
        RowPolicy, 'an order with observation="opponent"', "reactions", observations=("opponent",), plays_any_size=True
    ),
    "traits": Network(TraitPolicy, 'observation="rivals"', observations=("rivals",), plays_any_size=True),
    "rivals": Network(RivalPolicy, 'observation="rivals"', observations=("rivals",), plays_any_size=True),
    "experts": Network(ExpertPolicy, "the experts game", "gaps", plays_any_size=True),
    "arms": Network(ArmPolicy, "the adversary's seat of a bandit game", "arms", ("adversary",), plays_any_size=True),
    "softmax": Network(SoftmaxPolicy, "a learner's seat", roles=("learner",)),
    "sides": Network(
        SidePolicy, 'observation="sides"', "sides", ("learner",), ("sides",), **_CONSERVATIVE, plays_any_size=True
    ),
    "attention": Network(HistoryPolicy, _HISTORY, "examples", ("learner",), ("history",), plays_any_size=True),
    "mistake-attention": Network(
        MistakeHistoryPolicy, _HISTORY, "examples", ("learner",), ("history",), **_CONSERVATIVE, plays_any_size=True
    ),
    "potential": Network(
        PotentialPolicy, "the learner's seat of the experts game", "gaps", ("learner",), plays_any_size=True
    ),
}


def policy_class(name: str, layout: Layout) -> type[ActorCriticPolicy]:
    """Raises InputError if the network cannot read such observations."""
    network = NETWORKS[name]
    if not network.reads(layout):
        raise InputError(f"the `{name}` network needs {network.needs}, and cannot read {layout}")
    return network.policy


def new_policy(name: str, encoding: Encoding, **options: Any) -> ActorCriticPolicy:
    """A policy outside any Stable-Baselines3 model, so with no schedule for its learning rate."""
    policy = policy_class(name, encoding.layout)
    return policy(encoding.observation_space, encoding.actions.space, lambda _: 0.0, ortho_init=False, **options)
