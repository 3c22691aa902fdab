"""A check under way: the tightest sequence so far, the rounds that are proved, and the steps that improve them."""

import contextlib
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from online_games.attacks.grades import run_plan
from online_games.claims.bounds import Bound
from online_games.claims.excess import Excess, ReadsBest
from online_games.claims.verdicts import Verdict
from online_games.core.budget import apart, current_budget
from online_games.core.errors import BudgetExceeded, OutOfWork, Refusal
from online_games.core.game import Game
from online_games.core.players import Learner
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.search.attempt import Search, attempting
from online_games.search.exact.chance import ChanceGraph, best_moves, witness
from online_games.search.exact.exhaustive import round_by_round
from online_games.search.plain_beams import plain_beams
from online_games.search.scheduler import Plan
from online_games.search.shrinking.shrinker import moves_of, replayed, shrunk

_SHORTEST_PLAN = 8


@dataclass
class Check:
    game: Game
    learner: Learner
    bound: Bound
    seed: int
    loss_levels: int
    tightest: Transcript | None = None  # ends with the round of least slack, or the first that breaks the bound
    slack: float = math.inf
    method: str = "no game was played"
    proved_rounds: int = 0
    proof: str = "exhaustive search"
    grid: str = ""
    obstacle: Refusal | None = None  # why the learner could not be searched
    _shrunk: Transcript | None = None

    def is_refuted(self) -> bool:
        return self.slack < 0

    def is_decided(self) -> bool:
        return self.is_refuted() or self.proved_rounds == self.game.horizon

    @property
    def _open_rounds(self) -> int:
        """The rounds still to search: all of them, or those before the known witness breaks the bound."""
        return len(self.tightest) - 1 if self.tightest and self.is_refuted() else self.game.horizon

    def play(self, work: float, search: Search, steps: int | None = None, **options: Any) -> None:
        """Runs a search in the game whose score is the excess over the bound."""
        excess = Excess(self.game, self.bound, steps)
        settings = {"seed": self.seed, "goal": excess.offset, **options}
        self._consider(search.alone(self.game.with_score(excess), self.learner, work, **settings))

    def beams(self, work: float) -> None:
        """Runs beams over games of several lengths, since a beam builds up regret only near the end of its game."""
        if (rounds := self._open_rounds) > self.proved_rounds:
            lengths = [length for power in range(24) if (length := _SHORTEST_PLAN * 2**power) < rounds]
            self.play(work, plain_beams, lengths=[*lengths, rounds], guided_as=self.game)

    def every_move(self, work: float, is_finer: bool = False) -> None:
        """Searches every move, until the work ends or the bound breaks. A finer grid of losses can only refute."""

        def note_safe(rounds: int, grid: str) -> None:
            if rounds > self.proved_rounds and not is_finer:
                self.proved_rounds, self.grid = rounds, grid

        count = 2 * self.loss_levels - 1 if is_finer else self.loss_levels
        for steps in (count - 1, None) if is_finer or self._open_rounds > self.proved_rounds else ():
            with contextlib.suppress(ReadsBest):
                self.play(work, round_by_round, steps, loss_levels=count, rounds=self._open_rounds, note_safe=note_safe)
                return

    def over_draws(self, work: float) -> None:
        """Proves or refutes the bound on the expected score, round by round, in a game of chance."""
        game, excess, levels, tightest = self.game, Excess(self.game, self.bound), [], None
        with (
            contextlib.suppress(BudgetExceeded),
            current_budget().part(3 / 4),  # the other calls confirm the witness
            attempting(game, self.learner, round(work)) as attempt,
        ):
            if (moves := game.moves(self.loss_levels, attempt.budget)) is None:
                return
            moves = replace(moves, game=moves.game.with_score(excess))
            for level in ChanceGraph(moves, attempt.guarded, attempt.budget).levels(False):
                attempt.require_no_draws()
                levels.append(level)
                total, chosen = best_moves(levels, game.oblivious)
                if excess.offset - total < self.slack:
                    self.slack, tightest = excess.offset - total, (levels[:], chosen)
                if self.is_refuted():
                    break
                self.proved_rounds, self.grid = len(levels), moves.grid or ""
        if tightest is None or moves is None:
            return
        try:
            self.tightest, self.method = witness(game, self.learner, moves, *tightest), self.proof
        except OutOfWork:  # what was not confirmed does not count
            self.slack, self.proved_rounds = math.inf, 0
        else:
            self._prove_by_upper_bound(attempt.best)

    def attack(self, work: float, plan: Plan) -> None:
        """An attack reaches far larger games, and its upper bound holds after each round if the game can idle."""
        self._consider(found := run_plan(plan, self.game, self.learner, round(work), seed=self.seed)[1])
        self._prove_by_upper_bound(found)

    def _prove_by_upper_bound(self, found: Grade) -> None:
        game, bound = self.game, self.bound
        applies = game.can_idle and (game.is_realizable or not bound.takes_best)
        if applies and not self.is_decided() and bound.is_above(found.upper, game):
            self.proved_rounds, self.grid = game.horizon, ""
            self.proof = f"its worst case, which is {found} by {found.method}" if found.exact else "a theorem"

    def shrink(self, work: float) -> None:
        def up_to_the_break(played: Transcript) -> Transcript | None:
            broken = np.flatnonzero(self.bound.slacks(played) < 0)
            return played[: broken[0] + 1] if len(broken) else None

        if self.tightest is not None and self.tightest is not self._shrunk:
            with contextlib.suppress(OutOfWork):
                self.tightest = self._shrunk = shrunk(self.learner, self.tightest, up_to_the_break, round(work))
                self.slack = float(self.bound.slacks(self.tightest)[-1])

    def _consider(self, found: Grade) -> None:
        if found.transcript is not None:
            with contextlib.suppress(OutOfWork), apart():
                played = replayed(self.game, self.learner, moves_of(found.transcript), found.method)
                slacks = self.bound.slacks(played)
                end = 1 + int((slacks < 0).argmax() if slacks.min() < 0 else slacks.argmin())
                is_shorter = self.tightest is None or (slacks[end - 1] < 0 and end < len(self.tightest))
                if is_shorter or (self.slack >= 0 and slacks[end - 1] < self.slack):
                    self.tightest, self.slack, self.method = played[:end], float(slacks[end - 1]), found.method

    def verdict(self) -> Verdict:
        game, played, caveat = self.game, self.tightest, self.learner.caveat(self.game)
        proved_rounds = 0 if caveat else min(self.proved_rounds, self._open_rounds)
        status = "refuted" if self.is_refuted() else "proved" if proved_rounds == game.horizon else "open"
        return Verdict(
            status,
            played and replace(played, learner=self.learner.name),
            self.slack,
            np.zeros(0) if played is None else self.bound.along(played),
            ", ".join(filter(None, [self.proof if status == "proved" else self.method, self.learner.scope])),
            self.grid or "all moves",
            proved_rounds,
            game,
            self.learner.name,
            caveat or (str(self.obstacle) if self.obstacle and status == "open" else None),
        )
