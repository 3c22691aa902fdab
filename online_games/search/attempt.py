"""`Search` and `Attempt`: one search, with its guarded learner, its budget and the best grade so far."""

import contextlib
import copy
import dataclasses
import functools
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from online_games.core.baselines.replay import Replay
from online_games.core.budget import BYTES_PER_UNIT, UNLIMITED, Budget, apart, current_budget, working
from online_games.core.errors import BudgetExceeded, OutOfWork
from online_games.core.game import Game
from online_games.core.game_checks import require_known_rules
from online_games.core.inspection.randomness import DrawWatch, watching_draws
from online_games.core.match import Match, rounds
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Learner, Purpose
from online_games.core.records.grades import ROUNDING, Grade
from online_games.core.records.transcript import Transcript
from online_games.core.referee import require_no_chance
from online_games.core.rounds import Instances, Round
from online_games.search.guards import GuardedCalls, Keys, SecretRandomness, no_randomness

LEAST_FOR_ONE_GAME = 3_000_000  # so that even the smallest budget gives a sequence
_ROUND_COST = 40  # of one round's calls, however small the batch
_NUMBERS_PER_UNIT = 100
_REPLAY_TOLERANCE = 1e-5  # a float32 network's output depends a little on the size of its batch


class Attempt:
    """One search under way. Whatever it has offered stays in `best` when the budget ends it."""

    def __init__(self, game: Game, learner: Learner, budget: Budget, best: Grade, draws: DrawWatch) -> None:
        self.game, self.learner, self.budget, self.best = game, learner, budget, best
        self.seed, self.loss_levels = 0, 2
        self.goal = np.inf  # a score above which nothing more is sought
        self.keys, self._draws = Keys(learner, budget), draws
        self.guarded = GuardedCalls(learner, game, budget)

    @property
    def is_done(self) -> bool:
        return self.best.transcript is not None and (self.best.exact or self.best.lower > self.goal)

    def prepay(self, row_cost: float) -> None:
        """Leaves this much of each of the learner's answers uncharged, in games that start from now on."""
        self.guarded = GuardedCalls(self.learner, self.game, self.budget, row_cost)

    def afresh(self) -> "Attempt":
        """An attempt on the same budget with no cached answers, so that its work depends on no earlier search."""
        return Attempt(self.game, copy.copy(self.learner), self.budget, self.best, self._draws)

    def start(self, size: int = 1) -> Match:
        """New games in which the search is the adversary."""
        return Match.start(self.game, size, self.guarded, None, no_randomness(self.learner))

    def play(
        self, adversary: Adversary, method: str, seed: int = 0, length: int | None = None, work: Budget | None = None
    ) -> Transcript:
        """Plays one game, or its first `length` rounds, and offers it. If the budget ends it early, that is offered."""
        work = work or self.budget
        require_no_chance(self.game)
        game, learner = self.game, GuardedCalls(self.learner.view(Purpose.ONE_GAME), self.game, work)
        cost, count = round_cost(game) + adversary.search_cost(game).of(1), 0

        def charged() -> Iterator[Round]:
            nonlocal count
            try:
                for played in islice(rounds(game, learner, adversary, 1, np.random.default_rng(seed)), length):
                    count += 1
                    yield played
                    work.charge(cost + 4 * played.outcomes.nbytes / BYTES_PER_UNIT)
            except OutOfWork:
                if not count:
                    raise

        transcript = Transcript.of(game, charged(), learner.name, adversary.name)
        self.require_no_draws()
        if game.can_stop or count == game.horizon:
            self.best = harder(self.best, Grade.of(_hardest_part(transcript), method, self.best.upper))
            work.whole.best_score = max(work.whole.best_score, self.best.lower)
        if count < (length or game.horizon):
            raise OutOfWork
        return transcript

    def offer_sequence(self, instances: Instances, outcomes: Array, score: float, method: str) -> None:
        """Replays a sequence for which the search expects this score, if that would be the best so far."""
        if self.best.transcript is not None and score <= self.best.lower + 1e-12:
            return
        if len(outcomes):
            self._replay(instances, outcomes, score, method, method)
        else:  # the search may have ended before it saw a move, so the round that stands in may score anything
            self._played_apart(instances, outcomes, method, method)

    def try_sequence(self, instances: Instances, outcomes: Array, guess: float, method: str) -> float:
        """Plays and offers a sequence that a probe has suggested, and returns its true score."""
        transcript = self._played_apart(instances, outcomes, method, method)
        if abs(transcript.score - guess) > replay_tolerance(transcript):  # the probe was off, or the learner is random
            self._replay(instances, outcomes, transcript.score, method, method)
        return transcript.score

    def prove(self, instances: Instances, outcomes: Array, score: float, method: str, grid: str | None = None) -> None:
        """Ends a search which showed that no sequence, or none on the `grid`, scores more than this one."""
        transcript = self._replay(instances, outcomes, score, method, "best response")
        if grid is not None:
            self.best = harder(Grade(transcript.score, self.best.upper, grid, transcript, on_grid=True), self.best)
        elif self.best.lower > score + replay_tolerance(transcript):
            raise SecretRandomness(self.learner)
        else:
            self.best = harder(Grade.of(transcript, method), self.best)

    def require_no_draws(self) -> None:
        if self.learner.users_code and self._draws.has_drawn:
            raise SecretRandomness(self.learner)

    def _replay(self, instances: Instances, outcomes: Array, score: float, method: str, name: str) -> Transcript:
        transcript = self._played_apart(instances, outcomes, method, name)
        if abs(transcript.score - score) > replay_tolerance(transcript):
            raise SecretRandomness(self.learner)
        return transcript

    def _played_apart(self, instances: Instances, outcomes: Array, method: str, name: str) -> Transcript:
        """Plays a sequence on a budget of its own, so that a search which has spent all its work does not lose it."""
        if not len(outcomes):  # no move gains anything, so any will do
            instances, outcomes = self.game.degenerate_sequences()
            instances = None if instances is None else instances[0, :1]
            outcomes = self.game.idle_outcomes(self.game.start(), instances, outcomes[0, :1])
        sequence = Replay[Game](instances, outcomes)
        sequence.spec = name
        with apart(UNLIMITED if self.game.is_played_whole else max(self.budget.work, LEAST_FOR_ONE_GAME)) as work:
            return self.play(sequence, method, 0, len(outcomes), work)


def _hardest_part(transcript: Transcript) -> Transcript:
    """The rounds up to the highest score, which idle rounds would keep. A whole game that ends on it stays whole."""
    game, scores = transcript.game, transcript.scores
    if not game.can_stop or (len(transcript) == game.horizon and scores[-1] >= scores.max() - 1e-12):
        return transcript
    return dataclasses.replace(transcript, rounds=transcript.rounds.take(slice(int(scores.argmax()) + 1)))


def replay_tolerance(transcript: Transcript) -> float:
    return float(_REPLAY_TOLERANCE * len(transcript) ** 0.5)


def round_cost(game: Game, size: int = 1) -> float:
    """What the rules take to play a round of this many games."""
    return _ROUND_COST + size * game.width / _NUMBERS_PER_UNIT


def nothing_known(game: Game, learner: Learner, budget: int | None) -> Grade:
    """The grade before any search. A learner's guarantee is about the game's own score."""
    require_known_rules(game, "searched")
    lower, upper = game.score_bounds
    if game.has_known_score:
        with contextlib.suppress(BudgetExceeded), working("the learner's guarantee", budget, lambda: (lower, upper)):
            upper = learner.guarantee(game)
    return Grade(lower, float(upper), "no game was played")


def harder(first: Grade, second: Grade) -> Grade:
    """All that two grades of one learner prove together. The first wins a tie."""
    lead = ROUNDING if first.on_grid else 1e-12  # rounding alone must not take an exact figure away
    is_harder = second.transcript is not None and (first.transcript is None or second.lower > first.lower + lead)
    winner = second if is_harder else first
    upper = min(first.upper, second.upper)
    if winner.transcript is not None and winner.lower > upper + replay_tolerance(winner.transcript):
        upper = winner.transcript.game.score_bounds[1]  # a game has refuted the bound, so the trivial one is left
    return dataclasses.replace(
        winner,
        upper=max(winner.lower, upper),
        beside={**first.beside, **second.beside},
        caveat=first.caveat or second.caveat,
        scope=first.scope or second.scope,
        random_scores=first.random_scores or second.random_scores,
    )


@contextlib.contextmanager
def attempting(game: Game, learner: Learner, budget: int | None, best: Grade | None = None) -> Iterator[Attempt]:
    """Starts an attempt. If the budget runs out, BudgetExceeded is raised with the bounds that were found."""
    game = game.in_expectation()
    best = nothing_known(game, learner, budget) if best is None else best
    task = f"the worst case of {learner.name}"
    with (
        working(task, budget, lambda: (attempt.best.lower, attempt.best.upper)) as work,
        watching_draws(learner.users_code) as draws,
    ):
        attempt = Attempt(game, learner.view(Purpose.SEARCH), work, best, draws)
        yield attempt


@contextlib.contextmanager
def kept_at_interrupt() -> Iterator[None]:
    """In an attack that the user called, Ctrl-C ends this step and all later ones, and loses nothing that was found."""
    try:
        yield
    except KeyboardInterrupt:
        if not (whole := current_budget().whole).keeps_the_best:
            raise
        whole.is_interrupted = True


class Search:
    """Decorates `run(game, attempt)`, which charges `attempt.budget` and offers sequences, as a step of a plan."""

    def __init__(self, run: Callable[..., None]) -> None:
        self._run = run
        functools.update_wrapper(self, run)

    def __call__(self, attack: Any, work: float, best: Grade | None = None, **options: Any) -> Grade:
        """Runs the search in an attack. Without `best` it starts from nothing, so that no other search affects it."""
        settings = attack.game, attack.learner, work, best or attack.nothing, attack.seed, attack.loss_levels
        attack.note(found := self.alone(*settings, **options))
        return found

    def alone(
        self,
        game: Game,
        learner: Learner,
        work: float | None = None,
        best: Grade | None = None,
        seed: int = 0,
        loss_levels: int = 2,
        goal: float = np.inf,
        **options: Any,
    ) -> Grade:
        """Runs the search outside any plan, and returns a grade at least as good as `best`."""
        budget = None if work is None else max(1, round(work))
        with contextlib.suppress(BudgetExceeded), attempting(game, learner, budget, best) as attempt:
            attempt.seed, attempt.loss_levels, attempt.goal = seed, loss_levels, goal
            if not attempt.is_done:
                with kept_at_interrupt():
                    self._run(attempt.game, attempt, **options)
        return attempt.best

    def going_on(self, attack: Any, work: float, **options: Any) -> Grade:
        """The step that starts from the best sequence so far."""
        return self(attack, work, attack.best, **options)

    def __reduce__(self) -> str:
        return self._run.__name__
