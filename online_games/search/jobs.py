"""Searches in other processes. Only their sequences come back, and each counts once it has been played in this one."""

import copy
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from online_games.core.budget import UNLIMITED, Budget, current_budget
from online_games.core.errors import LearnerFailed, Refusal
from online_games.core.game import Game
from online_games.core.io.processes import Workers, advising_one_job, portable
from online_games.core.players import Purpose
from online_games.core.records.transcript import Transcript
from online_games.search.attack import Attack
from online_games.search.attempt import Attempt, Search
from online_games.search.guards import SecretRandomness
from online_games.search.improvers import Improver, improve, improver_of
from online_games.search.retries import fails_again
from online_games.search.scheduler import Step

_FAILED = "the search failed in another process"
_LEG = 2_000_000  # the work between two exchanges of the jobs' best sequences


class _Finding(NamedTuple):
    step: Any  # as the job left it
    sequence: Transcript | None  # the hardest, or the one that broke the learner
    method: str = ""
    error: LearnerFailed | None = None
    has_failed: bool = False  # the learner broke, or did not repeat itself


def in_jobs(step: Step, attack: Attack, work: float) -> None:
    """Runs a step in each job, with its own seed. A short run comes first, since Ctrl-C loses unfinished runs."""
    if attack.jobs == 1:
        step(attack, work)
        return
    with Workers(attack.jobs) as workers:
        for first_seed, share in ((attack.seed + attack.jobs, 1 / 8), (attack.seed, 1)):
            if not (attack.is_exact() or current_budget().is_up):
                _run_jobs(workers, attack, [(step, work * share, first_seed + job) for job in range(attack.jobs)])


def improve_in_jobs(make: Callable[[Any], Improver], attack: Attack, work: float) -> None:
    """Runs an improver in each job, with all the work and its own seed. The jobs exchange their best sequences."""
    first, work, score = improver_of(attack, make), UNLIMITED if attack.has_only_seconds else work, -math.inf
    for start in attack.starts:
        first.go_on_from(start)
    if attack.jobs == 1:
        improve(attack, work, improver=first)
        return
    improvers = [copy.deepcopy(first) for _ in range(attack.jobs)]
    for number, improver in enumerate(improvers):
        improver.seed, improver.spent = (*first.seed, number + 1), 0
    with Workers(attack.jobs) as workers:
        while improvers and not (attack.is_exact() or current_budget().is_up):
            jobs = [(partial(improve, improver=each, leg=_LEG), work - each.spent, 0) for each in improvers]
            found = _run_jobs(workers, attack, jobs)
            improvers = [each.step.keywords["improver"] for each in found]
            improvers = [each for each in improvers if not (each.is_done or each.was_cut_short) and each.spent < work]
            best = max((each.sequence for each in found if each.sequence), key=lambda each: each.score, default=None)
            if best is not None and best.score > score:
                score = best.score
                for improver in improvers:
                    improver.go_on_from(best)


def _run_jobs(workers: Workers, attack: Attack, jobs: Sequence[tuple[Step, float, int]]) -> list[_Finding]:
    """Runs each job, which is a step, its work and its seed, and confirms the sequences that come back."""
    budget, bare = current_budget(), copy.copy(attack)
    seconds = budget.whole.seconds and max(budget.seconds_left, 1e-3)
    bare.best, bare.covered, bare.improver, bare.attackers, bare.starts = attack.nothing, None, None, (), []
    with advising_one_job(_FAILED):
        findings = list(workers.results(portable(_run, bare, *job, seconds) for job in jobs))
    budget.whole.show_progress(min(_LEG, jobs[0][1]))
    can_retry = attack.learner.view(Purpose.RETRY) is not attack.learner
    for found in sorted(findings, key=lambda found: -found.sequence.score if found.sequence else 0):
        if found.error and not (can_retry or fails_again(attack.game, attack.learner, found.error)):
            raise Refusal(f"{found.error}. That happens only in another process: pass jobs=1 (--jobs 1)")
        if found.sequence is not None and (found.has_failed or found.sequence.score > attack.best.lower + 1e-12):
            _confirmed(attack, UNLIMITED, sequence=found.sequence, method=found.method)
        if found.has_failed:
            raise SecretRandomness(attack.learner)
    return findings


def _run(attack: Attack, step: Step, work: float, seed: int, seconds: float | None) -> _Finding:
    attack.seed = seed
    try:
        with advising_one_job(_FAILED), Budget(seconds):  # the error itself may not be sendable
            step(attack, work)
    except LearnerFailed as failure:
        return _Finding(step, failure.transcript, error=failure, has_failed=True)
    except SecretRandomness:
        return _Finding(step, None, has_failed=True)
    return _Finding(step, attack.best.transcript, attack.best.method)


@Search
def _confirmed(game: Game, attempt: Attempt, sequence: Transcript, method: str) -> None:
    attempt.offer_sequence(sequence.rounds.instances, sequence.outcomes, sequence.score, method)
