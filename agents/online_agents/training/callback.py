"""Grades a user's own Stable-Baselines3 run as it goes."""

import contextlib
import hashlib
import io
import pickle
from pathlib import Path
from typing import Any, NamedTuple

from stable_baselines3.common.callbacks import BaseCallback

from online_agents.attacks.networks import attack_network
from online_agents.grading.episodes import ESTIMATE, grade_adversary
from online_agents.training.isolation import isolated
from online_agents.training.learners.best_response_env import ExploringAdversary
from online_agents.training.settings import is_standard
from online_games import Adversary, BudgetExceeded, Game, InputError, Learner, Transcript, make_player
from online_games.interface.envs import PooledSeat, make_opponent
from online_games.interface.files import storage
from online_games.interface.games import TOLERANCE, AdversaryMixture, limits, replay_of, require_game
from online_games.interface.players import frozen
from online_games.interface.search import BestResponse, grade_learner, on_average
from online_games.interface.spaces import has_memory

_BUDGET = 3_000_000  # a few seconds a grading, at most


class Grading(NamedTuple):
    """One grading by a `GradeCallback`.

    Attributes:
        steps: The model's timesteps.
        score: A learner's worst case, or a lower bound on it; or an estimate, where its draws matter and the game is
            large. For an adversary, the score of its one deterministic episode, or a mean if its opponent is random.
        upper: A proved upper bound on the number that `score` stands for.
        exact: Whether `score` is that number itself.
        method: Where the score came from.
        transcript: The hardest game found, if there is one.
    """

    steps: int
    score: float
    upper: float
    exact: bool
    method: str
    transcript: Transcript | None


class GradeCallback(BaseCallback):
    """Grades the model of any Stable-Baselines3 run at its start, at intervals and at its end, and keeps the best.

    It logs `grade/score`, `grade/upper`, `grade/exact`, `grade/method` and `grade/best`. An adversary is graded against
    its env's opponent. The run's random state is left alone.

    Args:
        game: The game to grade in, which must have the env's spaces.
        every: The timesteps between gradings, counted over all the envs.
        refresh_opponent: After each grading of a learner, make the attack on it the env's opponent.
        save_path: A directory for `best_model.zip` and, under VecNormalize, its `vec_normalize.pkl`.
        budget: The work allowed to each search.
        overwrite: Replace files of those names that this callback did not write. Without it, they are an error.

    Attributes:
        history: Every grading so far, with `steps`, `score`, `upper`, `exact`, `method` and `transcript`.
        best: The first grading with the best score.
        best_model: A copy of the model at that grading, with its normalisation. It serves as a player.
    """

    def __init__(
        self,
        game: Game,
        every: int = 10_000,
        refresh_opponent: bool = False,
        *,
        save_path: storage.PathLike | None = None,
        budget: int = _BUDGET,
        overwrite: bool = False,
    ) -> None:
        super().__init__()
        require_game(game)
        self.game, self.every, self.refresh_opponent = game, limits.whole_number("every", every), refresh_opponent
        self.save_path = None if save_path is None else Path(save_path)
        self.budget = limits.whole_number("budget", budget)
        self.overwrite = overwrite
        self._written: dict[str, bytes | None] = {}  # the digests of the files that this callback wrote
        self.history: list[Grading] = []
        self.best: Grading | None = None
        self.best_model: Any = None
        self._first_opponent: Any = None
        self._due = 0

    def _on_training_start(self) -> None:
        seat = self._seat()
        self._role = seat.role
        if self.refresh_opponent and seat.role != "learner":
            raise InputError("refresh_opponent needs a learner to attack, and this model is an adversary")
        if self.refresh_opponent and (isinstance(seat, PooledSeat) or seat.game != self.game):
            raise InputError(f"refresh_opponent needs the env to play the game that is graded, which is {self.game}")
        if self._first_opponent is None:
            self._first_opponent = seat.next_opponent
        self._grade()

    def _on_step(self) -> bool:
        if self.num_timesteps >= self._due:
            self._grade()
        return True

    def _on_training_end(self) -> None:
        self._grade()

    def _seat(self) -> Any:
        if not self.training_env.has_attr("seat"):
            raise InputError("GradeCallback needs a model that trains on one of the OnlineGames envs")
        return self.training_env.get_attr("seat", [0])[0]

    def _grade(self) -> None:
        steps, game = self.model.num_timesteps, self.game.in_expectation()
        with isolated():
            model = frozen(self.model)
            if self._role == "learner":
                learner = make_player(model, game, "learner")
                grading = _of_learner(game, learner, steps, self.budget)
                if self.refresh_opponent:
                    self._refresh(learner, grading.transcript)
            else:
                opponent = make_opponent(self._seat().opponent_setting(), game, "learner")
                grading = _of_adversary(game, opponent, make_player(model, game, "adversary"), steps)
        self.history.append(grading)
        sign = 1 if self._role == "adversary" else -1
        if self.best is None or sign * (grading.score - self.best.score) > TOLERANCE:
            if self.save_path is not None:
                self._save(self.save_path)
            self.best, self.best_model = grading, model
        logged = {"score": grading.score, "upper": grading.upper, "exact": int(grading.exact), "best": self.best.score}
        for key, value in logged.items():
            self.logger.record(f"grade/{key}", value)
        self.logger.record("grade/method", grading.method, exclude="tensorboard")
        self.logger.record("time/total_timesteps", steps, exclude="tensorboard")
        self.logger.dump(steps)
        self._due = (steps // self.every + 1) * self.every

    def _refresh(self, learner: Learner, hardest: Transcript | None) -> None:
        """Makes an attack the opponent. A fixed sequence would be learnt by heart, so the first opponent plays too."""
        attack = _adaptive_attack(self.game.in_expectation(), learner, self.budget)
        if attack is None and hardest is not None:
            attack = AdversaryMixture([replay_of(hardest), self._first_opponent])
        if attack is not None:
            self.training_env.env_method("set_opponent", attack)

    def _save(self, directory: Path) -> None:
        content, normaliser = io.BytesIO(), self.model.get_vec_normalize_env()
        self.model.save(content)
        statistics = None if normaliser is None else pickle.dumps(normaliser)
        files = {"best_model.zip": content.getvalue(), "vec_normalize.pkl": statistics}
        for name in () if self.overwrite else files:
            if _digest(directory / name) not in (None, self._written.get(name)):
                raise InputError(
                    f"{directory / name} was not written by this callback; choose another save_path, or pass "
                    "overwrite=True to replace it"
                )
        for name, data in files.items():
            if data is None:
                (directory / name).unlink(missing_ok=True)
            else:
                storage.write_whole(directory / name, data)
            self._written[name] = _digest(directory / name)


def _digest(path: Path) -> bytes | None:
    return hashlib.sha256(path.read_bytes()).digest() if path.exists() else None


def _of_learner(game: Game, learner: Learner, steps: int, budget: int) -> Grading:
    if game.has_chance:
        return _over_draws(game, learner, steps, budget)
    grade, hardest = attack_network(game, learner, grade_learner(game, learner, budget=budget), budget, 0)
    score = grade.lower if hardest is None else max(grade.lower, hardest.score)
    source = grade.method if hardest is None or score == grade.lower else hardest.adversary
    return Grading(steps, score, grade.upper, grade.exact, source if grade.exact else f"lower bound: {source}", hardest)


def _over_draws(game: Game, learner: Learner, steps: int, budget: int) -> Grading:
    """The transcript is one sample here, so its own score proves nothing."""
    grade = grade_learner(game, learner, budget=budget)
    if grade.of_random_learner:  # its lower bound is the game's value, which is the same for every model
        grade = on_average(game, learner, grade, budget)
    if grade.estimate is None:
        score, source = grade.lower, grade.method if grade.exact else f"lower bound: {grade.method}"
    else:
        score, source = grade.estimate, f"estimate: mean of {grade.runs} games on one sequence"
    return Grading(steps, score, grade.upper, grade.exact, f"{source}, {grade.scope}", grade.transcript)


def _of_adversary(game: Game, learner: Learner, adversary: Adversary, steps: int) -> Grading:
    played = grade_learner(game, learner, attackers=[adversary], search=False)
    grade = grade_adversary(game, learner, adversary, played.of_random_learner)
    score, method = (grade.beside[ESTIMATE], ESTIMATE) if grade.of_random_learner else (grade.lower, grade.method)
    return Grading(steps, score, float(grade.upper), grade.exact, method, grade.transcript)


def _adaptive_attack(game: Game, learner: Learner, budget: int) -> Adversary | None:
    """The best response from every position, if the learner has no memory and the search fits the budget."""
    if is_standard(game) and not (game.is_real or game.is_played_whole) and not has_memory(game, learner):
        with contextlib.suppress(BudgetExceeded):
            return ExploringAdversary(BestResponse(game, learner, budget=budget))
    return None
