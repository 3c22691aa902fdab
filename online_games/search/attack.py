"""An attack under way: what it was given, and all that its searches have found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from online_games.core import limits
from online_games.core.baselines.replay import replay_of
from online_games.core.budget import current_budget, work_of
from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.io.processes import packed
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Learner, Purpose
from online_games.core.records.grades import ROUNDING, Grade
from online_games.core.records.transcript import Transcript
from online_games.search.attempt import LEAST_FOR_ONE_GAME, harder, nothing_known, round_cost
from online_games.search.exact.exhaustive import check_loss_levels
from online_games.search.guards import SecretRandomness
from online_games.search.improvers import Improver
from online_games.search.scripted import SECONDS_FOR_ONE_GAME, one_game


class Attack:
    def __init__(
        self,
        game: Game,
        learner: Learner,
        budget: int | None = None,
        seed: int = 0,
        loss_levels: int = 2,
        jobs: int = 1,
        attackers: Sequence[Adversary] = (),
    ) -> None:
        """Each of the `attackers` plays one game, from which a search may go on."""
        check_loss_levels(game, loss_levels)
        self.game, self.learner = game.in_expectation(), learner.view(Purpose.SEARCH)
        self.work, self.loss_levels, self.attackers = work_of(budget), loss_levels, attackers
        self.seed, jobs = limits.whole_number("seed", seed, 0), limits.whole_number("jobs", jobs, 1, limits.JOBS)
        self.jobs = 1 if learner.keeps_answers else jobs
        if self.jobs > 1:
            packed((self.game, self.learner))  # what cannot be sent is refused before any time is spent
        self.has_only_seconds = budget is None and current_budget().whole.seconds is not None
        with current_budget().part(1 / 10):
            self.best = self.nothing = nothing_known(self.game, learner, self.work)  # the bounds before any search
        self.covered: Grade | None = None  # from a complete search of a grid of losses, or of a trusted learner
        self.theorem: Grade | None = None  # the learner's worst case, or its bounds, where a theorem gives them
        self.obstacle: Refusal | None = None  # why some searches could not run
        self.random_scores: list[Array] = []  # of each game of random play, round by round
        self.starts: list[Transcript] = []  # the attackers' games
        self.improver: Improver | None = None

    def is_exact(self) -> bool:
        return self.best.exact and self.best.transcript is not None

    def is_solved(self) -> bool:
        return self.covered is not None or self.is_exact()

    def note(self, found: Grade) -> None:
        """Merges a search's grade into `best`, and lists its score in `beside`. On a tie, a proof names the method."""
        is_proof = found.on_grid or (found.exact and found.upper < self.nothing.upper)
        self.covered = found if found.on_grid else self.covered
        if found.transcript is not None and not (found.beside or is_proof):
            score = max(found.lower, self.best.beside.get(found.method, found.lower))
            found = replace(found, beside={found.method: score})
        self.best = harder(found, self.best) if is_proof else harder(self.best, found)

    def result(self) -> Grade:
        budget, curves = current_budget(), self.random_scores
        with budget.part(0, overtime=SECONDS_FOR_ONE_GAME):  # a share of 0 allows no further calls
            best = self.best if budget.whole.is_interrupted else self._completed()
        scores = tuple(float(curve[-1]) for curve in curves) or best.random_scores
        best = replace(best, random_scores=scores, interrupted=budget.whole.is_interrupted, scope=self.learner.scope)
        if self.game.is_played_whole and curves and best.transcript is not None:
            shuffles = np.array([summary(curves, axis=0) for summary in (np.min, np.mean, np.max)])
            best = replace(best, transcript=replace(best.transcript, shuffles=shuffles))
        if caveat := self.learner.caveat(self.game):
            return replace(best, upper=self.nothing.upper, on_grid=False, caveat=caveat)
        return best

    def _completed(self) -> Grade:
        """The best grade, with its sequence played on to the horizon if one game fits in the budget."""
        best, game, work = self.best, self.game, max(self.work, LEAST_FOR_ONE_GAME)
        if best.transcript is None or len(best.transcript) == game.horizon:
            return best
        if game.horizon * (round_cost(game) + self.learner.search_cost(game).of(1)) > work:
            return best
        replay = replay_of(best.transcript, best.transcript.adversary)
        whole = one_game.alone(game, self.learner, work, self.nothing, adversary=replay)
        if whole.transcript is None or len(whole.transcript) < len(best.transcript):
            return best
        if best.exact and abs(whole.lower - best.lower) > ROUNDING * len(whole.transcript):
            raise SecretRandomness(self.learner)
        upper = whole.lower if best.exact else max(whole.lower, best.upper)
        return replace(best, lower=whole.lower, upper=upper, transcript=whole.transcript)
