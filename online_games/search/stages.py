"""The stages of an attack.

Each search here starts from nothing, follows a fixed schedule, and gets a fixed share of the budget. A larger budget
runs a longer part of each schedule, so the best of their results cannot get worse.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from online_games.core import limits
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.replay import replay_of
from online_games.core.errors import LearnerFailed
from online_games.core.game import Game
from online_games.core.grades import ROUNDING, Grade
from online_games.core.match import record
from online_games.core.players import Adversary, Learner
from online_games.core.randomness import unwatched
from online_games.core.work import UNLIMITED, apart
from online_games.search.attempt import LEAST_FOR_ONE_GAME, Attempt, Search, harder, nothing_known, round_cost, search
from online_games.search.degenerate import degenerate
from online_games.search.exhaustive import check_loss_levels, exhaustive
from online_games.search.guards import SecretRandomness, UnsearchableMemory
from online_games.search.plans import exact_searches, inexact_searches, local_searches

_QUICK_BUDGET = 100_000
_LEAST_FOR_PLAY = 500_000
_ON_ITS_WORD = "search that took the learner at its word"


class Attack:
    """The searches that make up an attack. Each step does nothing once the grade is exact."""

    def __init__(self, game: Game, learner: Learner, budget: int | None, seed: int) -> None:
        self.game, self.learner = game.in_expectation(), learner.for_search()
        self.budget = limits.DEFAULT_BUDGET if budget is None else limits.whole_number("budget", budget)
        self._seed = limits.whole_number("seed", seed, 0)
        self._nothing = nothing_known(self.game, learner, self.budget)
        self.best = self._nothing
        self._is_covered = False  # whether a search has covered every move that it was asked to
        self._floor = Grade(self.game.value_bounds()[0], self._nothing.upper, "theorem")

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
        has_theorems = self.game.has_own_score and not self.is_solved
        if has_theorems and (known := self.learner.grade_by_theorem(self.game, self.budget)) is not None:
            self._floor, self.best = known, harder(self.best, known)
            if not known.exact:  # an exact one may still lack its sequence
                return
        trusted = self.learner.taken_at_its_word()
        self._search_exactly(self.learner, loss_levels, self.budget if trusted is None else self.budget / 2)
        if trusted is not None and not self.is_solved:
            self._search_on_trust(trusted, loss_levels)

    def try_to_break(self) -> None:
        """First of all for a user's learner, since a search that meets its upper bound stops before it gets there."""
        if self.learner.users_code and not self._is_exact:
            self._run(degenerate, max(self.budget / 2, _LEAST_FOR_PLAY))

    def play(self, attackers: Sequence[Adversary], scripts: bool = True) -> None:
        """One game by each scripted adversary, and one by each attacker."""
        baselines = baselines_of(self.game, "adversary")
        names = baselines.usual() if scripts and not self._is_exact else []
        for name in sorted(names, key=lambda name: name in baselines.solved_when_made):
            self._run(_script, max(self.budget / 4, _LEAST_FOR_PLAY) / len(names), name, self._seed)
        if scripts and self.best.transcript is None:
            self._run(degenerate, max(self.budget, LEAST_FOR_ONE_GAME))
        for attacker in () if self._is_exact else attackers:
            self._run(_plays, max(self.budget, limits.DEFAULT_BUDGET), attacker, self._seed)

    def explore(self, share: float, on_grid: bool = False) -> None:
        for explorer in inexact_searches(self.game, self._seed, on_grid):
            with contextlib.suppress(UnsearchableMemory):
                if not self._is_exact:
                    self._run(explorer, max(self.budget * share, _QUICK_BUDGET))

    def polish(self) -> None:
        """Local search from the exact worst case on a grid."""
        if (on_grid := self.best).on_grid and not self._is_exact:
            for polisher in local_searches(self.game, self._seed):
                self.best = harder(self.best, polisher(self.game, self.learner, max(1, self.budget // 8), on_grid))

    def with_theorems(self) -> Grade:
        best = self.result()
        if self._is_exact or best.lower >= self._floor.lower:
            return best
        return replace(best, lower=self._floor.lower, method=self._floor.method)

    def result(self) -> Grade:
        best = self._completed()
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

    def _run(self, run: Search, budget: float, *options: object) -> None:
        """Each search's own score is noted beside the best."""
        found = run(self.game, self.learner, max(1, round(budget)), self._nothing, *options)
        if found.transcript is not None and not found.beside:
            found = replace(found, beside={found.method: found.lower})
        self.best = harder(self.best, found)

    def _search_exactly(self, learner: Learner, loss_levels: int, budget: float) -> None:
        if not self.is_solved:
            found = _exactly(self.game, learner, loss_levels, budget, self._nothing)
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


def _play(attempt: Attempt, adversary: Adversary, seed: int, length: int | None) -> None:
    if adversary.users_code:  # its draws must not be taken for the learner's
        with unwatched(), apart(UNLIMITED):
            played = record(attempt.game, attempt.learner, adversary, np.random.default_rng(seed))
        adversary = replay_of(played)
        adversary.spec = played.adversary
    transcript = attempt.play(adversary, f"attack by {adversary.name}", seed, length)
    attempt.best = replace(attempt.best, beside={adversary.name: transcript.score})


def fails_again(game: Game, learner: Learner, failure: LearnerFailed) -> bool:
    try:
        record(game.in_expectation(), learner, replay_of(failure.transcript), np.random.default_rng(0))
    except LearnerFailed:
        return True
    return False
