"""The losses that an exhaustive search tries."""

from functools import partial

import numpy as np

from online_games.core.game import Moves
from online_games.core.numeric.arrays import Array
from online_games.core.work import Work
from online_games.experts.rules import ExpertsGame


def loss_grid(n_experts: int, levels: int = 2) -> Array:
    """[levels^n_experts, n_experts]: all the loss vectors on an even grid over [0, 1]."""
    places = levels ** np.arange(n_experts - 1, -1, -1, dtype=np.int64)
    return np.arange(levels**n_experts, dtype=np.int64)[:, None] // places % levels / (levels - 1)


def grid_moves(game: ExpertsGame, levels: int, work: Work) -> Moves:
    # Every grid of gaps with a zero in it is reached, so a hopeless search is known at once.
    experts, widest = min(game.n_experts, 64), (game.horizon - 1) * (levels - 1)
    positions = (widest + 1) ** experts - widest**experts
    work.expect(levels**experts * max(2 * game.n_experts, positions // 2))
    losses = loss_grid(game.n_experts, levels)
    if levels > 2:
        return Moves(game, None, losses, f"{levels} loss levels", partial(_onto_grid, levels - 1))
    return Moves(game.replace(losses="binary"), None, losses, "0/1 losses" if game.losses == "interval" else None)


def _onto_grid(steps: int, gaps: Array) -> Array:
    """So that 1/3 + 1/3 + 1/3 merges with 1."""
    return np.rint(gaps * steps) / steps
