"""Players that attain the value of a finite game from every position. The first move solves it."""

import numpy as np

from online_games.classification.players.roles import FiniteAdversary, FiniteLearner, why_not_realizable
from online_games.classification.rules import FiniteGame
from online_games.classification.values import best_predictions, by_label, classification_graph
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, Rng, State
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.search.exact.values import minimax_value


def label_values(game: FiniteGame, state: State) -> Array:
    """[batch, points, 2]: what each label is worth to the adversary, apart from the learner's loss this round."""
    graph = classification_graph(game)
    return by_label(graph.move_values(state.round, graph.nodes(state)))


class DeepestRoot(FiniteAdversary, built_in=True):
    """Asks the root of a deepest tree that the version space shatters, and contradicts."""

    def why_unfit(self, game: FiniteGame) -> str | None:
        return why_not_realizable(game)

    def ask(self, game: FiniteGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return littlestone_solver(game.hypotheses).roots(state.position), memory


class MinimaxPredictor(FiniteLearner, built_in=True):
    """Makes the two labels equally costly, counting the rounds to come. In pure mode, ties go to 0."""

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return best_predictions(game, label_values(game, state)[np.arange(len(instances)), instances])[0], memory

    def guarantee(self, game: FiniteGame) -> float:
        return minimax_value(game)


class MinimaxLabeller(FiniteAdversary, built_in=True):
    """Asks the first point of greatest value, and gives the label that costs the prediction most, or 0 on a tie."""

    def ask(self, game: FiniteGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return best_predictions(game, label_values(game, state))[1].argmax(axis=1), memory

    def answer(
        self, game: FiniteGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        zero, one = label_values(game, state)[np.arange(len(instances)), instances].T
        return np.asarray(1 - predictions + one > predictions + zero, np.int64)
