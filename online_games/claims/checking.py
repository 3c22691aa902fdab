"""The search for a sequence that breaks a claimed bound, and for the proof that there is none."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from online_games.adapters.players import make_player
from online_games.attacks import conditions as when
from online_games.attacks.few_calls import is_limited, limit_if_slow, stand_in_for
from online_games.attacks.plans import ATTACK, FEW_CALLS, FIRST_CALLS, QUICK
from online_games.claims.bounds import Bound
from online_games.claims.progress import Check
from online_games.claims.verdicts import Verdict
from online_games.core import limits
from online_games.core.budget import Budget, work_of
from online_games.core.game import Game
from online_games.core.game_checks import require_game
from online_games.core.inspection.reachable import is_users
from online_games.core.io.termination import sigterm_as_ctrl_c
from online_games.core.players import Learner, Purpose
from online_games.core.wrappers.decided import Decided, DrawsMatter, errors_with_draws, replayed_with_draws
from online_games.search.degenerate import alternations, degenerate
from online_games.search.exact.exhaustive import check_loss_levels
from online_games.search.retries import with_retry
from online_games.search.scheduler import Plan, Stage, never

_stage = partial(Stage, least=QUICK)
# Cheap searches come first, since most false claims fall to them. A claim is proved by `every_move`, which merges
# equal states round by round, or by an attack's upper bound, which for a built-in learner may be its theorem.
_CHECK = Plan(
    Check.is_decided,
    _stage(partial(Check.play, search=degenerate), 1 / 64, when.is_no_order),
    _stage(Check.every_move, 1 / 256),
    _stage(partial(Check.play, search=alternations), 1 / 64, when.is_no_order),
    _stage(Check.beams, 1 / 64),
    _stage(Check.every_move, 1 / 32),
    _stage(partial(Check.attack, plan=ATTACK), 1 / 128),
    _stage(Check.beams, 1 / 16),
    _stage(Check.every_move, 1 / 2),
    _stage(partial(Check.attack, plan=ATTACK), 1 / 4),
)
_OVER_DRAWS = Plan(Check.is_decided, _stage(Check.over_draws, 1 / 4))
_WITH_FEW_CALLS = Plan(
    Check.is_decided,
    _stage(partial(Check.attack, plan=FIRST_CALLS), 1),
    _stage(Check.beams, 1 / 64),
    _stage(Check.every_move, 2 / 3),
    _stage(partial(Check.attack, plan=FEW_CALLS), 1 / 4),
)
# What is proved on a grid of losses may yet be broken between its levels.
_OFF_THE_GRID = Plan(
    lambda check: check.is_refuted() or not (check.is_decided() and check.game.has_fractional_outcomes),
    _stage(partial(Check.every_move, is_finer=True), 1 / 64),
    _stage(partial(Check.attack, plan=ATTACK), 1 / 128),
)
# A shorter witness may lie in the rounds that are not known to be safe.
_SIMPLIFY = Plan(
    never,
    _stage(Check.shrink, 1 / 64),
    _stage(Check.beams, 1 / 128),
    _stage(Check.shrink, 1 / 64),
    _stage(Check.every_move, 1 / 128),
    _stage(Check.shrink, 1 / 64),
)


def check(
    game: Game,
    learner: Any,
    bound: Callable[[int, float], float] | float,
    budget: int | None = None,
    seed: int = 0,
    *,
    seconds: float | None = None,
    loss_levels: int = 2,
    max_calls: int | None = None,
) -> Verdict:
    """Whether the learner's score is at most the bound after every round, whatever the adversary does.

    In sampled mode the score is an expectation. `budget`, `seed`, `seconds` and `max_calls` are as for `attack`,
    except that a check may spend four times the `budget`.

    Args:
        bound: A number, or a function of the rounds played, from 1, and of the best comparator's total loss so far.
        loss_levels: In the experts game, a proof covers losses on an even grid of this many values.
    """
    require_game(game)
    claim = Bound(bound)
    check_loss_levels(game, loss_levels)
    with sigterm_as_ctrl_c(), Budget(seconds, max_calls, "Checking") as whole:
        whole.keeps_the_best, whole.planned_work = True, 4 * work_of(budget)
        player, seed = make_player(learner, game, "learner"), limits.whole_number("seed", seed, 0)
        game = game.in_expectation()
        player = limit_if_slow(game, player)
        verdict = _verdict(game, player, claim, 2 * work_of(budget), seed, loss_levels)
        calls = whole.calls if player.users_code else None
        return replace(verdict, calls=calls, spec=player.spec, interrupted=whole.is_interrupted)


def _verdict(game: Game, learner: Learner, claim: Bound, work: int, seed: int, loss_levels: int) -> Verdict:
    if game.has_chance and not is_users(type(game.score)):
        with contextlib.suppress(DrawsMatter), errors_with_draws(game):
            found = _verdict(game.without_draws(), Decided(learner, game), claim, work, seed, loss_levels)
            return replace(
                found, game=game, transcript=found.transcript and replayed_with_draws(game, found.transcript)
            )

    def run(each: Learner) -> Verdict:
        checked = Check(game, each.view(Purpose.SEARCH), claim, seed, loss_levels)
        if game.has_chance:
            _OVER_DRAWS(checked, work)
            return replace(checked.verdict(), is_of_mean=True)
        (_WITH_FEW_CALLS if is_limited(each) else _CHECK)(checked, work)
        (_SIMPLIFY if checked.is_refuted() else _OFF_THE_GRID)(checked, work)
        return checked.verdict()

    if game.has_chance or not is_limited(learner):
        return with_retry(run, game, learner)
    with stand_in_for(game, learner) as stand_in:
        stand_in.confirmed((verdict := with_retry(run, game, stand_in.learner)).transcript)
    return verdict
