"""Players by name."""

import functools
from collections.abc import Callable
from importlib import metadata
from typing import Any

from online_games.adapters.replay import replay, split_replay_options
from online_games.classification import adversaries as labellers
from online_games.classification import learners as version_space
from online_games.classification.agnostic_soa import AgnosticSOA
from online_games.classification.certificates import StrategyTree
from online_games.classification.minimax import minimax_player
from online_games.core.errors import InputError, unknown
from online_games.core.mixture import AdversaryMixture
from online_games.core.players import Adversary, AnyGame, Player
from online_games.core.specs import call_with_options, split_spec
from online_games.experts import adversaries as loss_makers
from online_games.experts import learners as weighting
from online_games.hypotheses.littlestone import littlestone_solver

ENTRY_POINTS = "online_games.players"


def _tree(game: AnyGame) -> Adversary:
    if game.kind == "experts" or game.is_real:
        return labellers.Bisection()
    return labellers.TreeAdversary(game, StrategyTree(littlestone_solver(game.hypotheses).tree()))


def _mixture(game: AnyGame) -> Adversary:
    if game.kind == "experts":
        return AdversaryMixture([loss_makers.Cover(), loss_makers.Bernoulli(), loss_makers.Comb()])
    # No tree: it forces the same on every learner, so teaches little, and it would put a solve in the default env.
    hardest = labellers.Bisection() if game.is_real else labellers.Greedy()
    return AdversaryMixture([labellers.Contrarian(), labellers.RandomTarget(), hardest])


def _makers(game: AnyGame, role: str) -> dict[str, Callable[..., Player]]:
    minimax = functools.partial(minimax_player, game, role)
    if role == "learner":
        return {
            "consistent": version_space.Consistent,
            "halving": version_space.Halving,
            "soa": version_space.SOA,
            "mwu": weighting.MWU if game.kind == "experts" else weighting.ClassMWU,
            "binomial-weights": version_space.BinomialWeights,
            "agnostic-soa": AgnosticSOA,
            "perceptron": version_space.Perceptron,
            "ftl": weighting.FollowTheLeader,
            "adahedge": weighting.AdaHedge,
            "regret-matching": weighting.RegretMatching,
            "minimax": minimax,
        }
    return {
        "tree": lambda: _tree(game),
        "greedy": labellers.Greedy,
        "random": labellers.RandomTarget,
        "contrarian": labellers.Contrarian,
        "bisection": labellers.Bisection,
        "cover": loss_makers.Cover,
        "bernoulli": loss_makers.Bernoulli,
        "comb": loss_makers.Comb,
        "mixture": lambda: _mixture(game),
        "minimax": minimax,
    }


def fitting_names(game: AnyGame, role: str) -> list[str]:
    """The built-in players that can take this role. Nothing is solved to find out."""
    always = {"tree": game.kind == "classification", "mixture": True}
    makers = _makers(game, role).items()
    return [name for name, make in makers if (always[name] if name in always else make().misfit(game) is None)]


def from_spec(spec: str, game: AnyGame, role: str) -> Any:
    """A built-in player, or whatever another package's entry point returns for (options, game, role)."""
    name, options = split_spec(spec)
    makers = _makers(game, role)
    if name in makers:
        return call_with_options(name, makers[name], options)
    if name == "replay" and role == "adversary":
        path, ignore = split_replay_options(options)
        return replay(path, game.hypotheses if game.kind == "classification" else None, ignore)
    other_role = "learner" if role == "adversary" else "adversary"
    if name in _makers(game, other_role) or name == "replay":
        raise does_not_fit(name, game, role, f"it plays as the {other_role}")
    plugins = metadata.entry_points(group=ENTRY_POINTS)
    if name not in plugins.names:
        raise unknown(
            role, name, [*fitting_names(game, role), *["replay"] * (role == "adversary"), *sorted(plugins.names)]
        )
    return plugins[name].load()(options, game, role)


def does_not_fit(name: str, game: AnyGame, role: str, reason: str) -> InputError:
    others = ", ".join(fitting_names(game, role))
    return InputError(f"{name} cannot be the {role} in this game ({game}): {reason}. These can: {others}")
