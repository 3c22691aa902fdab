"""Searches in other processes. Only their sequences come back, and each counts once it has been played in this one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from online_games.core.budget import Budget, current_budget
from online_games.core.errors import LearnerFailed
from online_games.core.game import Game
from online_games.core.io.processes import Workers, advising_one_job, portable
from online_games.core.players import Learner
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.search.attempt import Search
from online_games.search.guards import SecretRandomness

_FAILED = "the search failed in another process"


class Job(NamedTuple):
    search: Search
    budget: float
    options: tuple[Any, ...] = ()


class Finding(NamedTuple):
    options: tuple[Any, ...]  # as the search left them
    sequence: Transcript | None  # the hardest, or the one that broke the learner
    method: str = ""
    has_failed: bool = False  # the learner broke, or did not repeat itself
    failure: LearnerFailed | None = None  # if it broke


def run_jobs(workers: Workers, game: Game, learner: Learner, nothing: Grade, jobs: Sequence[Job]) -> list[Finding]:
    seconds = current_budget().whole.seconds and max(current_budget().seconds_left, 1e-3)
    with advising_one_job(_FAILED):
        return list(workers.results(portable(_run, game, learner, nothing, job, seconds) for job in jobs))


def _run(game: Game, learner: Learner, nothing: Grade, job: Job, seconds: float | None) -> Finding:
    try:
        with advising_one_job(_FAILED), Budget(seconds) as whole:  # the error itself may not be sendable
            whole.keeps_the_best = True
            found = job.search(game, learner, max(1, round(job.budget)), nothing, *job.options)
    except LearnerFailed as failure:
        return Finding(job.options, failure.transcript, has_failed=True, failure=failure)
    except SecretRandomness:
        return Finding(job.options, None, has_failed=True)
    if whole.is_interrupted:
        raise KeyboardInterrupt
    return Finding(job.options, found.transcript, found.method)
