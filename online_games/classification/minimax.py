"""Players that attain the value of the game from every position. The first move solves it."""

import numpy as np

from online_games.classification.adversaries import Greedy
from online_games.classification.learners import SOA
from online_games.classification.values import (
    best_predictions,
    classification_graph,
    is_littlestone_game,
    minimax_value,
    regret_table,
)
from online_games.core import fit, limits
from online_games.core.arrays import Array
from online_games.core.errors import InputError
from online_games.core.game import Instances, Round, State
from online_games.core.players import Adversary, AnyGame, Learner, Memory, Player, Rng
from online_games.experts.adversaries import Cover
from online_games.experts.learners import FollowTheLeader
from online_games.hypotheses.littlestone import littlestone_solver


def minimax_player(game: AnyGame, role: str) -> Player:
    learner: Learner
    adversary: Adversary
    if is_littlestone_game(game):
        learner, adversary = SOA(), DeepestRoot()
    elif game.kind == "classification":
        learner, adversary = MinimaxPredictor(), MinimaxLabeller()
    elif game.mode == "pure":
        learner, adversary = FollowTheLeader(), Cover()
    else:
        learner, adversary = MinimaxWeigher(), MinimaxLossMaker()
    return learner if role == "learner" else adversary


def label_values(game: AnyGame, state: State) -> Array:
    """[batch, points, 2]: what each label is worth to the adversary, apart from the learner's loss this round."""
    graph = classification_graph(game)
    return graph.move_values(state.round, graph.nodes(state)).reshape(len(state.position), -1, 2)


def costliest_labels(values: Array, predictions: Array) -> Array:
    """Given the values [batch, 2] of the labels apart from this round's loss; ties go to 0."""
    return (1 - predictions + values[:, 1] > predictions + values[:, 0]).astype(np.int64)


class DeepestRoot(Greedy):
    """Asks the root of a deepest tree that the version space shatters, and contradicts."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_finite(game) or fit.not_realizable(game)

    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return littlestone_solver(game.hypotheses).roots(state.position), memory


class MinimaxPredictor(Learner):
    """Balances what the two labels would cost in all. In pure mode, ties go to 0."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_finite(game)

    def act(self, game: AnyGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return best_predictions(game, label_values(game, state)[np.arange(len(instances)), instances])[0], memory

    def guarantee(self, game: AnyGame) -> float:
        return minimax_value(game)


class MinimaxLabeller(Adversary):
    """Asks the first point of greatest value, and gives the label that costs the prediction most."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_finite(game)

    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return best_predictions(game, label_values(game, state))[1].argmax(axis=1), memory

    def answer(
        self, game: AnyGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return costliest_labels(label_values(game, state)[np.arange(len(instances)), instances], predictions)


class MinimaxLossMaker(Adversary):
    """Gives the 0/1 losses that cost the weights most, now and later; the first on a tie."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_kind(game, "experts") or fit.not_randomized(game)

    def answer(
        self, game: AnyGame, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        table = regret_table(game)
        return table.losses[table.loss_values(state, predictions).argmax(axis=1)]


class MinimaxWeigher(Learner):
    """Plays the optimal weights of the game with 0/1 losses. Regret ≤ the game's value, on fractional losses too.

    A fractional loss is imagined rounded at random, and the weights are averaged over every outcome of that rounding.
    The learner's loss is then the imagined game's in expectation, while the best expert's is no lower.
    """

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_kind(game, "experts") or fit.not_randomized(game)

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        """The law [batch, experts, total] of each expert's rounded total loss."""
        if game.losses == "binary":
            return ()
        law = np.zeros((size, game.n_experts, game.horizon + 1))
        law[:, :, 0] = 1
        return (law,)

    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        weights = regret_table(game).weights(state)
        if memory and (uncertain := ((memory[0] > 0).sum(axis=2) > 1).any(axis=1)).any():
            weights[uncertain] = _averaged_weights(game, state.round, memory[0][uncertain])
        return weights, memory

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        chances = (played.outcomes - played.outcomes.min(axis=1, keepdims=True))[:, :, None]
        return tuple(law * (1 - chances) + np.roll(law, 1, axis=2) * chances for law in memory)

    def guarantee(self, game: AnyGame) -> float:
        return minimax_value(game)


def _averaged_weights(game: AnyGame, round: int, law: Array) -> Array:
    supports = [np.flatnonzero(possible) for possible in law.sum(axis=0)]
    cells = np.prod([len(support) for support in supports], dtype=float) * game.n_experts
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
