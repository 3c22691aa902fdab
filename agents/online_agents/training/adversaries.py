"""Training an adversary against one learner."""

import contextlib

from online_agents.agent import Agent
from online_agents.training.best_response import SEARCH_BUDGET
from online_agents.training.method import hardest_of
from online_agents.training.ppo import PPOMethod, PPOTrainee
from online_agents.training.recipes import recipe_for
from online_agents.training.settings import Settings
from online_games.adapters.players import make_player
from online_games.core.errors import BudgetExceeded
from online_games.core.game import Game
from online_games.core.grades import ROUNDING, Grade
from online_games.core.transcript import Transcript
from online_games.matches import play
from online_games.search.attack import grade_learner
from online_games.search.exhaustive import BestResponse


class AdversaryTraining(PPOMethod):
    """The optimum is the learner's worst case."""

    name = "attack"

    @classmethod
    def for_settings(cls, settings: Settings) -> "AdversaryTraining | None":
        return cls(settings.game, settings) if settings.game is not None and settings.role == "adversary" else None

    def __init__(self, game: Game, settings: Settings) -> None:
        self._game = game.in_expectation()
        recipe = recipe_for(game, "adversary").chosen_by(settings)
        super().__init__(PPOTrainee.seated(self._game, "adversary", settings.opponent, recipe, settings.seed))
        self._learner = make_player(self.trainee.env.seat.opponent, self._game, "learner")
        self.opponent, self.optimum = self._learner.name, grade_learner(game, self._learner, budget=settings.budget)
        self._beside = self.optimum.beside
        if self.optimum.on_grid and not self.optimum.exact:
            self._search_finer_grids()

    def _search_finer_grids(self) -> None:
        """So that training does not stop at the worst of the 0/1 losses when fractional ones are known to be worse."""
        with contextlib.suppress(BudgetExceeded):
            for levels in (3, 5):
                response = BestResponse(self._game, self._learner, levels, SEARCH_BUDGET)
                if response.graph.value > self.optimum.lower + ROUNDING:
                    self.optimum = response.grade()

    def measure(self, agent: Agent) -> float:
        return self.grade(agent).lower

    def grade(self, agent: Agent) -> Grade:
        transcript = play(self._game, self._learner, agent)
        score, is_random = transcript.score, self.optimum.of_random_learner
        beats_what_is_known = score > self.optimum.lower + (ROUNDING if self.optimum.on_grid else 0)
        if beats_what_is_known and not self.optimum.exact and not is_random:
            self.optimum = Grade.of(transcript, "attack by the trained adversary", self.optimum.upper)
        method = "one episode against a random learner" if is_random else "one deterministic episode"
        return Grade(score, score, method, transcript, beside=self._beside)

    def hardest(self, grade: Grade) -> Transcript | None:
        return hardest_of(grade.transcript, self.optimum.transcript)
