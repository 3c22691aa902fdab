"""Checks on a game that a user passes in."""

import numpy as np

from online_games.core import limits
from online_games.core.checks import one_of
from online_games.core.errors import InputError
from online_games.core.game import MODES, Game, built_in_classes
from online_games.core.scores import Score

_RULES_IN_STEP = {"first_position", "legal_instances", "legal_outcomes", "action_losses", "advance", "signal"}


def require_game(game: object) -> None:
    if not isinstance(game, Game):
        raise InputError(f"expected a game, such as a ClassificationGame or an ExpertsGame; got {game!r}")
    if unused := _RULES_IN_STEP.intersection(game.changed_rules):
        raise InputError(
            f"{type(game).__name__} replaces `{min(unused)}` of a built-in game, whose compiled rounds would not call "
            "it. For rules of your own, subclass `Game`"
        )
    if not built_in_classes(type(game)):
        for name in ("horizon", "n_instances", "n_actions", "n_outcomes"):
            limits.whole_number(f"{game.kind}.{name}", getattr(game, name, None), 1, limits.HORIZON)
        one_of("mode", game.mode, MODES)
        check_feedback(game)
        if not isinstance(game.score, Score):
            raise InputError(f"{game.kind}.score must be a Score, such as Regret(); got {game.score!r}")


def check_feedback(game: Game) -> None:
    limits.whole_number("delay", game.delay, 0, limits.HORIZON)
    if not isinstance(game.oblivious, bool | np.bool_):
        raise InputError(f"oblivious must be True or False; got {game.oblivious!r}")
    if game.has_partial_feedback and game.mode == "mixed":
        raise InputError('what a learner is told depends on its action, and mixed mode has none; use mode="sampled"')
    if game.oblivious and game.mode == "pure":
        raise InputError('pure mode shows the adversary each action, so oblivious=True needs mode="sampled"')
    if game.oblivious and built_in_classes(type(game)) and not (game.has_partial_feedback and game.mode == "sampled"):
        raise InputError(
            "oblivious=True needs partial feedback in sampled mode. Elsewhere the learner's probabilities do not "
            "depend on its draws, so an adversary gains nothing by adapting"
        )


def require_known_rules(game: Game, purpose: str) -> None:
    if changed := game.changed_rules:
        raise InputError(
            f"{type(game).__name__} replaces `{changed[0]}` of a built-in game, so it can be played but not {purpose}: "
            "our solvers, bounds and files know only the built-in rules. For rules of your own, subclass `Game`"
        )
