"""A learner's exact best response, as its opponent and as the judge of its moves."""

from typing import Any, cast

import numpy as np

from online_agents.vec_env import SeatVecEnv
from online_games import Adversary, Game
from online_games.interface.envs import Seat
from online_games.interface.games import Array, Instances, Memory, Rng, State
from online_games.interface.search import BestResponse, outcomes_after
from online_games.interface.spaces import learner_actions

_EXPLORATION = 0.5  # each game explores at its own rate, from never up to this
_FRACTIONAL_SHARE = 0.25  # in this share of the games, exploring draws any losses in [0, 1]


class ExploringAdversary(Adversary[Game, Memory], built_in=True):
    """Asks where the searched learner is weakest, and gives the hardest answer to the move really made.

    Ties are broken at random, and some moves explore.
    """

    def __init__(self, response: BestResponse) -> None:
        self.response = response

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return _EXPLORATION * rng.random(size), rng.random(size) < _FRACTIONAL_SHARE

    def ask(self, game: Game, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        if self.response.moves.instances is None:
            return None, memory
        values = self._label_values(state)
        exploring = rng.random(len(values)) < memory[0]
        return _choose(values.max(axis=2), np.isfinite(values.min(axis=2)), exploring, rng), memory

    def answer(
        self, game: Game, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        values = self._outcome_values(game, self._on_grid(game, state, rng), instances, predictions)
        exploring = rng.random(len(values)) < memory[0]
        outcomes = self.response.moves.outcomes[_choose(values, np.isfinite(values), exploring, rng)]
        if game.has_fractional_outcomes:
            return np.where((exploring & memory[1])[:, None], rng.random(outcomes.shape), outcomes)
        return outcomes

    def improvements(self, game: Game, state: State, instances: Instances, predictions: Array, rng: Rng) -> Array:
        """How far these moves would lower the searched learner's worst case from here, in place of its own."""
        state, graph = self._on_grid(game, state, rng), self.response.graph
        if instances is None:
            searched = graph.values[state.round][graph.nodes(state)]
        else:
            searched = self._label_values(state)[np.arange(len(instances)), instances].max(axis=1)
        return searched - self._outcome_values(game, state, instances, predictions).max(axis=1)

    def _label_values(self, state: State) -> Array:
        graph = self.response.graph
        return graph.move_values(state.round, graph.nodes(state)).reshape(len(state.position), -1, 2)

    def _outcome_values(self, game: Game, state: State, instances: Instances, predictions: Array) -> Array:
        """[batch, outcomes]: this round's gain, plus what can be forced afterwards on the searched learner."""
        graph = self.response.graph
        after, gains = outcomes_after(game, state, instances, predictions, self.response.moves.outcomes)
        later = graph.values[after.round][graph.nodes(after)] if after.round < game.horizon else 0
        return (gains + later).reshape(len(predictions), -1)

    def _on_grid(self, game: Game, state: State, rng: Rng) -> State:
        """Lags off the searched grid are rounded onto it at random."""
        if not game.has_fractional_outcomes:
            return state
        steps = self.response.loss_levels - 1
        shift = 0.999 * rng.random((len(state.position), 1))
        return State(state.round, np.floor(state.position * steps + shift) / steps)


def _choose(values: Array, worth_exploring: Array, exploring: Array, rng: Rng) -> Array:
    candidates = np.where(exploring[:, None], worth_exploring, values >= values.max(axis=1, keepdims=True) - 1e-9)
    return np.asarray((candidates + rng.random(values.shape) / 2).argmax(axis=1))


class BestResponseEnv(SeatVecEnv):
    """Rewards each move by how far it lowers the worst case, which makes PPO at gamma 0 a policy iteration.

    An episode's score mixes the effects of all its moves with the opponent's exploration, and is far noisier.
    """

    best_response: ExploringAdversary

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        seat = cast(Seat, self.seat)
        predictions = learner_actions(self.game).decode(self._actions, self.num_envs)
        rewards = self.best_response.improvements(self.game, seat.state, seat.pending, predictions, self._rng)
        observations, _, ended, infos = super().step_wait()
        return observations, rewards.astype(np.float32), ended, infos
