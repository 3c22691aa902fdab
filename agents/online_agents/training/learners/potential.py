"""Training the `potential` network, the default for a learner that weighs experts."""

import numpy as np

from online_agents.agent import Agent
from online_agents.attacks.networks import attack_network, replayed
from online_agents.networks.potential import Potential
from online_agents.training.learners.potential_fit import POSITIONS_PER_UPDATE, PotentialFit, pools_for
from online_agents.training.method import Method
from online_agents.training.ppo import PPOTrainee
from online_agents.training.recipes import Recipe
from online_agents.training.settings import Settings
from online_games import ExpertsGame, InputError, make_player
from online_games.interface.games import Grade
from online_games.interface.search import game_value, grade_learner

_NETWORK = "potential"
_MOST_EXPERTS = 1024
_UPDATES_PER_POOL = 50  # between attacks


class PotentialTraining(Method):
    """Fits the potential to the minimax equation. A step is one position in an update.

    `potential_fit` has the equation and the positions. Smaller games take turns with the one asked for, and the
    optimizer is SOAP. The latest network is kept, since the attacks give only lower bounds.
    """

    name = "potential"
    opponent = "the hardest sequences found"
    default_steps, measure_is_rough = 400_000, True

    @classmethod
    def for_settings(cls, settings: Settings) -> "PotentialTraining | None":
        game = settings.game
        is_wanted = settings.role == "learner" and settings.opponent is None and settings.network in (None, _NETWORK)
        if not (is_wanted and isinstance(game, ExpertsGame)):
            return None
        if game.mode == "pure" or game.n_experts > _MOST_EXPERTS:
            if settings.network is None:
                return None
            raise InputError(
                f"the `{_NETWORK}` network trains in mixed or sampled mode, on at most {_MOST_EXPERTS} experts; "
                "once trained, it plays any number"
            )
        return cls(game, settings)

    def __init__(self, game: ExpertsGame, settings: Settings) -> None:
        self._game, self._budget, self._seed = game.in_expectation(), settings.budget, settings.seed
        # PPO never runs. Its model holds the network, so that the run's sb3_model.zip opens like any other.
        recipe = Recipe(_NETWORK, self.default_steps).chosen_by(settings)
        self.trainee = PPOTrainee.seated(self._game, "learner", None, recipe, settings.seed)
        self._rng = np.random.default_rng(settings.seed)
        pools = pools_for(game.n_experts, game.horizon, binary=not game.has_fractional_outcomes)
        potential = next(layer for layer in self.trainee.module.children() if isinstance(layer, Potential))
        self._fit = PotentialFit(potential, pools, self._rng)
        self.trainee.optimizer = self._fit.optimizer
        self.optimum = game_value(game, settings.budget)

    def advance(self, most_steps: int) -> None:
        trainee = self.trainee
        for _ in range(_UPDATES_PER_POOL * (len(self._fit.pools) + 1)):
            if trainee.steps < most_steps:
                self._fit.update(trainee.steps // POSITIONS_PER_UPDATE, trainee.steps / most_steps)
                trainee.steps += POSITIONS_PER_UPDATE

    def measure(self, agent: Agent) -> float:
        """Attacks the network, which also refills the pools. The figure is a lower bound on its worst case."""
        regrets = [pool.attack(self._fit.potential, self._rng) for pool in self._fit.pools]
        return regrets[0]

    def is_optimal(self, measure: float) -> bool:
        return self._game.n_experts == 1

    def quick_grade(self, agent: Agent) -> Grade:
        """The pool's hardest sequence. In a longer game than the pool's, rounds without losses come before it."""
        self.off_grid, losses = None, self._fit.pools[0].hardest
        losses = np.pad(losses, ((self._game.horizon - len(losses), 0), (0, 0)))
        transcript = replayed(self._game, make_player(agent, self._game, "learner"), losses, "the training pool")
        return Grade.of(transcript, "attacks during training", self._game.horizon)

    def grade(self, agent: Agent) -> Grade:
        """Grades by searches that training never used, and by training's own attacks with fresh random numbers."""
        learner = make_player(agent, self._game, "learner")
        grade = grade_learner(self._game, learner, budget=self._budget)
        grade, self.off_grid = attack_network(self._game, learner, grade, self._budget, self._seed)
        return grade
