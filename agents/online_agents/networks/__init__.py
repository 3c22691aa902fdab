"""The networks. Stable-Baselines3's saved models name their classes by this module's path, so those names stay."""

from online_agents.networks.policies import ExpertPolicy, PointPolicy, VotePolicy, _VoteFeatures

__all__ = ["ExpertPolicy", "PointPolicy", "VotePolicy", "_VoteFeatures"]
