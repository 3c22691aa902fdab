"""The built-in players of the classification game, by name."""

from collections.abc import Callable

from online_games.classification.players import adversaries, learners, linear, minimax
from online_games.classification.players import real as real_players
from online_games.classification.players.class_mwu import AgnosticSOA, ClassMWU
from online_games.classification.rules import FiniteGame, RealGame
from online_games.core.baselines.catalogue import Baselines
from online_games.core.baselines.mixture import AdversaryMixture
from online_games.core.players import Player

_QUICK_TREE_CELLS = 2**16
Makers = dict[str, Callable[..., Player]]


def finite_learners(game: FiniteGame) -> Baselines:
    makers: Makers = {
        "consistent": learners.Consistent,
        "halving": learners.Halving,
        "soa": learners.SOA,
        "mwu": ClassMWU,
        "binomial-weights": learners.BinomialWeights,
        "agnostic-soa": AgnosticSOA,
        "perceptron": linear.Perceptron,
        "winnow": linear.Winnow,
        "minimax": lambda: learners.SOA() if game.is_littlestone_game else minimax.MinimaxPredictor(),
    }
    default = "mwu" if game.is_agnostic else "binomial-weights" if game.noise else "soa"
    # The linear learners ignore the class, and on most classes can be made to err in every round.
    return Baselines(game, makers, default, adviser="minimax", only_on_request=("minimax", "perceptron", "winnow"))


def finite_adversaries(game: FiniteGame) -> Baselines:
    # The mixture has no tree, which forces the same on every learner and would put a solve in the default env.
    makers: Makers = {
        "tree": lambda: adversaries.deepest_tree(game),
        "greedy": adversaries.Greedy,
        "random": adversaries.RandomTarget,
        "contrarian": adversaries.Contrarian,
        "mixture": adversaries.ScriptedMixture,
        "minimax": minimax.DeepestRoot if game.is_littlestone_game else minimax.MinimaxLabeller,
    }
    slow = ("tree",) if game.hypotheses.table.size > _QUICK_TREE_CELLS else ()
    # A person learns nothing from points that are already settled, which the mixture mostly asks.
    return Baselines(
        game,
        makers,
        "mixture",
        "minimax",
        solved_when_made=("tree",),
        only_on_request=("minimax", "mixture", *slow),
        against_person="greedy",
    )


def real_learners(game: RealGame) -> Baselines:
    makers: Makers = {"consistent": real_players.RealConsistent, "perceptron": real_players.RealPerceptron}
    return Baselines(game, makers, "consistent", adviser="perceptron" if game.hypotheses.margin else "consistent")


def real_adversaries(game: RealGame) -> Baselines:
    mixed = real_players.RealContrarian(), real_players.RealRandomTarget(), real_players.Bisection()
    makers: Makers = {
        "tree": real_players.Bisection,
        "random": real_players.RealRandomTarget,
        "contrarian": real_players.RealContrarian,
        "bisection": real_players.Bisection,
        "mixture": lambda: AdversaryMixture(mixed),
    }
    return Baselines(game, makers, "mixture", adviser="bisection", against_person="bisection")
