"""The sequence on which a random learner's mean score is highest, and an honest estimate of that mean."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from online_games.attacks import plans
from online_games.attacks.conditions import is_no_order
from online_games.attacks.few_calls import is_limited
from online_games.attacks.grades import run_plan
from online_games.core.baselines.replay import replay_of
from online_games.core.budget import apart, current_budget, work_of
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import memory_problem, record
from online_games.core.numeric.intervals import interval
from online_games.core.players import Adversary, Learner, Purpose
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.core.wrappers.pair import for_each_learner
from online_games.core.wrappers.separate import Separately
from online_games.search.attempt import round_cost
from online_games.search.blackbox.remembered import Remembered
from online_games.search.blackbox.stretches import hardest_on_average
from online_games.search.scheduler import JUST_TO_BEGIN, Condition, Plan, Stage, never

_FEWEST_RUNS, _MOST_RUNS = 30, 400
_SEARCH, _FRESH_RUNS, _RACE = 1, 2, 3  # streams of random numbers
_MOST_IDLE_ROUNDS = 50


@dataclass
class _Estimate:
    game: Game
    learner: Learner
    seed: int
    attackers: Sequence[Adversary]
    sequence: Transcript | None = None
    random_scores: tuple[float, ...] = ()
    is_costly: bool = False  # whether the last search was so costly that one of more copies would do worse
    runs: list[Transcript] = field(default_factory=list)


def on_average(
    game: Game, learner: Learner, known: Grade, budget: int | None, seed: int = 0, attackers: Sequence[Adversary] = ()
) -> Grade:
    """The grade of a random learner, with a sequence and an estimate added if any could be played."""
    found, whole = _Estimate(game.in_expectation(), learner, seed, attackers), current_budget().whole
    whole.reserved.clear()
    _ON_AVERAGE(found, work_of(budget) / 4)
    if whole.is_interrupted:  # the plan has stopped, and the sequence so far still needs two runs for an estimate
        _fresh_runs(found, 0)
    if len(runs := found.runs) < 2:
        return known
    scores = np.array([run.score for run in runs])
    return replace(
        known,
        transcript=runs[0],
        estimate=float(scores.mean()),
        interval=interval(scores, *game.score.bounds(game, len(runs[0]))),
        runs=len(runs),
        random_scores=found.random_scores,
        interrupted=whole.is_interrupted,
    )


def _against_copies(copies: int, found: _Estimate, work: float) -> None:
    """Attacks the mean prediction of so many copies. More give a better sequence, unless their cost cut it short."""
    rng, stand_ins = np.random.default_rng([found.seed, _SEARCH, copies]), list[Remembered]()

    def averaged(learner: Learner) -> Learner:
        if memory_problem(learner.view(Purpose.SAMPLES).start(found.game, 2, rng), 2, isinstance(learner, Separately)):
            learner = Separately(learner)
        stand_ins.append(Remembered(learner.view(Purpose.SAMPLES), found.game, rng, copies))
        return stand_ins[-1]

    with contextlib.suppress(OutOfWork):
        plan = plans.FEW_CALLS if is_limited(found.learner) else plans.ATTACK
        mixed, mean = found.game.in_mode("mixed"), for_each_learner(found.learner, averaged)
        attack, best = run_plan(plan, mixed, mean, round(work), seed=found.seed, attackers=found.attackers)
        if best.transcript is not None and len(best.transcript) >= len(found.sequence or ()):
            found.sequence, found.random_scores = best.transcript, best.random_scores
        was_cheap = attack.is_solved() and sum(each.rows_asked for each in stand_ins) < work / 500
        found.is_costly = copies > 2 and not (was_cheap or is_limited(found.learner))


def _race(found: _Estimate, work: float) -> None:
    if found.sequence is not None:
        rng, purpose = np.random.default_rng([found.seed, _RACE]), Purpose.SAMPLES | Purpose.ONE_GAME
        found.sequence = hardest_on_average(found.game, found.learner.view(purpose), found.sequence, work, rng)


def _fresh_runs(found: _Estimate, work: float) -> None:
    """Plays the sequence in single games, since a batch might share a draw. Their scores never affect their number."""
    if (sequence := found.sequence) is None:
        return
    game, runs, budget = found.game, found.runs, current_budget()
    rng, learner = np.random.default_rng([found.seed, _FRESH_RUNS]), found.learner.view(Purpose.SAMPLES)
    replay, count = replay_of(sequence, "the highest mean found"), _MOST_RUNS
    if game.can_idle and game.horizon <= _MOST_IDLE_ROUNDS + len(sequence):
        replay.length = None  # the learner may err in an idle round, though none of the copies did
    with contextlib.suppress(OutOfWork), apart() as spending:
        while len(runs) < count and not (len(runs) >= 2 and budget.is_up):
            runs.append(record(game, learner, replay, rng))
            if len(runs) == 1:
                cost = spending.spent + len(sequence) * (round_cost(game) + learner.search_cost(game).of(1))
                count = int(np.clip(work / cost, _FEWEST_RUNS, _MOST_RUNS))


def _has_calls_for(games: int) -> Condition:
    return lambda game, learner: not is_limited(learner) or current_budget().calls_left >= games * game.horizon


_COPIES = Plan(
    lambda found: found.is_costly,
    Stage(partial(_against_copies, 2), 1 / 32, overtime=JUST_TO_BEGIN),  # for a model that is costly to play
    Stage(partial(_against_copies, 16), 1 / 2, _has_calls_for(200)),
    Stage(partial(_against_copies, 128), 1 / 2, _has_calls_for(2000)),
)
_ON_AVERAGE = Plan(
    never,
    Stage(_COPIES, 1 / 2, overtime=JUST_TO_BEGIN),
    Stage(_race, 1 / 4, is_no_order, least=plans.FOR_PLAY),
    Stage(_fresh_runs, overtime=1 / 2),
)
