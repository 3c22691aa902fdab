"""The sequence on which a random learner's mean score is highest, and an honest estimate of that mean."""

import contextlib
from dataclasses import replace
from functools import partial

import numpy as np

from online_games.attacks.few_calls import is_limited, spend_calls
from online_games.attacks.grades import attack_learner
from online_games.core import limits
from online_games.core.baselines.replay import replay_of
from online_games.core.budget import apart, current_budget
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import record
from online_games.core.numeric.intervals import interval
from online_games.core.players import Adversary, Learner, Purpose
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Rng
from online_games.core.wrappers.pair import Pair, for_each_learner
from online_games.core.wrappers.separate import Separately
from online_games.search.attempt import kept_at_interrupt, round_cost
from online_games.search.blackbox.remembered import Remembered
from online_games.search.blackbox.stretches import hardest_on_average
from online_games.search.guards import memory_problem
from online_games.search.stages import Attack

_COPIES = (2, 16, 128)  # the first is for a model whose single game takes much of the budget
_FEWEST_RUNS, _MOST_RUNS = 30, 400
_LEAST_FOR_A_RACE = 500_000
_SEARCH, _FRESH_RUNS, _RACE = 1, 2, 3  # streams of random numbers
_MOST_IDLE_ROUNDS = 50


def on_average(
    game: Game, learner: Learner, known: Grade, budget: int | None, seed: int = 0, start: Adversary | None = None
) -> Grade:
    """The grade of a random learner, with a sequence and an estimate added if any could be played."""
    game = game.in_expectation()
    current_budget().whole.reserved.clear()
    with current_budget().part(1 / 2):
        found = _searched(game, learner, budget, seed, start)
    if found is None or found.transcript is None:
        return known
    units, sequence = budget or limits.DEFAULT_BUDGET, found.transcript
    if not game.is_played_whole:
        with current_budget().part(1 / 3):
            rng, sampled = np.random.default_rng([seed, _RACE]), learner.view(Purpose.SAMPLES | Purpose.ONE_GAME)
            sequence = hardest_on_average(game, sampled, sequence, max(units // 2, _LEAST_FOR_A_RACE), rng)
    runs = _fresh_runs(game, learner, sequence, units, seed)
    if len(runs) < 2:
        return known
    scores = np.array([run.score for run in runs])
    return replace(
        known,
        transcript=runs[0],
        estimate=float(scores.mean()),
        interval=interval(scores, *game.score.bounds(game, len(runs[0]))),
        runs=len(runs),
        random_scores=found.random_scores,
        interrupted=current_budget().whole.is_interrupted,
    )


def _searched(game: Game, learner: Learner, budget: int | None, seed: int, start: Adversary | None) -> Grade | None:
    """Attacks the mean of a few copies, and then of more if that was cheap."""
    rng, mixed, found = np.random.default_rng([seed, _SEARCH]), game.in_mode("mixed"), None
    units = budget or limits.DEFAULT_BUDGET
    for copies in _COPIES:
        stand_in = for_each_learner(learner, partial(_averaged, game, rng, copies))
        if is_limited(learner):
            if found is not None and current_budget().calls_left < 8 * copies * game.horizon:
                break
            with (
                contextlib.suppress(OutOfWork),
                current_budget().part(1 if current_budget().calls_left < 200 * game.horizon else copies / 128),
            ):
                found = _whole_or(found, spend_calls(Attack(mixed, stand_in, budget, seed), seed, start))
            continue
        with current_budget().part(1 / 8 if found is None else 2 / 3):
            share = units // (64 if found is None else 4) + 1
            better = attack_learner(mixed, stand_in, share, seed=seed, start=start)
        found = _whole_or(found, better)
        is_solved = better.exact or better.on_grid
        if current_budget().is_up or (copies > _COPIES[0] and not (is_solved and _rows_asked(stand_in) < units / 2000)):
            break
    return found


def _whole_or(earlier: Grade | None, later: Grade) -> Grade:
    """More copies give the better sequence, unless their cost cut it short."""
    if earlier is None or earlier.transcript is None:
        return later
    return later if later.transcript is not None and len(later.transcript) >= len(earlier.transcript) else earlier


def _rows_asked(stand_in: Learner) -> int:
    if isinstance(stand_in, Pair):
        return _rows_asked(stand_in.learner) + _rows_asked(stand_in.rival)
    return stand_in.rows_asked if isinstance(stand_in, Remembered) else 0


def _averaged(game: Game, rng: Rng, copies: int, learner: Learner) -> Learner:
    if not isinstance(learner, Separately) and memory_problem(learner.view(Purpose.SAMPLES).start(game, 2, rng), 2):
        learner = Separately(learner)
    return Remembered(learner.view(Purpose.SAMPLES), game, rng, copies)


def _fresh_runs(game: Game, learner: Learner, sequence: Transcript, budget: int, seed: int) -> list[Transcript]:
    """One at a time, since the games of a batch might share a draw. How many there are does not depend on them."""
    rng, outer, runs = np.random.default_rng([seed, _FRESH_RUNS]), current_budget(), list[Transcript]()
    replay, sampled = replay_of(sequence), learner.view(Purpose.SAMPLES)
    replay.spec = "the highest mean found"
    if game.can_idle and game.horizon <= _MOST_IDLE_ROUNDS + len(sequence):
        replay.length = None  # it may err in an idle round, though none of the copies did
    count = _MOST_RUNS
    with contextlib.suppress(OutOfWork), kept_at_interrupt(), apart() as work:
        while len(runs) < count and not (
            len(runs) >= 2 and (current_budget().whole.is_interrupted or outer.seconds_left < -0.5)
        ):
            runs.append(record(game, sampled, replay, rng))
            if len(runs) == 1:
                cost = work.spent + len(sequence) * (round_cost(game) + learner.search_cost(game).of(1))
                count = int(np.clip(budget / 4 / cost, _FEWEST_RUNS, _MOST_RUNS))
    return runs
