"""Training a learner where no search can grade it: against a pool of frozen attackers, which train against it."""

import dataclasses

import numpy as np

from online_agents.agent import Agent
from online_agents.attacks.networks import attack_network
from online_agents.training.ppo import PPOMethod, PPOTrainee
from online_agents.training.recipes import recipe_for, self_play_recipe
from online_agents.training.settings import Settings
from online_games.interface.games import Adversary, AdversaryMixture, Game, Grade, LearnerMixture, Player
from online_games.interface.players import make_player
from online_games.interface.search import attack_by_play, game_value, grade_learner, play

_POOL_SIZE, _OLDER_OPPONENTS = 32, 2
_FINAL_ATTACK_SHARE = 0.25  # of the learner's steps


class Pool:
    """Frozen players. When it is full, a random older one leaves."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.members: list[Player] = []
        self._rng = rng

    def add(self, player: Player) -> None:
        if len(self.members) == _POOL_SIZE:
            del self.members[self._rng.integers(_POOL_SIZE)]
        self.members.append(player)

    def opponents(self) -> list[Player]:
        """The newest, and a few drawn from the whole pool."""
        return [self.members[index] for index in (-1, *self._rng.integers(len(self.members), size=_OLDER_OPPONENTS))]


class SelfPlay(PPOMethod):
    """With a fixed opponent the learner faces only that, and the attacker serves to grade it."""

    name = "selfplay"
    rollouts_per_measure = 3

    @classmethod
    def for_settings(cls, settings: Settings) -> "SelfPlay | None":
        return cls(settings.game, settings) if settings.game is not None and settings.role == "learner" else None

    def __init__(self, game: Game, settings: Settings) -> None:
        opponent, seed, budget = settings.opponent, settings.seed, settings.budget
        recipe = self_play_recipe(game).chosen_by(settings)
        self._game, self._budget, self._fixed = game.in_expectation(), budget, opponent is not None
        self._seed = seed
        self._attacker = PPOTrainee.seated(self._game, "adversary", None, recipe_for(game, "adversary"), seed)
        super().__init__(PPOTrainee.seated(self._game, "learner", opponent, recipe, seed))
        self._first_opponent = self.trainee.env.seat.opponent
        self.opponent = self._first_opponent.name if self._fixed else "self-play"
        self.optimum = game_value(game, budget)
        rng = np.random.default_rng(seed)
        self._learners, self._attackers = Pool(rng), Pool(rng)

    def advance(self, most_steps: int) -> None:
        self._learners.add(make_player(self.trainee.frozen(), self._game, "learner"))
        self._attacker.face(LearnerMixture(self._learners.opponents()))
        for _ in range(self.rollouts_per_measure):
            self._attacker.learn(self.trainee.steps / most_steps)
        self._attackers.add(self._frozen_attacker())
        if not self._fixed:  # frozen attackers are deterministic, so the scripted mixture stays in for variety
            self.trainee.face(AdversaryMixture([*self._attackers.opponents(), self._first_opponent]))
        super().advance(most_steps)

    def measure(self, agent: Agent) -> float:
        return self.quick_grade(agent).lower

    def replaces(self, measure: float, best: float) -> bool:
        """The latest is kept: a low attack score may only mean a weak attacker."""
        return True

    def is_optimal(self, measure: float) -> bool:
        return False

    def quick_grade(self, agent: Agent) -> Grade:
        learner = make_player(agent, self._game, "learner")
        return attack_by_play(self._game, learner, self._adversaries()[-1:])

    def grade(self, agent: Agent) -> Grade:
        """The attacker trains on against this learner alone, and its best episode counts."""
        self._attacker.face(agent)
        attackers, first, steps = self._adversaries(), self._attacker.steps, self.trainee.steps
        while (progress := (self._attacker.steps - first) / max(1, steps * _FINAL_ATTACK_SHARE)) < 1:
            self._attacker.learn(progress)
            attackers.append(self._frozen_attacker())
        learner = make_player(agent, self._game, "learner")
        scores = [play(self._game, learner, attacker).score for attacker in attackers]
        grade = grade_learner(self._game, learner, budget=self._budget, attackers=[attackers[np.argmax(scores)]])
        grade = attack_network(self._game, learner, grade, self._budget, self._seed)[0]
        return dataclasses.replace(grade, beside={**grade.beside, "trained attacker": max(scores)})

    def _adversaries(self) -> list[Adversary]:
        return [member for member in self._attackers.members if isinstance(member, Adversary)]

    def _frozen_attacker(self) -> Adversary:
        return make_player(self._attacker.frozen("trained attacker"), self._game, "adversary")
