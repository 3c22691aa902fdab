"""One adversary for every finite class, trained against SOA on classes that change with every episode."""

from typing import Any, cast

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn, VecEnvWrapper

from online_agents.agent import Agent
from online_agents.random_classes import held_out_classes, training_classes
from online_agents.training.method import GeneralistMethod
from online_agents.training.ppo import PPOMethod, PPOTrainee
from online_agents.training.recipes import GENERALIST, N_ENVS, Recipe
from online_agents.training.settings import Settings
from online_agents.vec_env import SeatVecEnv, make_vec_env
from online_games import ClassificationGame, minimax_value, play
from online_games.interface.classification import FiniteGame, littlestone_solver
from online_games.interface.games import Grade, State
from online_games.interface.spaces import Encoding

_GAMES_PER_CLASS, _HORIZON = 4, 6
_TEST_CLASSES, _VALIDATION_CLASSES = 100, 200


class JudgedMoves(VecEnvWrapper):
    """The solver judges each move: its reward is the mistake made, less the Littlestone dimension given up for it."""

    def reset(self) -> VecEnvObs:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        games, states = self.games, self.seat.states()  # taken first, since the last step draws new classes
        observations, mistakes, ended, infos = self.venv.step_wait()
        rewards = [_judged(*each) for each in zip(games, states, mistakes, infos, strict=True)]
        return observations, np.array(rewards, np.float32), ended, infos


def _judged(game: FiniteGame, state: State, mistake: float, info: dict[str, Any]) -> float:
    left = game.positions.record(state.position, np.array([info["instance"]]), np.array([info["label"]]))[0]
    before, after = littlestone_solver(game.hypotheses).dimensions(np.concatenate([state.position, left])).tolist()
    # A round without a mistake keeps the value, but a policy that liked such rounds would play them for ever.
    wasted = mistake == 0 and before > 0
    return mistake + after - before - wasted


class Generalist(GeneralistMethod, PPOMethod):
    """Scores an adversary by the classes on which it forces Ldim. One set picks the agent, and another tests it."""

    name = "generalist"
    rollouts_per_measure = 8
    optimum = Grade(_TEST_CLASSES, _TEST_CLASSES, "every test class")

    @classmethod
    def for_settings(cls, settings: Settings) -> "Generalist | None":
        return cls(GENERALIST.chosen_by(settings), settings.seed) if settings.role == "generalist" else None

    def __init__(self, recipe: Recipe, seed: int) -> None:
        options = training_classes(seed, _GAMES_PER_CLASS)
        options |= {"horizon": _HORIZON, "observation": recipe.observation}
        env = make_vec_env("OnlineGames/ClassificationAdversary-v0", N_ENVS, opponent="soa", **options)
        super().__init__(PPOTrainee(cast(SeatVecEnv, JudgedMoves(env)), recipe, seed, gamma=0))
        # The weights fit any class, so the agent is stored as a player of the default game, with no padding.
        self.trainee.encoding = Encoding(ClassificationGame(), "adversary", recipe.observation)
        self._validation = list(map(ClassificationGame, held_out_classes("validation", _VALIDATION_CLASSES)))
        self._untrained = self.trainee.frozen()

    def measure(self, agent: Agent) -> float:
        return _forced(self._validation, agent) * _TEST_CLASSES / _VALIDATION_CLASSES

    def grade(self, agent: Agent) -> Grade:
        test = list(map(ClassificationGame, held_out_classes("adversary test", _TEST_CLASSES)))
        beside = {"greedy": _forced(test, "greedy"), "untrained network": _forced(test, self._untrained)}
        count = _forced(test, agent)
        return Grade(count, count, "unseen classes on which it forces Ldim", beside=beside)


def _forced(games: list[ClassificationGame], adversary: Any) -> float:
    return float(sum(play(game, "soa", adversary).score == minimax_value(game) for game in games))
