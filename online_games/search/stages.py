"""The stages of an attack.

Each search here starts from nothing, follows a fixed schedule, and gets a fixed share of the budget. A larger budget
runs a longer part of each schedule, so the best of their results cannot get worse.
"""

import contextlib
import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from online_games.core import limits
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.replay import replay_of
from online_games.core.budget import UNLIMITED, apart, current_budget
from online_games.core.errors import LearnerFailed, Refusal
from online_games.core.game import Game
from online_games.core.inspection.randomness import unwatched
from online_games.core.inspection.reachable import is_users
from online_games.core.io.processes import Workers, packed
from online_games.core.match import record
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Learner, Purpose
from online_games.core.records.grades import ROUNDING, TOLERANCE, Grade
from online_games.core.records.transcript import Transcript
from online_games.search.attempt import LEAST_FOR_ONE_GAME, Attempt, Search, harder, nothing_known, round_cost, search
from online_games.search.care import fails_again
from online_games.search.degenerate import degenerate
from online_games.search.exact.exhaustive import check_loss_levels, exhaustive
from online_games.search.guards import SecretRandomness, UnsearchableMemory
from online_games.search.improvers import Improver, improve
from online_games.search.jobs import Finding, Job, run_jobs
from online_games.search.plans import exact_searches, greedy_searches, improver_for, inexact_searches, local_searches
from online_games.search.random_play import random_play, with_shuffles

_QUICK_BUDGET = 100_000
_LEAST_FOR_PLAY = 500_000
_LEG = 2_000_000  # the work between two exchanges of the jobs' best sequences
_SECONDS_FOR_ONE_GAME = 2  # past the deadline, so that even the shortest attack gives a sequence
_ON_ITS_WORD = "search that took the learner at its word"


class Attack:
    """The searches that make up an attack. Each stage does nothing once the grade is exact."""

    def __init__(self, game: Game, learner: Learner, budget: int | None, seed: int, jobs: int = 1) -> None:
        self.game, self.learner = game.in_expectation(), learner.view(Purpose.SEARCH)
        self.budget = limits.DEFAULT_BUDGET if budget is None else limits.whole_number("budget", budget)
        self._seed, self._jobs = limits.whole_number("seed", seed, 0), limits.whole_number("jobs", jobs, 1, limits.JOBS)
        self._jobs = 1 if learner.keeps_answers else self._jobs
        if self._jobs > 1:
            packed((self.game, self.learner))  # what cannot be sent is refused before any time is spent
        self._has_only_seconds = budget is None and current_budget().whole.seconds is not None
        with current_budget().part(1 / 10):
            self.best = self._nothing = self._on_grid = nothing_known(self.game, learner, self.budget)
        self._is_covered = False  # whether a search has covered every move that it was asked to
        self._floor = Grade(self.game.value_bounds()[0], self._nothing.upper, "theorem")
        self._curves: list[Array] = []  # the scores of random play, round by round
        self._starts: list[Transcript] = []
        self._improver = improver_for(self.game, self.learner)
        if self._improver is not None:
            self._improver.seed = (self._seed,)
        current_budget().whole.planned_work = 2 * self.budget

    @property
    def can_improve(self) -> bool:
        return self._improver is not None

    @property
    def is_solved(self) -> bool:
        return self._is_covered or self._is_exact

    @property
    def _is_exact(self) -> bool:
        return self.best.exact and self.best.transcript is not None

    def solve(self, loss_levels: int = 2) -> None:
        check_loss_levels(self.game, loss_levels)
        if self.game.mode == "pure" and self.budget > _QUICK_BUDGET:
            # A narrow beam often meets the upper bound, long before a large exact search would give up.
            self._search_exactly(self.learner, loss_levels, _QUICK_BUDGET)
            if not self.is_solved:
                self.explore(_QUICK_BUDGET / self.budget, on_grid=True)
        has_theorems = self.game.has_own_score and not (self.is_solved or current_budget().is_up)
        if has_theorems and (known := self.learner.grade_by_theorem(self.game, self.budget)) is not None:
            self._floor, self.best = known, harder(self.best, known)
            if not known.exact:  # an exact one may still lack its sequence
                return
        trusted = self.learner.view(Purpose.TRUST)
        self._search_exactly(self.learner, loss_levels, self.budget if trusted is self.learner else self.budget / 2)
        if trusted is not self.learner and not (self.is_solved or current_budget().is_up):
            self._search_on_trust(trusted, loss_levels)

    def try_to_break(self) -> None:
        """First of all for a user's learner, since a search that meets its upper bound stops before it gets there."""
        if self.learner.users_code and not self._is_exact and not self.game.is_played_whole:
            self._run(degenerate, max(self.budget / 2, _LEAST_FOR_PLAY))

    def start_from(self, adversary: Adversary) -> None:
        """It is played whatever it costs, so that the result is never below it."""
        with current_budget().part(1, overtime=np.inf):
            length = adversary.length if self.game.can_idle else None
            found = self._run(_plays, UNLIMITED, adversary, self._seed, length and min(length, self.game.horizon))
        self._starts += [found.transcript] if found.transcript else []

    def play_at_random(self) -> None:
        is_whole = self.game.is_played_whole
        with current_budget().part(1, overtime=np.inf if is_whole else _SECONDS_FOR_ONE_GAME):
            first = UNLIMITED if is_whole else max(self.budget / 4, LEAST_FOR_ONE_GAME)
            self._run(random_play, first, self._seed, self._curves, 1)
        if self._curves:
            self._run(random_play, self.budget / 8, self._seed, self._curves)

    def play_scripts(self, cheap: bool = True, costly: bool = True) -> None:
        """One game by each scripted adversary. A costly one must solve the game first."""
        baselines = baselines_of(self.game, "adversary")
        names = [] if self._is_exact else baselines.usual()
        for name in sorted(names, key=lambda name: name in baselines.solved_when_made):
            has_played = self._curves and name == baselines.random
            if (costly if name in baselines.solved_when_made else cheap) and not has_played:
                self._run(_script, max(self.budget / 4, _LEAST_FOR_PLAY) / len(names), name, self._seed)
        if costly and self.best.transcript is None:
            with current_budget().part(1, overtime=_SECONDS_FOR_ONE_GAME):
                self._run(degenerate, max(self.budget, LEAST_FOR_ONE_GAME))

    def play(self, attackers: Sequence[Adversary]) -> None:
        for attacker in () if self._is_exact else attackers:
            self._run(_plays, max(self.budget, limits.DEFAULT_BUDGET), attacker, self._seed)

    def go_on(self, run: Search, *options: object) -> None:
        """A search that starts from the best sequence so far."""
        if not (self._is_exact or current_budget().is_up):
            self.best = harder(self.best, run(self.game, self.learner, self.budget, self.best, *options))

    def play_greedily(self) -> None:
        budget = UNLIMITED if self._has_only_seconds else self.budget
        if self._improver is not None and not self._is_exact:
            self._run(improve, budget, self._improver, True)
        for run in greedy_searches(self.game, self._seed):
            with contextlib.suppress(UnsearchableMemory):
                if not self._is_exact:
                    self._run(run, max(budget if self.game.is_played_whole else self.budget, _QUICK_BUDGET))

    def explore(self, share: float, on_grid: bool = False) -> None:
        if self._jobs > 1 and not (on_grid or self.can_improve):
            with Workers(self._jobs) as workers:
                self._explore_in_jobs(workers, share)
            return
        for explorer in inexact_searches(self.game, self._seed, on_grid):
            with contextlib.suppress(UnsearchableMemory):
                if not self._is_exact:
                    self._run(explorer, max(self.budget * share, _QUICK_BUDGET))

    def _explore_in_jobs(self, workers: Workers, share: float) -> None:
        """Each job has another seed. A short turn comes first, since Ctrl-C loses what the jobs have in hand."""
        for turn, part in enumerate((1 / 8, 1)):
            seeds = [self._seed + job + (1 - turn) * self._jobs for job in range(self._jobs)]
            budget = max(self.budget * share * part, _QUICK_BUDGET)
            jobs = [Job(run, budget) for seed in seeds for run in inexact_searches(self.game, seed, False)]
            with contextlib.suppress(UnsearchableMemory):
                if jobs and not (self._is_exact or current_budget().is_up):
                    self._run_jobs(workers, jobs)

    def polish(self) -> None:
        """Local search from the exact worst case on a grid."""
        if self._on_grid.on_grid and not self._is_exact and not current_budget().whole.is_interrupted:
            for run in local_searches(self.game, self._seed):
                self.best = harder(self.best, run(self.game, self.learner, max(1, self.budget // 8), self._on_grid))

    def improve(self, share: float) -> None:
        if (improver := self._improver) is None or self._is_exact:
            return
        for start in self._starts:
            improver.go_on_from(start)
        budget = UNLIMITED if self._has_only_seconds else self.budget * share
        if self._jobs == 1:
            self._run(improve, budget, improver)
        else:
            with Workers(self._jobs) as workers:
                self._improve_in_jobs(workers, improver, budget)

    def _improve_in_jobs(self, workers: Workers, first: Improver, budget: float) -> None:
        """Each job has the whole budget and a seed of its own. After each leg, all go on from the best sequence."""
        improvers, score = [copy.deepcopy(first) for _ in range(self._jobs)], -np.inf
        for number, improver in enumerate(improvers):
            improver.seed, improver.spent = (*first.seed, number + 1), 0
        while improvers and not (self._is_exact or current_budget().is_up):
            jobs = [Job(improve, budget - each.spent, (each, False, _LEG)) for each in improvers]
            found = self._run_jobs(workers, jobs)
            improvers = [each.options[0] for each in found]
            improvers = [each for each in improvers if not (each.is_done or each.was_cut_short) and each.spent < budget]
            best = max((each.sequence for each in found if each.sequence), key=lambda each: each.score, default=None)
            if best is not None and best.score > score:
                score = best.score
                for improver in improvers:
                    improver.go_on_from(best)

    def _run_jobs(self, workers: Workers, jobs: list[Job]) -> list[Finding]:
        findings = run_jobs(workers, self.game, self.learner, self._nothing, jobs)
        current_budget().whole.show_progress(min(_LEG, jobs[0].budget))
        for found in sorted(findings, key=lambda found: -found.sequence.score if found.sequence else 0):
            if found.failure and not (
                self.learner.view(Purpose.RETRY) is not self.learner
                or fails_again(self.game, self.learner, found.failure)
            ):
                raise Refusal(f"{found.failure}. That happens only in another process: pass jobs=1 (--jobs 1)")
            if found.sequence is not None and (found.has_failed or found.sequence.score > self.best.lower + 1e-12):
                with current_budget().part(1, overtime=np.inf):
                    self._run(_confirmed, UNLIMITED, found.sequence, found.method)
            if found.has_failed:
                raise SecretRandomness(self.learner)
        return findings

    def with_theorems(self) -> Grade:
        best = self.result()
        if self._is_exact or best.lower >= self._floor.lower:
            return best
        return replace(best, lower=self._floor.lower, method=self._floor.method)

    def _test_the_scores_bound(self) -> None:
        """Searches stop once they meet a user's bound. If it is wrong, this one passes it, which raises a Refusal."""
        if is_users(type(self.game.score)) and self.best.lower >= self._nothing.upper - TOLERANCE:
            with contextlib.suppress(UnsearchableMemory):
                _exactly(self.game, self.learner, 2, self.budget / 8, replace(self._nothing, upper=np.inf))

    def result(self) -> Grade:
        self._test_the_scores_bound()
        with current_budget().part(1, overtime=_SECONDS_FOR_ONE_GAME):
            best = self.best if current_budget().whole.is_interrupted else self._completed()
        scores = tuple(float(curve[-1]) for curve in self._curves)
        best = replace(
            best, random_scores=scores or best.random_scores, interrupted=current_budget().whole.is_interrupted
        )
        best = replace(best, scope=self.learner.scope)
        if self.game.is_played_whole and self._curves and best.transcript is not None:
            best = replace(best, transcript=with_shuffles(best.transcript, self._curves))
        if caveat := self.learner.caveat(self.game):
            return replace(best, upper=self._nothing.upper, on_grid=False, caveat=caveat)
        return best

    def _completed(self) -> Grade:
        """The best grade, with its sequence played on to the horizon if one game fits in the budget."""
        best, game, budget = self.best, self.game, max(self.budget, LEAST_FOR_ONE_GAME)
        if best.transcript is None or len(best.transcript) == game.horizon:
            return best
        if game.horizon * (round_cost(game) + self.learner.search_cost(game).of(1)) > budget:
            return best
        replay = replay_of(best.transcript)
        replay.spec = best.transcript.adversary
        whole = _plays(game, self.learner, budget, self._nothing, replay, 0)
        if whole.transcript is None or len(whole.transcript) < len(best.transcript):
            return best
        if best.exact and abs(whole.lower - best.lower) > ROUNDING * len(whole.transcript):
            raise SecretRandomness(self.learner)
        upper = whole.lower if best.exact else max(whole.lower, best.upper)
        return replace(best, lower=whole.lower, upper=upper, transcript=whole.transcript)

    def _run(self, run: Search, budget: float, *options: object) -> Grade:
        """Each search's own score is noted beside the best."""
        if current_budget().is_up:
            return self._nothing
        found = run(self.game, self.learner, max(1, round(budget)), self._nothing, *options)
        if found.transcript is not None and not found.beside:
            score = max(found.lower, self.best.beside.get(found.method, found.lower))
            found = replace(found, beside={found.method: score})
        self.best = harder(self.best, found)
        return found

    def _search_exactly(self, learner: Learner, loss_levels: int, budget: float) -> None:
        if not (self.is_solved or current_budget().is_up):
            found = self._on_grid = _exactly(self.game, learner, loss_levels, budget, self._nothing)
            self._is_covered = found.on_grid
            self.best = harder(found, self.best)

    def _search_on_trust(self, trusted: Learner, loss_levels: int) -> None:
        """A claim may be false, so only the sequence counts, and it is played against the learner as it is."""
        try:
            found = _exactly(self.game, trusted, loss_levels, self.budget, self._nothing)
        except (SecretRandomness, LearnerFailed) as error:
            if isinstance(error, LearnerFailed) and fails_again(self.game, self.learner, error):
                raise
            return
        if found.transcript is not None:
            replay = replay_of(found.transcript)
            replay.spec = "best response"
            played = _plays(self.game, self.learner, self.budget, self._nothing, replay, 0, replay.length)
            self.best = harder(self.best, replace(played, method=_ON_ITS_WORD, beside={}))
            self._is_covered = (found.exact or found.on_grid) and abs(played.lower - found.lower) < ROUNDING


def _exactly(game: Game, learner: Learner, loss_levels: int, budget: float, nothing: Grade) -> Grade:
    searches, best = exact_searches(game, learner), nothing
    for run in searches:
        options = (loss_levels,) if run is exhaustive else ()
        best = harder(run(game, learner, max(1, int(budget / len(searches))), nothing, *options), best)
        if best.transcript is not None and (best.exact or best.on_grid):
            break
    return best


@search
def _script(game: Game, attempt: Attempt, name: str, seed: int) -> None:
    _play(attempt, cast(Adversary, baselines_of(game, "adversary").make(name)), seed, None)


@search
def _plays(game: Game, attempt: Attempt, adversary: Adversary, seed: int, length: int | None = None) -> None:
    _play(attempt, adversary, seed, length)


@search
def _confirmed(game: Game, attempt: Attempt, sequence: Transcript, method: str) -> None:
    attempt.offer_sequence(sequence.rounds.instances, sequence.outcomes, sequence.score, method)


def _play(attempt: Attempt, adversary: Adversary, seed: int, length: int | None) -> None:
    if adversary.users_code:  # its draws must not be taken for the learner's
        with unwatched(), apart():
            played = record(attempt.game, attempt.learner, adversary, np.random.default_rng(seed))
        adversary = replay_of(played)
        adversary.spec = played.adversary
    transcript = attempt.play(adversary, f"attack by {adversary.name}", seed, length)
    attempt.best = replace(attempt.best, beside={adversary.name: transcript.score})
