"""The built-in players of the experts game, by name."""

from collections.abc import Callable

from online_games.core.baselines.catalogue import Baselines
from online_games.core.players import Player
from online_games.experts.players import adversaries, bandits, learners, minimax
from online_games.experts.rules import ExpertsGame

Makers = dict[str, Callable[..., Player]]


_BANDIT_LEARNERS: Makers = {
    "exp3": bandits.Exp3,
    "exp3-ix": bandits.Exp3IX,
    "tsallis-inf": bandits.TsallisINF,
    "ucb1": bandits.UCB1,
    "epsilon-greedy": bandits.EpsilonGreedy,
    "thompson": bandits.Thompson,
}


def experts_learners(game: ExpertsGame) -> Baselines:
    if game.feedback == "bandit":
        return Baselines(game, _BANDIT_LEARNERS, "exp3", adviser="exp3")
    makers: Makers = {
        "mwu": learners.MWU,
        "ftl": learners.FollowTheLeader,
        "adahedge": learners.AdaHedge,
        "regret-matching": learners.RegretMatching,
        "fixed-share": learners.FixedShare,
        "minimax": learners.FollowTheLeader if game.mode == "pure" else minimax.MinimaxWeigher,
    }
    if not game.switches:  # Fixed Share is then MWU
        return Baselines(game, makers, "mwu", adviser="minimax", only_on_request=("minimax", "fixed-share"))
    adviser = "minimax" if game.losses == "binary" else "mwu" if game.mode == "pure" else "fixed-share"
    return Baselines(game, makers | {"minimax": minimax.ShiftingWeigher}, "mwu", adviser)


def experts_adversaries(game: ExpertsGame) -> Baselines:
    if game.feedback == "bandit":
        blind: Makers = {"stochastic": adversaries.Stochastic, "bernoulli": adversaries.Bernoulli}
        return Baselines(game, blind | {"comb": adversaries.Comb}, "stochastic", "stochastic", random="bernoulli")
    makers: Makers = {
        "cover": adversaries.Cover,
        "bernoulli": adversaries.Bernoulli,
        "comb": adversaries.Comb,
        "mixture": adversaries.ScriptedMixture,
        "minimax": adversaries.Cover if game.mode == "pure" else minimax.MinimaxLossMaker,
    }
    if game.switches and game.mode != "pure":
        makers["minimax"] = minimax.ShiftingLossMaker
    adviser = "cover" if game.switches and game.losses != "binary" else "minimax"  # a person may give any loss
    return Baselines(game, makers, "mixture", adviser, random="bernoulli")
