"""`play`, `worst_case`, `attack` and `shrink`."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from online_games.adapters.players import make_player
from online_games.attacks import plans
from online_games.attacks.estimates import on_average
from online_games.attacks.few_calls import is_limited, limit_if_slow
from online_games.attacks.grades import attack_learner, worst_case_of
from online_games.core.budget import Budget, work_of
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.io.termination import sigterm_as_ctrl_c
from online_games.core.match import record
from online_games.core.players import Adversary, Learner
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.core.referee import require_no_chance
from online_games.core.wrappers.pair import Pair, scored_by_gap
from online_games.search.retries import with_retry
from online_games.search.shrinking.shrinker import shrunk_as_asked


def play(game: Game, learner: Any, adversary: Any, seed: int | None = 0, *, versus: Any = None) -> Transcript:
    """Play one game. Each player is anything that `make_player` takes.

    With `versus`, that second learner sees the same sequence, and the score is the first's loss less the second's.
    """
    seated = _seated(game, learner, versus)
    return record(*seated, make_player(adversary, game, "adversary"), np.random.default_rng(seed))


def worst_case(
    game: Game, learner: Any, loss_levels: int = 2, *, budget: int | None = None, versus: Any = None
) -> Grade:
    """The highest score that any adversary can force on the learner, with a sequence that forces it.

    In the experts game the search covers losses on an even grid of `loss_levels` values. With `losses="interval"` the
    score is then a lower bound, unless it meets the learner's guarantee. In sampled mode the score is an expectation,
    and the transcript is that of the mixed game. Where the draws matter, as in a bandit game, the transcript is only
    one game against the witness, and its own score is a sample.

    It uses a shortcut where one is sound for the learner. If the search needs more than the work `budget`, it raises
    BudgetExceeded, which holds the bounds and the hardest `transcript` found. `versus` is as for `attack`.
    """
    return worst_case_of(*_seated(game, learner, versus), loss_levels, budget)


def attack(
    game: Game,
    learner: Any,
    budget: int | None = None,
    seed: int = 0,
    *,
    seconds: float | None = None,
    jobs: int = 1,
    start: Any = None,
    versus: Any = None,
    max_calls: int | None = None,
) -> Grade:
    """The hardest sequence that can be found for the learner, and a proved upper bound.

    Random play, the scripted adversaries and greedy rules come first, then the exact searches, and then those that
    improve on what was found. The result has `score`, `upper`, `exact`, `transcript`, `method` and `baseline`. There is
    no transcript if one game would not fit in the budget. For a random learner it has an `estimate` and its `interval`
    too. Ctrl-C ends the attack, and returns the best so far.

    Args:
        budget: Counted work. With the same seed the result is the same, and a larger budget never lowers it.
        seconds: A limit by the clock, under which results vary from run to run. With both, the first to end counts.
        jobs: The number of joblib's processes that search at once, each with the whole budget.
        start: A sequence to go on from: a grade, a transcript, the path of a saved one, or row numbers for an order.
            Any other adversary plays one game. The result is never below it, unless it is an estimate.
        versus: A second learner, which sees the same sequence. The score is then the first's loss less the second's.
        max_calls: The most predictions to ask of your model, with every row of a batch and every check counted. The
            attack then runs in one process.
    """
    with sigterm_as_ctrl_c(), Budget(seconds, max_calls, "Attacking") as whole:
        whole.keeps_the_best = True
        scored, player = _seated(game, learner, versus)
        attackers = [] if start is None else [_as_adversary(start, game)]
        player = limit_if_slow(scored, player, attackers)
        plan, whole.planned_work = plans.ATTACK if versus is None else plans.for_pair(game), 2 * work_of(budget)
        found = attack_learner(scored, player, budget, plan, seed=seed, attackers=attackers, jobs=jobs)
        if found.of_random_learner and not whole.is_interrupted:
            found = on_average(scored, player, found, budget, seed, attackers)
        if whole.is_interrupted and found.transcript is None:
            raise KeyboardInterrupt
        is_counted = player.users_code and (jobs == 1 or is_limited(player))
        return replace(found, calls=whole.calls if is_counted else None)


def shrink(
    game: Game,
    learner: Any,
    transcript: Transcript,
    keep: Callable[[Transcript], Any] | float | None = None,
    *,
    budget: int | None = None,
    versus: Any = None,
) -> Transcript:
    """A shorter and plainer sequence that shows the same thing: fewer rounds, fewer points, and losses of 0 and 1.

    The result is this learner's game on that sequence, in expectation if the mode is sampled. No single edit improves
    it, unless the work `budget` ran out, but a shorter one may exist.

    Args:
        keep: What must stay true: a function of a transcript, or the least score. By default the score does not fall
            and, if the sequence breaks the learner, it still does.
        versus: The second learner, if the score is the gap between two.
    """
    game, player = _seated(game, learner, versus)
    game, sequence = game.in_expectation(), transcript.transcript if isinstance(transcript, Grade) else transcript
    require_no_chance(game)
    if not isinstance(sequence, Transcript):
        raise InputError(f"`shrink` needs a transcript; got {sequence!r}")
    if sequence.rounds.rival is not None and versus is None:
        raise InputError("this transcript's score is the gap between two learners; name the second with `versus`")
    make_player(sequence, game, "adversary")
    return with_retry(lambda each: shrunk_as_asked(game, each, sequence, keep, budget), game, player)


def _seated(game: Game, learner: Any, versus: Any) -> tuple[Game, Learner]:
    player = make_player(learner, game, "learner")
    if versus is None:
        return game, player
    return scored_by_gap(game), Pair(player, make_player(versus, game, "learner"))


def _as_adversary(start: Any, game: Game) -> Adversary:
    if isinstance(start, Grade):
        start = start.transcript
    elif isinstance(start, os.PathLike) or (isinstance(start, str) and start.lower().endswith(".json")):
        start = Transcript.load(str(start).removeprefix("replay:"))
    return make_player(start, game, "adversary")
