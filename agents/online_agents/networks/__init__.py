"""The networks. Models saved by the first release name their classes by this module's path, so those names stay."""

from online_agents.networks.first_release import ExpertPolicy, PointPolicy
from online_agents.networks.points import VotePolicy, _VoteFeatures

__all__ = ["ExpertPolicy", "PointPolicy", "VotePolicy", "_VoteFeatures"]
