"""Stable-Baselines3 policies. Each network acts on the seat's observation alone.

Saved agents name these layers, so a change to a network's features or shape needs a new name in `NETWORKS`.
"""

from stable_baselines3.common.policies import ActorCriticPolicy

from online_agents.networks.experts import ExpertPolicy
from online_agents.networks.points import PointPolicy, VotePolicy

NETWORKS: dict[str, type[ActorCriticPolicy]] = {
    "mlp": ActorCriticPolicy,
    "votes": VotePolicy,
    "points": PointPolicy,
    "experts": ExpertPolicy,
}
