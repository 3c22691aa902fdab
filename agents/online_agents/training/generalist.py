"""One adversary for every finite class, trained against SOA on classes that change with every episode."""

from typing import Any, cast

import numpy as np

from online_agents.agent import Agent
from online_agents.training.ppo import PPOMethod, PPOTrainee
from online_agents.training.recipes import GENERALIST, Recipe
from online_agents.training.settings import Settings
from online_agents.vec_env import SeatVecEnv
from online_games.classification.game import ClassificationGame, FiniteGame
from online_games.core.arrays import Array
from online_games.core.grades import Grade
from online_games.envs.seat import Seat, make_seat
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.hypotheses.samplers import MOST_POINTS, held_out_classes, sample_table, training_stream
from online_games.matches import play
from online_games.search.values import minimax_value

_CLASSES, _GAMES_PER_CLASS, _HORIZON = 16, 4, 6
_TEST_CLASSES, _VALIDATION_CLASSES = 100, 200


class ManyClassesEnv(SeatVecEnv):
    """Tables are padded with settled points to one width, which `PointPolicy` does not notice.

    The solver judges each move: its reward is the mistake made, less the Littlestone dimension given up for it.
    """

    def __init__(self, observation: str, seed: int) -> None:
        self._tables, self._observation = training_stream(seed), observation
        super().__init__(self._next_game(), "adversary", "soa", _CLASSES * _GAMES_PER_CLASS, observation)
        self._seats: list[Seat] = []

    def reset(self) -> Array:
        games = [self._next_game() for _ in range(_CLASSES)]
        self._seats = [make_seat(game, "adversary", "soa", _GAMES_PER_CLASS, self._observation) for game in games]
        return np.concatenate([seat.reset(self._rng) for seat in self._seats])

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        steps = map(self._judged_step, self._seats, np.split(self._actions, _CLASSES))
        observations, rewards = map(np.concatenate, zip(*steps, strict=True))
        ended = not self._seats[0].running
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        return self.reset() if ended else observations, rewards, np.full(self.num_envs, ended), infos

    def _judged_step(self, seat: Seat, actions: Array) -> tuple[Array, Array]:
        dimensions = littlestone_solver(cast(FiniteGame, seat.game).hypotheses).dimensions
        before = dimensions(seat.state.position)
        observations, gains = seat.step(actions, self._rng)
        # A round without a mistake keeps the value, but a policy that liked such rounds would play them for ever.
        wasted = (gains == 0) & (before > 0)
        return observations, gains + dimensions(seat.state.position) - before - wasted

    def _next_game(self) -> ClassificationGame:
        table = sample_table(self._tables)
        return ClassificationGame(np.pad(table, ((0, 0), (0, MOST_POINTS - table.shape[1]))), _HORIZON)


class Generalist(PPOMethod):
    """Scored by the classes on which it forces Ldim mistakes. One set picks the checkpoint; another tests it."""

    name = "generalist"
    rollouts_per_measure = 8
    optimum = Grade(_TEST_CLASSES, _TEST_CLASSES, "every test class")

    @classmethod
    def for_settings(cls, settings: Settings) -> "Generalist | None":
        return cls(GENERALIST.chosen_by(settings), settings.seed) if settings.role == "generalist" else None

    def __init__(self, recipe: Recipe, seed: int) -> None:
        super().__init__(PPOTrainee(ManyClassesEnv(recipe.observation, seed), recipe, seed, gamma=0))
        self._validation = list(map(ClassificationGame, held_out_classes("validation", _VALIDATION_CLASSES)))
        self._test = list(map(ClassificationGame, held_out_classes("test", _TEST_CLASSES)))
        rivals = {"greedy": "greedy", "untrained network": self.trainee.frozen()}
        self._rivals = {name: _forced(self._test, rival) for name, rival in rivals.items()}

    def measure(self, agent: Agent) -> float:
        return _forced(self._validation, agent) * _TEST_CLASSES / _VALIDATION_CLASSES

    def grade(self, agent: Agent) -> Grade:
        count = _forced(self._test, agent)
        return Grade(count, count, "unseen classes on which it forces Ldim", beside=self._rivals)


def _forced(games: list[ClassificationGame], adversary: Any) -> float:
    return float(sum(play(game, "soa", adversary).score == minimax_value(game) for game in games))
