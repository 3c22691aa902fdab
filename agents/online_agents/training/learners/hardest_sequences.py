"""Training a learner where no exhaustive search fits: PPO against the hardest sequences that attacks have found.

A short attack follows every few rollouts. The learner then faces the last sequences found, and the env's scripted
adversaries. The latest agent is kept, since a low figure may only mean a weak attack. This method ends far from the
optimum, so it is the last that `train` tries.
"""

from collections import deque

from online_agents.agent import Agent
from online_agents.attacks.networks import attack_network
from online_agents.training.ppo import PPOMethod, PPOTrainee
from online_agents.training.recipes import hardest_sequence_recipe
from online_agents.training.settings import Settings
from online_games import Adversary, Game, make_player
from online_games.interface.games import AdversaryMixture, Grade, replay_of
from online_games.interface.search import game_value, grade_learner

_ATTACK_BUDGET = 200_000
_SEQUENCES_KEPT = 3


class HardestSequenceTraining(PPOMethod):
    """With a fixed opponent the learner faces only that, and the attacks serve to grade it."""

    name = "hardest-sequences"
    rollouts_per_measure, measure_is_rough = 3, True

    @classmethod
    def for_settings(cls, settings: Settings) -> "HardestSequenceTraining | None":
        return cls(settings.game, settings) if settings.game is not None and settings.role == "learner" else None

    def __init__(self, game: Game, settings: Settings) -> None:
        self._game, self._settings = game.in_expectation(), settings
        recipe = hardest_sequence_recipe(game).chosen_by(settings)
        super().__init__(PPOTrainee.seated(self._game, "learner", settings.opponent, recipe, settings.seed))
        self._scripted = self.trainee.env.seat.opponent
        self._replays: deque[Adversary] = deque(maxlen=_SEQUENCES_KEPT)
        if settings.opponent is None:
            self.opponent = "the hardest sequences found"
        self.optimum = game_value(game, settings.budget)

    def measure(self, agent: Agent) -> float:
        found = self.quick_grade(agent)
        if self._settings.opponent is None and found.transcript is not None:
            self._replays.append(replay_of(found.transcript, "a sequence found in training"))
            # A few fixed sequences would be learnt by heart, so the scripted adversaries keep a share of the episodes.
            self.trainee.face(AdversaryMixture([*self._replays, self._scripted]))
        return found.lower

    def quick_grade(self, agent: Agent) -> Grade:
        return grade_learner(self._game, make_player(agent, self._game, "learner"), budget=_ATTACK_BUDGET)

    def grade(self, agent: Agent) -> Grade:
        learner, budget = make_player(agent, self._game, "learner"), self._settings.budget
        grade = grade_learner(self._game, learner, budget=budget, attackers=self._replays)
        return attack_network(self._game, learner, grade, budget, self._settings.seed)[0]
