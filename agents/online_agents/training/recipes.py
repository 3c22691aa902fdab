"""How each kind of seat is trained, so that `train` needs no tuning flags."""

from dataclasses import dataclass, replace

from online_games.classification.values import is_littlestone_game
from online_games.core.players import AnyGame

NETWORK_NAMES = ("mlp", "votes", "points", "experts")
CLOCKLESS_NETWORKS = ("votes", "points")  # they never read the clock, so a search can merge rounds
N_ENVS = 64
Schedule = tuple[float, float]  # the first value and the last, joined geometrically


@dataclass(frozen=True)
class Recipe:
    network: str
    steps: int  # the most to train for
    learning_rate: Schedule = (1e-3, 1e-3)
    entropy: Schedule = (0.01, 0.01)
    noise: Schedule | None = None  # the spread of a Box action; None lets PPO learn it
    gae_lambda: float = 0.95


GENERALIST = Recipe("points", 80_000, (5e-3, 5e-4), (0.05, 0.01))


def recipe_for(game: AnyGame, role: str) -> Recipe:
    if game.kind == "experts" and role == "adversary":
        return Recipe("experts", 240_000, (2.5e-3, 1e-3), (0.1, 0.01), noise=(3, 3))
    if game.kind == "experts":
        return Recipe("experts", 300_000, (2e-3, 3e-4), noise=(0.1, 0.02))
    if game.is_real:
        return Recipe("mlp", 50_000)
    if role == "adversary":
        return Recipe("mlp" if game.noise else "points", 200_000, (3e-3, 3e-3))
    if is_littlestone_game(game):
        return Recipe("votes", 400_000)
    return Recipe("mlp", 200_000, (1e-3, 2e-4), noise=(0.3, 0.03))


def self_play_recipe(game: AnyGame) -> Recipe:
    """Rewards are noisier than a best response's judgements, so weights need bolder exploration to move."""
    if game.kind == "experts":
        return Recipe("experts", 120_000, (1e-2, 2e-3), noise=(0.3, 0.05), gae_lambda=0.8)
    usual = recipe_for(game, "learner")
    return replace(usual, steps=min(usual.steps, 120_000))


def network_misfit(network: str, game: AnyGame, role: str) -> str | None:
    """Why the network cannot sit in this seat, or None if it can."""
    if network == "experts" and game.kind != "experts":
        return "the `experts` network needs the experts game"
    if network in ("points", "votes") and (game.kind == "experts" or game.is_real or game.noise):
        return f"the `{network}` network needs the realizable game on a finite class"
    return "the `votes` network is for learners" if network == "votes" and role != "learner" else None
