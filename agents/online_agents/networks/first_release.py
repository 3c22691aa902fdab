"""The classes that models saved by the first release load as.

Those models' observation spaces carry no layout. That release had few layouts, so the two spaces tell which.
"""

import copy
from typing import Any

from gymnasium import spaces

from online_agents.networks import experts, points
from online_agents.networks.shared import SharedPolicy
from online_games.interface.classification import PAIR_BLOCKS
from online_games.interface.spaces import CLOCK, Layout, layout_of, with_layout


class _Migrating(SharedPolicy):
    def _widths(self, width: int, actions: Any) -> dict[Layout, int]:
        """The layouts that go with these actions, and the width of each without its clock."""
        raise NotImplementedError

    def _layout(self) -> Layout | None:
        space = self.observation_space
        if layout_of(space) is None and isinstance(space, spaces.Box):
            width = space.shape[0] - CLOCK
            fitting = [layout for layout, own in self._widths(width, self.action_space).items() if own == width]
            if fitting:
                self.observation_space = with_layout(copy.copy(space), fitting[0])
        return super()._layout()


class PointPolicy(_Migrating, points.PointPolicy):
    def _widths(self, width: int, actions: Any) -> dict[Layout, int]:
        n_actions = int(getattr(actions, "n", 1))
        asked, offered = (width - 2) // 2, n_actions // 2
        learner = {Layout("votes", "learner", "basic", asked): 2 * asked + 2} if n_actions <= 2 and asked > 0 else {}
        return learner | {
            Layout("votes", "adversary", "basic", offered): offered + 1,
            Layout("votes", "adversary", "pairs", offered): (1 + PAIR_BLOCKS) * offered + 1,
        }


class ExpertPolicy(_Migrating, experts.ExpertPolicy):
    def _widths(self, width: int, actions: Any) -> dict[Layout, int]:
        n = int(actions.n if isinstance(actions, spaces.Discrete) else actions.shape[0])
        return {Layout("gaps", "learner", "basic", n): n, Layout("gaps", "adversary", "basic", n): 2 * n}
