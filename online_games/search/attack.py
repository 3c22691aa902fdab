"""A learner's worst case: exact where a theorem or a search gives it, and a bracket elsewhere."""

import contextlib
from collections.abc import Callable, Sequence

from online_games.core import limits
from online_games.core.errors import BudgetExceeded, InputError, LearnerFailed
from online_games.core.game import Game
from online_games.core.grades import ROUNDING, Grade
from online_games.core.players import Adversary, Learner
from online_games.search.attempt import LEAST_FOR_ONE_GAME, harder
from online_games.search.guards import SecretRandomness, UnsearchableMemory
from online_games.search.plans import exact_searches
from online_games.search.stages import Attack, fails_again
from online_games.search.values import game_value


def worst_case_of(game: Game, learner: Learner, loss_levels: int = 2, budget: int | None = None) -> Grade:
    """What `worst_case` returns, for a learner that `make_player` has made."""

    def steps(attack: Attack) -> Grade:
        if not exact_searches(game, attack.learner):
            raise InputError(
                f"this game ({game}) has infinitely many points to search; use `attack`, or play against `bisection`"
            )
        attack.solve(loss_levels)
        if attack.is_solved:
            return attack.result()
        attack.play(())
        attack.explore(1 / 8, on_grid=True)
        best = attack.result()
        if attack.is_solved:
            return best
        task = f"the worst case of {learner.name}"
        raise BudgetExceeded(task, attack.budget, best.lower, best.upper, best.transcript)

    return _carefully(steps, game, learner, budget)


def attack_learner(
    game: Game,
    learner: Learner,
    budget: int | None = None,
    best: Grade | None = None,
    *,
    seed: int = 0,
    attackers: Sequence[Adversary] = (),
) -> Grade:
    """What `attack` returns, or `best` if that is harder. The `attackers` each play one game too."""

    def steps(attack: Attack) -> Grade:
        attack.best = attack.best if best is None else harder(best, attack.best)
        attack.try_to_break()
        with contextlib.suppress(UnsearchableMemory):
            attack.solve()
        attack.polish()
        attack.play(attackers)
        attack.explore(1 / 2)
        return attack.result()

    try:
        return _carefully(steps, game, learner, budget, seed)
    except SecretRandomness:
        return _of_random_learner(game, budget)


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

    def steps(attack: Attack) -> Grade:
        if not search:
            attack.play(attackers)
            return attack.with_theorems()
        attack.try_to_break()
        with contextlib.suppress(UnsearchableMemory):
            attack.solve(loss_levels)
        if (on_grid := attack.best).on_grid:
            attack.play(attackers, scripts=False)  # they may use losses off the grid
            attack.best = attack.best if attack.best.lower > on_grid.lower + ROUNDING else on_grid
            return attack.result()
        attack.play(attackers)
        attack.explore(1 / 2)
        return attack.with_theorems()

    try:
        return _carefully(steps, game, learner, budget)
    except SecretRandomness:
        return _of_random_learner(game, budget)


def attack_by_play(game: Game, learner: Learner, attackers: Sequence[Adversary], budget: int | None = None) -> Grade:
    """The bounds from one game by each scripted adversary and attacker, and from the theorems."""
    return grade_learner(game, learner, budget=budget, attackers=attackers, search=False)


def _carefully(
    steps: Callable[[Attack], Grade], game: Game, learner: Learner, budget: int | None, seed: int = 0
) -> Grade:
    """Starts again in a slower way if what a search saw does not happen in a plain loop."""
    try:
        return steps(Attack(game, learner, budget, seed))
    except (SecretRandomness, LearnerFailed) as error:
        careful = learner.more_carefully()
        if careful is None or (isinstance(error, LearnerFailed) and fails_again(game, learner, error)):
            raise
    return _carefully(steps, game, careful, budget, seed)


def _of_random_learner(game: Game, budget: int | None) -> Grade:
    """A lucky sequence proves nothing about an expected score, but no learner does better than the game's value."""
    value = game_value(game, max(budget or limits.DEFAULT_BUDGET, LEAST_FOR_ONE_GAME))
    return Grade(value.lower, game.score_bounds[1], "the game's value; the learner is random", of_random_learner=True)
