"""One conservative learner for every finite class, trained by imitation on classes that change with every episode."""

import functools
import itertools
from typing import Any, NamedTuple, cast

import numpy as np

from online_agents.agent import Agent
from online_agents.random_classes import held_out_stream, training_classes
from online_agents.training.learners.solver_labels import ImitationTrainee, side_dimensions
from online_agents.training.method import GeneralistMethod
from online_agents.training.settings import Settings
from online_games import ClassificationGame, InputError, conservative, make_player
from online_games.interface.classification import (
    FiniteAdversary,
    FiniteGame,
    SideObserver,
    count_votes,
    littlestone_solver,
)
from online_games.interface.envs import ClassificationLearnerVectorEnv
from online_games.interface.games import Array, Grade, Memory, Rng, State
from online_games.interface.search import worst_case_of
from online_games.interface.spaces import Encoding

_CLASSES, _GAMES_PER_CLASS, _HORIZON = 16, 16, 4  # later rounds seldom hold a case where the smaller side is right
_EPISODES_PER_FIT, _UPDATES, _LEARNING_RATE = 40, 1000, 1e-2
_TEST_CLASSES, _VALIDATION_CLASSES = 100, 20  # of each kind: easy and hard for conservative Halving


class HeldOut(NamedTuple):
    game: FiniteGame
    dimension: int
    halving: float  # conservative Halving's worst case

    @property
    def is_hard(self) -> bool:
        return self.halving > self.dimension


class _EvenSplitter(FiniteAdversary, built_in=True):
    """Asks a point whose minority is at least two thirds of the largest, and contradicts the prediction."""

    def ask(self, game: FiniteGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        votes = count_votes(state.position, game.hypotheses.columns)
        minorities = np.minimum(votes[:-1], votes[-1] - votes[:-1])
        return (minorities * rng.uniform(1, 1.5, minorities.shape)).argmax(axis=0), memory


class GeneralistLearner(GeneralistMethod):
    """Scores a learner by the classes on which its worst case is Ldim. One set draws the curve; another tests."""

    name, opponent, default_steps = "generalist-learner", "search over mistakes", 81_920
    optimum = Grade(2 * _TEST_CLASSES, 2 * _TEST_CLASSES, "every test class")
    measure_is_rough = True
    trainee: ImitationTrainee

    @classmethod
    def for_settings(cls, settings: Settings) -> "GeneralistLearner | None":
        if settings.role != "generalist-learner":
            return None
        if settings.observation not in (None, "sides"):
            raise InputError('the generalist learner reads observation="sides" alone')
        return cls(settings)

    def __init__(self, settings: Settings) -> None:
        self.trainee = ImitationTrainee.of_network(
            Encoding(ClassificationGame(), "learner", "sides"), "sides", settings.seed
        )
        self._untrained, self._seed, self._is_tested = self.trainee.frozen(), settings.seed, settings.search

    def advance(self, most_steps: int) -> None:
        for _ in range(_EPISODES_PER_FIT):
            if self.trainee.steps < most_steps:
                self._play_episode()
        self.trainee.fit_evenly(_UPDATES, _LEARNING_RATE)

    def measure(self, agent: Agent) -> float:
        classes = held_out("validation", _VALIDATION_CLASSES)
        return count_classes(classes, agent).at_ldim * _TEST_CLASSES / _VALIDATION_CLASSES

    def grade(self, agent: Agent) -> Grade:
        if not self._is_tested:
            return self.quick_grade(agent)
        classes = held_out("learner test", _TEST_CLASSES)
        trained, untrained = count_classes(classes, agent), count_classes(classes, self._untrained)
        beside = {
            "conservative halving": _TEST_CLASSES,
            "untrained network": untrained.at_ldim,
            f"Ldim on the {_TEST_CLASSES} hard classes": trained.hard_at_ldim,
            f"Ldim on the {_TEST_CLASSES} hard classes, untrained": untrained.hard_at_ldim,
            "worse than conservative halving": trained.worse_than_halving,
            "worse than conservative halving, untrained": untrained.worse_than_halving,
        }
        method = "unseen classes on which its exact worst case is Ldim"
        return Grade(trained.at_ldim, trained.at_ldim, method, beside=beside)

    @functools.cached_property
    def _env(self) -> ClassificationLearnerVectorEnv:
        """Made at the first episode, so that a resumed run draws other classes than it began with."""
        classes = training_classes((self._seed + self.trainee.steps * 2654435761) % 2**32, _GAMES_PER_CLASS)
        size = _CLASSES * _GAMES_PER_CLASS
        return ClassificationLearnerVectorEnv(size, _EvenSplitter(), observation="sides", horizon=_HORIZON, **classes)

    def _play_episode(self) -> None:
        """The learner errs in every round that can teach it anything, so its version space is the game's own."""
        env = self._env
        observations, _ = env.reset(seed=(self._seed << 32) + self.trainee.steps)
        games = cast(tuple[FiniteGame, ...], env.games)
        for _ in range(_HORIZON):
            shown, spaces = observations, [state.position for state in env.seat.states()]
            observations, *_, info = env.step(self.trainee.predict(shown))
            for _, group in itertools.groupby(range(env.num_envs), lambda row: id(games[row])):
                rows = list(group)
                stacked = np.concatenate([spaces[row] for row in rows])
                self.trainee.show(
                    shown[rows], side_dimensions(games[rows[0]].hypotheses, stacked, info["instance"][rows])
                )


class ClassCounts(NamedTuple):
    """The numbers of held-out classes on which a learner's worst case is Ldim, or is above Halving's."""

    at_ldim: int
    hard_at_ldim: int
    worse_than_halving: int


@functools.cache
def held_out(stream: str, count: int) -> list[HeldOut]:
    """The stream's first `count` classes on which conservative Halving is optimal, then as many where it is not."""
    kinds: tuple[list[HeldOut], list[HeldOut]] = [], []
    for hypotheses in held_out_stream(stream):
        # Neither learner can err more often than this horizon, so it does not bind.
        game = cast(FiniteGame, ClassificationGame(hypotheses, max(1, len(hypotheses).bit_length() - 1)))
        dimension = littlestone_solver(hypotheses).dimension()
        drawn = HeldOut(game, dimension, _worst_case(game, dimension, conservative("halving")))
        if len(kinds[drawn.is_hard]) < count:
            kinds[drawn.is_hard].append(drawn)
        if min(map(len, kinds)) == count:
            break
    return [*kinds[0], *kinds[1]]


def count_classes(classes: list[HeldOut], agent: Agent) -> ClassCounts:
    worst = [(held, _worst_case(held.game, held.dimension, agent)) for held in classes]
    return ClassCounts(
        sum(mistakes == held.dimension for held, mistakes in worst),
        sum(mistakes == held.dimension and held.is_hard for held, mistakes in worst),
        sum(mistakes > held.halving for held, mistakes in worst),
    )


def _worst_case(game: FiniteGame, dimension: int, learner: Any) -> float:
    """The exact worst case of a learner that keeps the halving bound. Where that bound is Ldim, it needs no search."""
    if SideObserver(game).halving_bound(game.start().position)[0] == dimension:
        return dimension
    return worst_case_of(game, make_player(learner, game, "learner")).lower
