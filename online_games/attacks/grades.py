"""A learner's worst case: exact where a theorem or a search gives it, and a bracket elsewhere."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from online_games.core import limits
from online_games.core.baselines.replay import replay_of
from online_games.core.budget import current_budget
from online_games.core.errors import BudgetExceeded, InputError
from online_games.core.game import Game
from online_games.core.players import Adversary, Learner
from online_games.core.records.grades import ROUNDING, Grade
from online_games.core.scores import Mistakes
from online_games.core.wrappers.pair import Pair, scored_by_gap
from online_games.search.attempt import LEAST_FOR_ONE_GAME, kept_at_interrupt
from online_games.search.care import carefully
from online_games.search.exact.values import game_value
from online_games.search.guards import SecretRandomness, UnsearchableMemory
from online_games.search.stages import Attack


def worst_case_of(game: Game, learner: Learner, loss_levels: int = 2, budget: int | None = None) -> Grade:
    """What `worst_case` returns, for a learner that `make_player` has made."""

    def steps(attack: Attack) -> Grade:
        if game.is_real:
            raise InputError(
                f"this game ({game}) has infinitely many points to search; use `attack`, or play against `bisection`"
            )
        if game.is_played_whole:
            attack.play_at_random()
        attack.solve(loss_levels)
        if attack.is_solved:
            return attack.result()
        attack.play_scripts()
        attack.play_greedily()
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
    *,
    seed: int = 0,
    start: Adversary | None = None,
    jobs: int = 1,
) -> Grade:
    """What `attack` returns. The cheap stages come first, and each stage has a share of the seconds, if any are set."""

    def stages(attack: Attack) -> None:
        if start is not None:
            attack.start_from(start)
        for stage in (attack.try_to_break, attack.play_at_random, lambda: attack.play_scripts(costly=False)):
            with current_budget().part(1 / 10):
                stage()
        with current_budget().part(1 if game.is_played_whole else 1 / 2):
            attack.play_greedily()
        with current_budget().part(1 / 2), contextlib.suppress(UnsearchableMemory):
            attack.solve()
        with current_budget().part(1 / 8):
            attack.polish()
            attack.play_scripts(cheap=False)
        _search_on(attack)

    def steps(attack: Attack) -> Grade:
        with kept_at_interrupt():
            stages(attack)
        if current_budget().whole.is_interrupted and attack.best.transcript is None:
            raise KeyboardInterrupt
        return attack.result()

    try:
        return _carefully(steps, game, learner, budget, seed, jobs)
    except SecretRandomness:
        return of_random_learner(game, budget)


def attack_pair(game: Game, pair: Pair, budget: int | None = None, *, seed: int = 0, **options: Any) -> Grade:
    """The gap between two learners. A sequence that is hard for the first alone is often the best, and is tried too."""
    gap_game = scored_by_gap(game)
    with current_budget().part(2 / 3):
        best = attack_learner(gap_game, pair, budget, seed=seed, **options)
    if best.exact or best.of_random_learner or current_budget().is_up:
        return best
    with kept_at_interrupt(), current_budget().part(1):
        alone = attack_learner(game, pair.learner, budget, seed=seed, jobs=options.get("jobs", 1))
        attack = Attack(gap_game, pair, budget, seed)
        attack.best = replace(best, upper=min(best.upper, alone.upper)) if game.score == Mistakes() else best
        if alone.transcript is not None:
            replay = replay_of(alone.transcript)
            replay.spec = "the hardest sequence for the first learner"
            attack.start_from(replay)
        best = attack.result()
    return replace(best, interrupted=current_budget().whole.is_interrupted)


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
            attack.play_scripts()
            attack.play(attackers)
            return attack.with_theorems()
        attack.try_to_break()
        if game.is_played_whole:
            attack.play_at_random()
        with contextlib.suppress(UnsearchableMemory):
            attack.solve(loss_levels)
        if (on_grid := attack.best).on_grid:
            attack.play(attackers)  # they may use losses off the grid
            attack.best = attack.best if attack.best.lower > on_grid.lower + ROUNDING else on_grid
            return attack.result()
        attack.play_scripts()
        attack.play(attackers)
        if attack.can_improve:
            attack.play_greedily()
        _search_on(attack)
        return attack.with_theorems()

    try:
        return _carefully(steps, game, learner, budget)
    except SecretRandomness:
        return of_random_learner(game, budget)


def attack_by_play(game: Game, learner: Learner, attackers: Sequence[Adversary], budget: int | None = None) -> Grade:
    """The bounds from one game by each scripted adversary and attacker, and from the theorems."""
    return grade_learner(game, learner, budget=budget, attackers=attackers, search=False)


def _search_on(attack: Attack) -> None:
    with current_budget().part(1 / 8 if attack.can_improve else 1):
        attack.explore(1 / 2)
    attack.improve(1)


def _carefully(
    steps: Callable[[Attack], Grade], game: Game, learner: Learner, budget: int | None, seed: int = 0, jobs: int = 1
) -> Grade:
    return carefully(lambda each: steps(Attack(game, each, budget, seed, jobs)), game, learner)


def of_random_learner(game: Game, budget: int | None) -> Grade:
    """A lucky sequence proves nothing about an expected score, but no learner does better than the game's value."""
    value = game_value(game, max(budget or limits.DEFAULT_BUDGET, LEAST_FOR_ONE_GAME))
    return Grade(value.lower, game.score_bounds[1], "the game's value; the learner is random", of_random_learner=True)
