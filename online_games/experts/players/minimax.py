"""Players that attain the value of the mixed experts game from every position. The first move solves it."""

import numpy as np

from online_games.core import limits
from online_games.core.budget import charge
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.core.players import Player, why_not_randomized
from online_games.core.rounds import Memory, Rng, Round, State
from online_games.experts.players.roles import ExpertsAdversary, ExpertsLearner, RandomizedLearner
from online_games.experts.rules import ExpertsGame, first_paths, paths_after
from online_games.experts.values import regret_table, shifting_table
from online_games.search.exact.values import minimax_value


class MinimaxLossMaker(ExpertsAdversary, built_in=True):
    """Gives the 0/1 losses that cost the weights most, now and later; the first on a tie."""

    def why_unfit(self, game: ExpertsGame) -> str | None:
        return why_not_randomized(game)

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        table = regret_table(game)
        return table.losses[table.loss_values(state, predictions).argmax(axis=1)]


class MinimaxWeigher(RandomizedLearner, built_in=True):
    """Plays the optimal weights of the game with 0/1 losses. Regret ≤ the game's value, on fractional losses too.

    A fractional loss is imagined rounded at random, and the weights are averaged over every outcome of that rounding.
    The learner's loss is then the imagined game's in expectation, while the best expert's is no lower.
    """

    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        """The distribution [batch, experts, total] of each expert's rounded total loss."""
        if game.losses == "binary":
            return ()
        law = np.zeros((size, game.n_experts, game.horizon + 1))
        law[:, :, 0] = 1
        return (law,)

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        weights = regret_table(game).weights(state)
        if memory and (uncertain := ((memory[0] > 0).sum(axis=2) > 1).any(axis=1)).any():
            weights[uncertain] = _averaged_weights(game, state.round, memory[0][uncertain])
        return weights, memory

    def remember(self, game: ExpertsGame, state: State, played: Round, memory: Memory) -> Memory:
        chances = (played.outcomes - played.outcomes.min(axis=1, keepdims=True))[:, :, None]
        return tuple(law * (1 - chances) + np.roll(law, 1, axis=2) * chances for law in memory)

    def regret_bound(self, game: ExpertsGame) -> float:
        return minimax_value(game)


class _FollowsPaths(Player[ExpertsGame, Memory]):
    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        return (first_paths(game, size),)

    def remember(self, game: ExpertsGame, state: State, played: Round, memory: Memory) -> Memory:
        if (played.outcomes % 1).any():
            raise InputError("with switches, `minimax` can follow only losses of 0 and 1")
        return (paths_after(game, memory[0], played.outcomes)[1],)


class ShiftingLossMaker(_FollowsPaths, ExpertsAdversary, built_in=True):
    """Gives the 0/1 losses that add most to the shifting regret, now and later; the first on a tie."""

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        table = shifting_table(game)
        return table.losses[table.loss_values(state.round, memory[0], predictions).argmax(axis=1)]


class ShiftingWeigher(_FollowsPaths, ExpertsLearner, built_in=True):
    """Plays optimal weights against 0/1 losses. Its shifting regret is at most the game's value."""

    def why_unfit(self, game: ExpertsGame) -> str | None:
        return None if game.losses == "binary" else 'with switches, it needs losses="binary"'

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return shifting_table(game).weights(state.round, memory[0]), memory

    def guarantee(self, game: ExpertsGame) -> float:
        return minimax_value(game) if game.has_known_score else super().guarantee(game)


def _averaged_weights(game: ExpertsGame, round: int, law: Array) -> Array:
    supports = [np.flatnonzero(possible) for possible in law.sum(axis=0)]
    cells = np.prod([len(support) for support in supports], dtype=float) * game.n_experts
    charge(100 + cells * (1 / 10 + len(law) / 200))
    if cells > limits.ROUNDING_CELLS:
        raise InputError(
            f"`minimax` would average over more than {limits.ROUNDING_CELLS:,} roundings of these fractional losses, "
            'which is its limit; use losses="binary", a smaller game, or `mwu`'
        )
    totals = np.stack(np.meshgrid(*supports, indexing="ij"), axis=-1).reshape(-1, game.n_experts)
    table = regret_table(game).weights(State(round, totals - totals.min(axis=1, keepdims=True)))
    averages = []
    for rows in np.array_split(law, -(-len(law) * int(cells) // limits.ROUNDING_CELLS)):
        average = rows[:, 0, supports[0]] @ table.reshape(len(supports[0]), -1)
        for expert, support in enumerate(supports[1:], 1):
            average = np.einsum("bt,btr->br", rows[:, expert, support], average.reshape(len(rows), len(support), -1))
        averages.append(average)
    return np.concatenate(averages)
