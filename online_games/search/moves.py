"""Every move that the adversary has in a round, played from a batch of positions."""

import numpy as np

from online_games.core.arrays import Array
from online_games.core.game import Round, State
from online_games.core.players import AnyGame


def repeated(state: State, times: int) -> State:
    return State(state.round, state.position.repeat(times, axis=0))


def every_point(game: AnyGame, state: State) -> tuple[State, Array]:
    """Each position once for each point."""
    n_points = game.hypotheses.n_points
    return repeated(state, n_points), np.tile(np.arange(n_points), len(state.position))


def loss_grid(n_experts: int, levels: int = 2) -> Array:
    """[levels^n_experts, n_experts]: all the loss vectors on an even grid over [0, 1]."""
    places = levels ** np.arange(n_experts - 1, -1, -1)
    return np.arange(levels**n_experts)[:, None] // places % levels / (levels - 1)


def every_outcome(
    game: AnyGame, state: State, instances: Array | None, predictions: Array, outcomes: Array
) -> tuple[State, State, Round]:
    """Each row once for each outcome: the states before and after, and the round. A forbidden label gains -inf."""
    times = len(outcomes)
    before = repeated(state, times)
    after, played = game.step(
        before,
        None if instances is None else instances.repeat(times),
        predictions.repeat(times, axis=0),
        np.tile(outcomes, (len(predictions), *[1] * (outcomes.ndim - 1))),
    )
    if played.overruled is not None:
        played.gains[played.overruled] = -np.inf
    return before, after, played
