"""The built-in players of the experts game, by name."""

from collections.abc import Callable

from online_games.core.baselines.catalogue import Baselines
from online_games.core.players import Player
from online_games.experts.players import adversaries, learners, minimax
from online_games.experts.rules import ExpertsGame

Makers = dict[str, Callable[..., Player]]


def experts_learners(game: ExpertsGame) -> Baselines:
    makers: Makers = {
        "mwu": learners.MWU,
        "ftl": learners.FollowTheLeader,
        "adahedge": learners.AdaHedge,
        "regret-matching": learners.RegretMatching,
        "minimax": learners.FollowTheLeader if game.mode == "pure" else minimax.MinimaxWeigher,
    }
    return Baselines(game, makers, "mwu", adviser="minimax")


def experts_adversaries(game: ExpertsGame) -> Baselines:
    makers: Makers = {
        "cover": adversaries.Cover,
        "bernoulli": adversaries.Bernoulli,
        "comb": adversaries.Comb,
        "mixture": adversaries.ScriptedMixture,
        "minimax": adversaries.Cover if game.mode == "pure" else minimax.MinimaxLossMaker,
    }
    return Baselines(game, makers, "mixture", adviser="minimax", random="bernoulli")
