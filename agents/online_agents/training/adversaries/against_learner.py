"""Grading an adversary against one learner as it trains, and training it by PPO."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from online_agents.agent import Agent
from online_agents.grading.episodes import ESTIMATE, grade_adversary, one_episode
from online_agents.training.learners.best_response import SEARCH_BUDGET
from online_agents.training.method import Method, hardest_of
from online_agents.training.ppo import PPOMethod, PPOTrainee
from online_agents.training.recipes import N_ENVS, recipe_for
from online_agents.training.settings import Settings
from online_agents.vec_env import SeatVecEnv
from online_games import BudgetExceeded, Game, Learner, Transcript, make_player
from online_games.interface.games import ROUNDING, Grade, baselines_of
from online_games.interface.players import frozen
from online_games.interface.search import BestResponse, attack_learner, grade_learner

OWN_EPISODE = "best training episode"


def learner_to_face(game: Game, settings: Settings) -> Learner:
    """The run's opponent as it is now, or else the game's default learner."""
    opponent = baselines_of(game, "learner").default if settings.opponent is None else frozen(settings.opponent)
    return make_player(opponent, game.in_expectation(), "learner")


class AdversaryMethod(Method):
    """Grades an adversary by one episode, or a mean if its learner is random.

    The optimum is the learner's worst case. With losses in [0, 1] it is known only on a grid, and training stops when
    the agent matches that figure. If the agent beats it, the optimum becomes a pair of bounds and training goes on.
    """

    def _face(self, game: Game, learner: Learner, settings: Settings) -> None:
        """Finds the optimum and the untrained network's score, so call it before the trainee has learnt anything."""
        self._game, self._learner, self._budget = game.in_expectation(), learner, settings.budget
        self.opponent, self.optimum = learner.name, grade_learner(game, learner, budget=settings.budget)
        self._attack = self.optimum
        if self.optimum.on_grid and not self.optimum.exact:
            self._search_finer_grids()
        self._untrained = self._episode_of(self.trainee.frozen("the untrained network"))
        self._found: dict[str, Transcript] = {}  # the hardest sequence from each source in training
        self._earlier: Transcript | None = None
        self._raise_bound(self._untrained)

    def recall(self, hardest: Transcript) -> None:
        if hardest.adversary == "agent":  # the resumed agent may no longer play this sequence
            hardest = replace(hardest, adversary="an earlier agent")
        self._earlier = hardest  # against a random learner, a replay would be another draw
        if (again := self._episode_of(hardest)) is not None:
            self._earlier = replace(again, adversary=hardest.adversary)
            self._raise_bound(self._earlier)

    def measure(self, agent: Agent) -> float:
        grade = self.quick_grade(agent)
        return grade.beside.get(ESTIMATE, grade.lower)

    def quick_grade(self, agent: Agent) -> Grade:
        adversary = make_player(agent, self._game, "adversary")
        grade = grade_adversary(self._game, self._learner, adversary, self.optimum.of_random_learner)
        if grade.of_random_learner:
            self._note_randomness()
            return grade
        beats_what_is_known = grade.lower > self.optimum.lower + (ROUNDING if self.optimum.on_grid else 0)
        if beats_what_is_known and not self.optimum.exact:
            self.optimum = replace(grade, upper=self.optimum.upper, method="attack by the trained adversary")
        others = {"attack": self._attack.transcript, "untrained network": self._untrained, **self._found}
        beside = {name: found.score for name, found in others.items() if found is not None} | dict(self._attack.beside)
        return replace(grade, beside=beside)

    def grade(self, agent: Agent) -> Grade:
        if self._attack.on_grid and not self._attack.exact:  # only a grid was searched, and `attack` goes beyond it
            self._attack = attack_learner(self._game, self._learner, self._budget)
            if self._attack.of_random_learner:
                self._note_randomness()
        return self.quick_grade(agent)

    def hardest(self, grade: Grade) -> Transcript | None:
        return hardest_of(grade.transcript, self._hardest_known())

    def _hardest_known(self) -> Transcript | None:
        return hardest_of(self.optimum.transcript, self._attack.transcript, self._earlier, *self._found.values())

    def _note_episode(self, transcript: Transcript, source: str = OWN_EPISODE) -> None:
        if (again := self._episode_of(transcript)) is not None:
            if source not in self._found or again.score > self._found[source].score:
                self._found[source] = replace(again, adversary=f"the {source}")
            self._raise_bound(self._found[source])

    def _episode_of(self, adversary: Agent | Transcript) -> Transcript | None:
        """The adversary's game, or None if the learner is random. A learner that seldom draws may first do so here."""
        if self.optimum.of_random_learner:
            return None
        transcript, drew = one_episode(self._game, self._learner, make_player(adversary, self._game, "adversary"))
        if drew:
            self._note_randomness()
        return None if drew else transcript

    def _note_randomness(self) -> None:
        if not self.optimum.of_random_learner:
            least, method = self._game.value_bounds()[0], "theorem; the learner is random"
            self.optimum = self._attack = Grade(least, self._game.score_bounds[1], method, of_random_learner=True)

    def _raise_bound(self, found: Transcript | None) -> None:
        """Raises the optimum's lower bound to this game. A maximum over a grid stays, since training stops at it."""
        known = self.optimum
        is_open = not (known.exact or known.on_grid or known.of_random_learner)
        if is_open and found is not None and found.score > known.lower:
            self.optimum = Grade.of(found, f"attack by {found.adversary}", known.upper)

    def _search_finer_grids(self) -> None:
        """Tries fractional losses, so that training does not stop at the worst 0/1 sequence when those do better."""
        with contextlib.suppress(BudgetExceeded):
            for levels in (3, 5):
                response = BestResponse(self._game, self._learner, levels, SEARCH_BUDGET)
                if response.graph.value > self.optimum.lower + ROUNDING:
                    self.optimum = response.grade()


class AdversaryTraining(AdversaryMethod, PPOMethod):
    """Stable-Baselines3's PPO on the adversary's env, with the env's own rewards."""

    name = "attack"

    @classmethod
    def for_settings(cls, settings: Settings) -> "AdversaryTraining | None":
        return cls(settings.game, settings) if settings.game is not None and settings.role == "adversary" else None

    def __init__(self, game: Game, settings: Settings) -> None:
        recipe = recipe_for(game, "adversary").chosen_by(settings)
        env = _RecordingEnv(game.in_expectation(), settings.opponent, recipe.observation, self._note_episode)
        super().__init__(PPOTrainee(env, recipe, settings.seed))
        self._face(game, make_player(env.seat.opponent, env.game, "learner"), settings)


class _RecordingEnv(SeatVecEnv):
    """Calls `note` with each episode that is the hardest so far."""

    def __init__(self, game: Game, opponent: Any, observation: str, note: Callable[[Transcript], None]) -> None:
        super().__init__(game, "adversary", opponent, N_ENVS, observation)
        self.seat.keeps_history, self._note, self._record = True, note, -float("inf")

    def _report_episodes(self, infos: list[dict[str, Any]]) -> None:
        super()._report_episodes(infos)
        row = int(self.seat.scores.argmax())
        if self.seat.scores[row] > self._record and (transcript := self.seat.transcript(row)) is not None:
            self._record = transcript.score
            self._note(transcript)
