"""The sequence on which a random learner's mean score is highest, and an honest estimate of that mean.

An attack on the mean prediction of ever more copies gives a sequence, which then races against plain ones. The winner
is played in fresh games that no search has used. Under `max_calls`, over a third of the calls are left for those.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import cast

import numpy as np

from online_games.attacks import plans
from online_games.attacks.conditions import has_points, is_no_order
from online_games.attacks.few_calls import is_limited
from online_games.attacks.grades import run_plan
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.replay import replay_of
from online_games.core.budget import apart, current_budget, work_of
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import memory_problem, record, rounds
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

_FEWEST_RUNS, _MOST_RUNS, _MOST_AT_ONCE = 30, 400, 10_000  # the last is for a built-in learner in a game of chance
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
    first_run: Transcript | None = None
    scores: list[float] = field(default_factory=list)  # of the fresh games


def on_average(
    game: Game, learner: Learner, known: Grade, budget: int | None, seed: int = 0, attackers: Sequence[Adversary] = ()
) -> Grade:
    """The grade of a random learner, with a sequence and an estimate added if any could be played."""
    found, whole = _Estimate(game.in_expectation(), learner, seed, attackers), current_budget().whole
    whole.reserved.clear()
    plan, share = (_WITH_CHANCE, 1) if game.has_chance else (_ON_AVERAGE, 1 / 4)
    plan(found, share * work_of(budget))
    if whole.is_interrupted:  # the plan has stopped, and the sequence so far still needs two runs for an estimate
        _fresh_runs(found, 0)
    if len(scores := np.array(found.scores)) < 2 or found.first_run is None:
        return known
    return replace(
        known,
        transcript=found.first_run,
        estimate=float(scores.mean()),
        interval=interval(scores, *game.score.bounds(game, len(found.first_run))),
        runs=len(scores),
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
        mixed, mean = found.game.in_mixed_mode(), for_each_learner(found.learner, averaged)
        attack, best = run_plan(plan, mixed, mean, round(work), seed=found.seed, attackers=found.attackers)
        if best.transcript is not None and len(best.transcript) >= len(found.sequence or ()):
            found.sequence, found.random_scores = best.transcript, best.random_scores
        was_cheap = attack.is_solved() and sum(each.rows_asked for each in stand_ins) < work / 500
        found.is_costly = copies > 2 and not (was_cheap or is_limited(found.learner))


def _first_sequence(found: _Estimate, work: float) -> None:
    """Unless a search has given one, it is the game of the first attacker, or else of random play."""
    if found.sequence is not None:
        return
    scripts, rng = baselines_of(found.game, "adversary"), np.random.default_rng([found.seed, _SEARCH])
    adversary = found.attackers[0] if found.attackers else cast(Adversary, scripts.make(scripts.random))
    with contextlib.suppress(OutOfWork), apart():
        found.sequence = record(found.game, found.learner.view(Purpose.SAMPLES), adversary, rng)


def _race(found: _Estimate, work: float) -> None:
    if found.sequence is not None:
        rng, purpose = np.random.default_rng([found.seed, _RACE]), Purpose.SAMPLES | Purpose.ONE_GAME
        found.sequence = hardest_on_average(found.game, found.learner.view(purpose), found.sequence, work, rng)


def _fresh_runs(found: _Estimate, work: float) -> None:
    """Plays the sequence in single games, since a batch might share a draw. Their scores never affect their number."""
    if (sequence := found.sequence) is None:
        return
    game, scores, budget = found.game, found.scores, current_budget()
    rng, learner = np.random.default_rng([found.seed, _FRESH_RUNS]), found.learner.view(Purpose.SAMPLES)
    replay, count = replay_of(sequence, "the highest mean found"), _MOST_RUNS
    if game.can_idle and game.horizon <= _MOST_IDLE_ROUNDS + len(sequence):
        replay.length = None  # the learner may err in an idle round, though none of the copies did
    with contextlib.suppress(OutOfWork), apart() as spending:
        while len(scores) < count and not (len(scores) >= 2 and budget.is_up):
            scores.append((played := record(game, learner, replay, rng)).score)
            if len(scores) == 1:
                cost = spending.spent + len(sequence) * (round_cost(game) + learner.search_cost(game).of(1))
                found.first_run, count = played, int(np.clip(work / cost, _FEWEST_RUNS, _MOST_RUNS))
                if game.has_chance and not learner.users_code:  # our own learners draw apart in each game of a batch
                    size = int(np.clip(work / (len(played) * game.width / 20), _FEWEST_RUNS, _MOST_AT_ONCE))
                    batch = islice(rounds(game, learner, replay, size - 1, rng), len(played))
                    scores += sum((each.gains for each in batch), np.zeros(size - 1)).tolist()
                    return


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
_WITH_CHANCE = Plan(
    never,
    Stage(_COPIES, 1 / 8, has_points),  # copies that take their likeliest actions still show which points are hard
    Stage(_first_sequence, overtime=JUST_TO_BEGIN),
    Stage(_race, 2 / 3, least=plans.FOR_PLAY),
    Stage(_fresh_runs, 1 / 8, overtime=1 / 2),
)
