"""PPO's settings for each kind of seat, so that `train` needs no tuning flags."""

from dataclasses import dataclass, replace

from online_agents.networks.policies import NETWORKS
from online_agents.training.loop import Schedule
from online_agents.training.settings import Settings
from online_games import ExpertsGame, Game
from online_games.interface.classification import FiniteGame

N_ENVS = 64
_NETWORK_FOR = {"history": "attention", "sides": "sides"}


@dataclass(frozen=True)
class Recipe:
    network: str
    steps: int  # the most steps to train for
    learning_rate: Schedule = (1e-3, 1e-3)
    entropy: Schedule = (0.01, 0.01)
    noise: Schedule | None = None  # the spread of a Box action; None lets PPO learn it
    gae_lambda: float = 0.95
    observation: str = "basic"
    n_envs: int = N_ENVS

    def chosen_by(self, settings: Settings) -> "Recipe":
        """The recipe with the user's network and observation. If only one is given, the other is chosen to fit."""
        network = settings.network or _NETWORK_FOR.get(settings.observation or "", self.network)
        fallback = "basic" if NETWORKS[network].content == "gaps" else self.observation
        readable = NETWORKS[network].observations or (fallback,)
        usual = self.observation if self.observation in readable else readable[0]
        return replace(self, network=network, observation=settings.observation or usual)


GENERALIST = Recipe("points", 80_000, (5e-3, 5e-4), (0.05, 0.01), observation="pairs")


def recipe_for(game: Game, role: str) -> Recipe:
    if isinstance(game, FiniteGame):
        return _finite_recipe(game, role)
    if isinstance(game, ExpertsGame):
        return _experts_recipe(game, role)
    return Recipe("mlp", 50_000) if game.is_real else Recipe("mlp", 200_000, (3e-3, 1e-3))


def _finite_recipe(game: FiniteGame, role: str) -> Recipe:
    if role == "adversary":
        return Recipe("mlp" if game.noise else "points", 200_000, (3e-3, 3e-3))
    if game.is_littlestone_game:
        return Recipe("votes", 400_000)
    return Recipe("mlp", 200_000, (1e-3, 2e-4), noise=(0.3, 0.03))


def _experts_recipe(game: ExpertsGame, role: str) -> Recipe:
    if game.feedback == "bandit" and role == "adversary":
        return Recipe("arms", 1_000_000, (1e-2, 1e-3), (0.1, 0.02), (3, 1.5), gae_lambda=0.7, n_envs=128)
    if game.feedback == "bandit":
        return Recipe("mlp", 200_000, (3e-3, 1e-3), noise=(0.3, 0.03))
    if game.switches:
        noise = None if role == "adversary" else (0.3, 0.03)
        return Recipe("mlp", 200_000, (3e-3, 1e-3), noise=noise, observation="paths")
    if role == "adversary":
        return Recipe("experts", 240_000, (2.5e-3, 1e-3), (0.1, 0.01), noise=(3, 3))
    return Recipe("experts", 300_000, (2e-3, 3e-4), noise=(0.1, 0.02))


def hardest_sequence_recipe(game: Game) -> Recipe:
    """A learner's recipe without a best response. Its rewards are noisier, so an experts network explores more."""
    usual = recipe_for(game, "learner")
    shorter = replace(usual, steps=min(usual.steps, 120_000))
    if usual.network == "experts":
        return replace(shorter, learning_rate=(1e-2, 2e-3), noise=(0.3, 0.05), gae_lambda=0.8)
    return shorter
