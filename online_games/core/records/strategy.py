"""The witness of a grade against an adaptive adversary."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from online_games.core.checks import indices_below
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Instances


class Strategy(NamedTuple):
    """An adversary that starts at node 0, makes that node's move, and goes on to the child for the learner's draw."""

    instances: Instances  # [nodes]
    outcomes: Array  # [nodes, ...]
    children: Array  # [nodes, actions]

    def stored(self) -> dict[str, Any]:
        return {name: array.tolist() for name, array in self._asdict().items() if array is not None}

    @classmethod
    def from_stored(cls, fields: Mapping[str, Any], game: Game) -> "Strategy":
        size, children = len(fields["outcomes"]), [child for row in fields["children"] for child in row]
        return cls(
            game.checked_instances(fields.get("instances"), size),
            game.checked_outcomes(fields["outcomes"], size),
            indices_below("children", children, size * game.n_actions, size).reshape(size, -1),
        )
