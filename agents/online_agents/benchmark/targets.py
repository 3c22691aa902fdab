"""Suite 2's kinds of task. Each is scored from a fixed baseline, at 0, to a fixed target, at 1."""

import importlib.util
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, cast

import numpy as np

from online_agents.benchmark import judge
from online_agents.benchmark.task import ROUNDING, Fields, Task, check_agreement, is_skipped, scaled
from online_agents.random_classes import MOST_POINTS, MOST_ROWS, sample_table
from online_agents.store import is_number
from online_agents.training.api import run_training, train
from online_agents.training.runs import Run
from online_agents.training.settings import Settings
from online_games import ClassificationGame, ExpertsGame, Game, InputError, Transcript, make_player, play
from online_games.interface.classification import FiniteClass, FiniteGame, littlestone_solver
from online_games.interface.games import Rng

RECORDS = Path(__file__).with_name("records")
_TEST_STREAM = 5  # apart from every stream in random_classes.py
_BUDGET = 4_000_000  # the work of each search that a classification learner trains against


@dataclass(frozen=True)
class TargetTask(Task):
    suite = 2
    target_kind: ClassVar[str]
    score_is_upper_bound: ClassVar[bool] = True  # a stronger attack than the judge's could lower the score

    observation: str
    baseline: float
    target: float

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return super().env_kwargs | {"observation": self.observation}

    @abstractmethod
    def raw_score(self, player: Any) -> tuple[float, Transcript | None]:
        """The raw score, and the game that shows it if one game does."""

    @abstractmethod
    def possible(self) -> tuple[float, float]:
        """The least and the greatest raw score that any player can get."""

    def scored(self, player: Any) -> tuple[Fields, Transcript | None]:
        raw, sequence = (None, None) if player is None else self.raw_score(player)
        return {"score": scaled(raw, self.baseline, self.target), "raw_score": raw} | self._scale(), sequence

    def check(self, run: Fields) -> None:
        for key, value in self._scale().items():
            if run[key] != value:
                raise InputError(f"its {key} is {run[key]!r:.80}, and that of {self.name} is {value!r}")
        if is_skipped(run):
            return
        least, most = self.possible()
        if not is_number(run["raw_score"]) or not least - ROUNDING <= run["raw_score"] <= most + ROUNDING:
            raise InputError(
                f"a raw_score of {self.name} lies between {least:.6g} and {most:.6g}; got {run['raw_score']!r:.80}"
            )
        check_agreement(run, self.baseline, self.target)

    def summary(self, first_run: Fields) -> Fields:
        return {"name": self.name, "steps": self.steps} | self._scale()

    def _scale(self) -> Fields:
        fields = {"baseline": self.baseline, "target": self.target, "target_kind": self.target_kind}
        return fields | {"score_is_upper_bound": self.score_is_upper_bound}


@dataclass(frozen=True)
class AttackTask(TargetTask):
    """One deterministic episode, scored from random play to the shipped record, which it may beat."""

    target_kind, score_is_upper_bound = "record", False

    needs: str | None = None  # the package that the opponent comes from

    @property
    def record(self) -> Transcript:
        """The hardest sequence known when the suite was fixed."""
        return Transcript.load(RECORDS / f"{self.name}.json")

    def why_unavailable(self) -> str | None:
        if self.needs is None:
            return None
        if importlib.util.find_spec(self.needs) is None:
            return f"its opponent needs the package {self.needs}: pip install {self.needs}"
        record = self.record
        if not np.array_equal(self.raw_score(record)[1].predictions, record.predictions):
            return (
                f"the installed {self.needs} plays the record sequence differently, so it is another opponent; "
                "docs/benchmark.md names the version that set the record"
            )
        return None

    def train(self, seed: int) -> Run:
        return train(self.game, self.role, self.opponent, seed=seed, steps=self.steps, search=False)

    def raw_score(self, player: Any) -> tuple[float, Transcript]:
        transcript = play(self.game, self.opponent, player)
        return transcript.score, transcript

    def possible(self) -> tuple[float, float]:
        game = self.game
        most = game.horizon if self.needs else make_player(self.opponent, game, "learner").guarantee(game)
        return (-game.horizon if game.has_fractional_outcomes else 0), most

    def check_proof(self, run: Fields, sequence: Path) -> None:
        if is_skipped(run) or run["raw_score"] <= self.target + ROUNDING:
            return
        saved = Transcript.load(sequence)
        replayed = saved if self.why_unavailable() else self.raw_score(saved)[1]
        if saved.game != self.game or abs(replayed.score - run["raw_score"]) > ROUNDING:
            raise InputError(f"its raw_score beats the record, but {sequence} scores {replayed.score:.6g} in its game")


class LearnerTask(TargetTask):
    """The most that the judge forces, scored from twice the target to the target, which no learner can beat."""

    target_kind, scripted_learner = "Littlestone dimension", "conservative:halving"

    def train(self, seed: int) -> Run:
        return train(self.game, self.role, seed=seed, steps=self.steps, observation=self.observation, budget=_BUDGET)

    def raw_score(self, player: Any) -> tuple[float, Transcript]:
        game: Any = self.game
        hardest = judge.hardest_losses if isinstance(game, ExpertsGame) else judge.hardest_labels
        transcript = hardest(game, make_player(player, game, "learner"))
        return max(transcript.score, self.target), transcript  # a theorem forces the target, if the judge does not

    def possible(self) -> tuple[float, float]:
        return self.target, self.game.horizon


class ExpertsTask(LearnerTask):
    target_kind, scripted_learner = "regret forced by fair coins", "mwu:learning_rate=tuned"

    def train(self, seed: int) -> Run:
        return train(self.game, self.role, seed=seed, steps=self.steps, search=False)


def training_class(rng: Rng) -> FiniteClass:
    """A class to train on. It is drawn as the unseen classes are, from other seeds."""
    return FiniteClass(sample_table(np.random.RandomState(rng.integers(2**32))))


def unseen_class(number: int) -> FiniteClass:
    return FiniteClass(sample_table(np.random.RandomState([_TEST_STREAM, number])))


@dataclass(frozen=True)
class UnseenClassesTask(TargetTask):
    """The number of test classes on which the judge forces no more than the Littlestone dimension."""

    target_kind, scripted_learner = "every test class", "conservative:halving"

    test_numbers: tuple[int, ...]

    @property
    def game(self) -> Game:
        raise InputError(f"{self.name} has no one game, since each episode draws a class; use env_id and env_kwargs")

    @property
    def env_id(self) -> str:
        return "online_games:OnlineGames/ClassificationLearner-v0"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return super().env_kwargs | {"classes": training_class, "max_points": MOST_POINTS, "max_hypotheses": MOST_ROWS}

    def train(self, seed: int) -> Run:
        return run_training(Settings("generalist-learner", seed=seed, steps=self.steps, search=False))

    def raw_score(self, player: Any) -> tuple[float, None]:
        count = 0
        for hypotheses in map(unseen_class, self.test_numbers):
            game = cast(FiniteGame, ClassificationGame(hypotheses, **self.settings))
            dimension = littlestone_solver(hypotheses).dimension()
            count += judge.hardest_labels(game, make_player(player, game, "learner"), dimension + 1).score <= dimension
        return float(count), None

    def possible(self) -> tuple[float, float]:
        return self.baseline, self.target
