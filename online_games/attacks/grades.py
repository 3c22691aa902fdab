"""A learner's worst case: exact where a theorem or a search gives it, and a bracket elsewhere."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from online_games.attacks import plans
from online_games.attacks.few_calls import is_limited, stand_in_for
from online_games.core.budget import current_budget, work_of
from online_games.core.errors import BudgetExceeded, Refusal
from online_games.core.game import Game
from online_games.core.inspection.reachable import is_users
from online_games.core.players import Adversary, Learner, Purpose
from online_games.core.records.grades import TOLERANCE, Grade
from online_games.core.wrappers.decided import Decided, DrawsMatter, errors_with_draws, replayed_with_draws
from online_games.search.attack import Attack
from online_games.search.attempt import LEAST_FOR_ONE_GAME
from online_games.search.exact.exhaustive import infinitely_many_points
from online_games.search.exact.values import game_value
from online_games.search.guards import SecretRandomness
from online_games.search.retries import with_retry
from online_games.search.scheduler import Plan


def run_plan(plan: Plan, game: Game, learner: Learner, budget: int | None, **options: Any) -> tuple[Attack, Grade]:
    """The attack that has run this plan, and its grade. The options are those of an `Attack`."""

    def run(each: Learner) -> tuple[Attack, Grade]:
        attack = Attack(game, each, budget, **options)
        plan(attack, attack.work)
        if is_users(type(game.score)) and not game.has_chance and attack.best.lower >= attack.nothing.upper - TOLERANCE:
            # Searches stop once they meet a user's bound. If it is wrong, this one passes it, and is refused.
            unbounded = Attack(game, attack.learner, budget)
            unbounded.best = unbounded.nothing = replace(attack.nothing, upper=math.inf)
            plans.EXACT(unbounded, attack.work / 8)
        return attack, attack.result()

    return with_retry(run, game, learner)


def worst_case_of(game: Game, learner: Learner, loss_levels: int = 2, budget: int | None = None) -> Grade:
    """What `worst_case` returns, for a learner that `make_player` has made."""
    task = f"the worst case of {learner.name}"
    if game.is_real:
        raise infinitely_many_points(game)
    if game.has_chance:
        best = _in_expectation(
            partial(worst_case_of, loss_levels=loss_levels, budget=budget), game, learner, budget, loss_levels
        )
        if best.of_random_learner:
            raise Refusal(best.caveat) if best.caveat else BudgetExceeded(task, work_of(budget), best.lower, best.upper)
        return best
    attack, best = run_plan(plans.WORST_CASE, game, learner, budget, loss_levels=loss_levels)
    if attack.is_solved():
        return best
    raise attack.obstacle or BudgetExceeded(task, attack.work, best.lower, best.upper, best.transcript)


def attack_learner(
    game: Game, learner: Learner, budget: int | None = None, plan: Plan = plans.ATTACK, **options: Any
) -> Grade:
    """What `attack` returns, apart from a random learner's estimate. A limit on the calls has a plan of its own."""
    try:
        if game.has_chance:
            return _in_expectation(partial(attack_learner, budget=budget, **options), game, learner, budget)
        if not is_limited(learner):
            return run_plan(plan, game, learner, budget, **options)[1]
        with stand_in_for(game, learner) as stand_in:
            options = options | {"jobs": 1}
            return stand_in.confirmed_grade(run_plan(plans.FEW_CALLS, game, stand_in.learner, budget, **options)[1])
    except SecretRandomness:
        return of_random_learner(game, budget)


def grade_learner(
    game: Game,
    learner: Learner,
    loss_levels: int = 2,
    budget: int | None = None,
    attackers: Sequence[Adversary] = (),
    search: bool = True,
) -> Grade:
    """The grade that reports give. Without `search`, the scripted adversaries and the `attackers` only play.

    Unlike `attack_learner`, it stops at the exact worst case on a grid of losses, and a theorem may raise its lower
    bound above the score of its transcript.
    """
    learner = learner.view(Purpose.SEARCH | Purpose.FEW_CALLS) if is_limited(learner) else learner
    try:
        if game.has_chance:
            decided = partial(grade_learner, loss_levels=loss_levels, budget=budget, attackers=attackers, search=search)
            return _in_expectation(decided, game, learner, budget if search else 1, loss_levels)
        plan = plans.REPORT if search else plans.GAMES_ONLY
        attack, best = run_plan(plan, game, learner, budget, loss_levels=loss_levels, attackers=attackers)
    except SecretRandomness:
        return of_random_learner(game, budget)
    floor = attack.theorem or Grade(attack.game.value_bounds()[0], best.upper, "theorem")
    is_raised = not (attack.is_solved() or best.lower >= floor.lower)
    return replace(best, lower=floor.lower, method=floor.method) if is_raised else best


def _in_expectation(
    grade_of: Callable[[Game, Learner], Grade], game: Game, learner: Learner, budget: int | None, loss_levels: int = 2
) -> Grade:
    """The grade in a game of chance. `grade_of` grades a learner that never spreads its weight, in the pure game.

    Any other is searched over every move and every draw. Past that search's reach, it has a random learner's bounds.
    """
    try:
        if is_users(type(game.score)):  # it may read the draws, which the pure game lacks
            raise DrawsMatter
        with errors_with_draws(game):
            best = grade_of(game.without_draws(), Decided(learner, game))
        if best.of_random_learner:
            raise SecretRandomness(learner)
        if best.transcript is not None:  # only a sequence counts, since the pure game's theorems need not hold here
            played = replayed_with_draws(game, best.transcript)
            best = replace(best, lower=played.score, transcript=played, beside={})
    except DrawsMatter:
        with current_budget().part(1 / 2):  # the other seconds and calls are for an estimate
            attack, best = run_plan(plans.OVER_DRAWS, game, learner, budget, loss_levels=loss_levels)
        best = replace(best, caveat=str(attack.obstacle)) if attack.obstacle else best
    if best.transcript is None:
        return replace(of_random_learner(game, budget), upper=best.upper, caveat=best.caveat)
    return replace(best, scope=", ".join(filter(None, [_kind_of_adversary(game), best.scope])))


def _kind_of_adversary(game: Game) -> str | None:
    return f"against an {'oblivious' if game.oblivious else 'adaptive'} adversary" if game.has_chance else None


def of_random_learner(game: Game, budget: int | None) -> Grade:
    """A random learner's bounds. One lucky game proves nothing, but no learner does better than the game's value."""
    value = game_value(game, max(work_of(budget), LEAST_FOR_ONE_GAME))
    method, scope = "the game's value; the learner is random", _kind_of_adversary(game)
    return Grade(value.lower, game.score_bounds[1], method, of_random_learner=True, scope=scope)
