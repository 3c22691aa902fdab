"""The networks. Stable-Baselines3's saved models name their classes by this module's path, so those names stay."""

from online_agents.networks.experts import ExpertPolicy
from online_agents.networks.points import PointPolicy, VotePolicy, _VoteFeatures

__all__ = ["ExpertPolicy", "PointPolicy", "VotePolicy", "_VoteFeatures"]
