"""The search for a sequence that breaks a claimed bound, and for the proof that there is none."""

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from online_games.adapters.players import make_player
from online_games.attacks.few_calls import StandIn, is_limited, limit_if_slow, spend_calls, too_few_calls
from online_games.attacks.grades import attack_learner
from online_games.claims.bounds import Bound
from online_games.claims.excess import Excess, ReadsBest
from online_games.claims.verdicts import Verdict
from online_games.core import limits
from online_games.core.budget import Budget, current_budget
from online_games.core.errors import OutOfWork
from online_games.core.game import Game, require_game
from online_games.core.io.termination import sigterm_as_ctrl_c
from online_games.core.players import Learner, Purpose
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.search.attempt import Attempt, Search, kept_at_interrupt, nothing_known, search
from online_games.search.beam import Beam, Guide
from online_games.search.care import carefully
from online_games.search.degenerate import alternations, degenerate
from online_games.search.exact.exhaustive import check_loss_levels
from online_games.search.exact.levels import levels
from online_games.search.guards import SecretRandomness, UnsearchableMemory
from online_games.search.plans import guide_for
from online_games.search.shrinking.shrinker import moves_of, replayed, shrunk
from online_games.search.stages import Attack

_EXHAUSTIVE = "exhaustive search"
_LEAST_BUDGET = 100_000
_SHORTEST_PLAN = 8


def check(
    game: Game,
    learner: Any,
    bound: Callable[[int, float], float] | float,
    budget: int | None = None,
    seed: int = 0,
    *,
    seconds: float | None = None,
    loss_levels: int = 2,
    max_calls: int | None = None,
) -> Verdict:
    """Whether the learner's score is at most the bound after every round, whatever the adversary does.

    In sampled mode the score is an expectation. `budget`, `seed`, `seconds` and `max_calls` are as for `attack`.

    Args:
        bound: A number, or a function of the rounds played, from 1, and of the best comparator's total loss so far.
        loss_levels: In the experts game, a proof covers losses on an even grid of this many values.
    """
    require_game(game)
    claim = Bound(bound)
    check_loss_levels(game, loss_levels)
    budget = limits.DEFAULT_BUDGET if budget is None else limits.whole_number("budget", budget)
    with sigterm_as_ctrl_c(), Budget(seconds, max_calls, "Checking") as whole:
        whole.keeps_the_best = True
        current_budget().whole.planned_work = 4 * budget
        player, seed = make_player(learner, game, "learner"), limits.whole_number("seed", seed, 0)
        game = game.in_expectation()
        player = limit_if_slow(game, player)

        def run(each: Learner) -> Verdict:
            return _Check(game, each, claim, budget, seed).run(loss_levels)

        verdict = _with_few_calls(run, game, player) if is_limited(player) else carefully(run, game, player)
        return replace(
            verdict,
            calls=current_budget().whole.calls if player.users_code else None,
            spec=player.spec,
            interrupted=current_budget().whole.is_interrupted,
        )


def _with_few_calls(run: Callable[[Learner], Verdict], game: Game, learner: Learner) -> Verdict:
    stand_in = StandIn(game, learner)
    if (verdict := carefully(run, game, stand_in.learner)).transcript is not None:
        stand_in.confirmed(verdict.transcript)
    elif not current_budget().is_up:
        raise too_few_calls(game, learner)
    return verdict


class _Check:
    """Cheap searches come first, since most false claims fall to them."""

    def __init__(self, game: Game, learner: Learner, bound: Bound, budget: int, seed: int) -> None:
        self._game, self._learner, self._bound = game, learner.view(Purpose.SEARCH), bound
        self._budget, self._seed = budget, seed
        self._tightest: Transcript | None = None  # it ends with the round of least slack, or the first of too little
        self._slack, self._method = np.inf, "no game was played"
        self._proved_rounds, self._proof, self._grid = 0, _EXHAUSTIVE, ""
        self._obstacle: str | None = None  # why its moves could not all be played

    @property
    def _is_decided(self) -> bool:
        return self._slack < 0 or self._proved_rounds == self._game.horizon

    def run(self, loss_levels: int) -> Verdict:
        plan: list[tuple[Callable[[int], None], float, float]] = [  # a stage, its share of the budget, and of the rest
            (partial(self._play, degenerate), 1 / 16, 1 / 10),
            (lambda budget: self._cover(budget, loss_levels), 1 / 64, 1 / 10),
            (partial(self._play, alternations), 1 / 16, 1 / 10),
            (self._run_beams, 1 / 16, 1 / 10),
            (lambda budget: self._cover(budget, loss_levels), 1 / 8, 1 / 8),
            (self._attack, 1 / 32, 1 / 8),
            (self._run_beams, 1 / 4, 1 / 4),
            (lambda budget: self._cover(budget, loss_levels), 2, 1 / 2),
            (self._attack, 1, 0.9),
        ]
        if is_limited(self._learner):
            plan = [
                (partial(self._spend_calls, True), 1, 1),
                (self._run_beams, 1 / 16, 1 / 10),
                (lambda budget: self._cover(budget, loss_levels), 2, 2 / 3),
                (partial(self._spend_calls, False), 1, 1),
            ]
        for stage, share, time in plan:
            if not self._is_decided:
                self._stage(stage, share, time)
        if self._slack >= 0 and self._proved_rounds == self._game.horizon and self._game.has_fractional_outcomes:
            self._stage(lambda budget: self._cover(budget, 2 * loss_levels - 1, proves=False), 1 / 16, 1 / 3)
            if self._slack >= 0:
                self._stage(self._attack, 1 / 32, 1 / 2)
        if self._slack < 0:
            self._simplify(loss_levels)
        return self._verdict()

    def _stage(self, stage: Callable[[int], None], share: float, time: float) -> None:
        if not current_budget().is_up:
            try:
                with kept_at_interrupt(), current_budget().part(time), contextlib.suppress(OutOfWork):
                    stage(max(round(self._budget * share), min(self._budget, _LEAST_BUDGET)))
            except UnsearchableMemory as refusal:
                self._obstacle = str(refusal)

    def _spend_calls(self, only_greedy: bool, budget: int) -> None:
        self._consider(
            spend_calls(Attack(self._game, self._learner, budget, self._seed), self._seed, None, only_greedy)
        )

    def _play(self, sequences: Search, budget: int) -> None:
        if not self._game.is_played_whole:
            self._search(sequences, Excess(self._game, self._bound), budget)

    def _run_beams(self, budget: int) -> None:
        excess = Excess(self._game, self._bound)
        length = len(self._tightest) - 1 if self._tightest and self._slack < 0 else self._game.horizon
        self._search(
            _beams,
            excess,
            budget,
            excess.offset,
            length,
            partial(guide_for, self._game, np.random.default_rng(self._seed)),
        )

    def _cover(self, budget: int, loss_levels: int, proves: bool = True) -> None:
        """Plays every move for as many rounds as the budget allows, or until one breaks the bound."""
        length = len(self._tightest) - 1 if self._tightest and self._slack < 0 else self._game.horizon
        for steps in (loss_levels - 1, None):
            excess, covered = Excess(self._game, self._bound, steps), _Covered()
            with contextlib.suppress(ReadsBest):
                self._search(_every_move, excess, budget, excess.offset, length, loss_levels, covered)
                break
        if proves and covered.rounds > self._proved_rounds:
            self._proved_rounds, self._grid = covered.rounds, covered.grid

    def _attack(self, budget: int) -> None:
        """Its shortcuts reach far larger games, and its upper bound holds after every round if the game can idle."""
        game, bound = self._game, self._bound
        found = attack_learner(game, self._learner, budget, seed=self._seed)
        if found.of_random_learner:
            raise SecretRandomness(self._learner)
        self._consider(found)
        applies = game.can_idle and (game.is_realizable or not bound.takes_best)
        if applies and not self._is_decided and bound.is_above(found.upper, game):
            self._proved_rounds, self._grid = game.horizon, ""
            self._proof = f"its worst case, which is {found} by {found.method}" if found.exact else "a theorem"

    def _search(self, run: Search, excess: Excess, budget: int, *options: object) -> None:
        game = self._game.with_score(excess)
        self._consider(run(game, self._learner, budget, nothing_known(game, self._learner, budget), *options))

    def _consider(self, found: Grade) -> None:
        if found.transcript is not None:
            with current_budget().part(0, overtime=np.inf):
                played = replayed(self._game, self._learner, moves_of(found.transcript), found.method)
            slacks = self._bound.slacks(played)
            end = 1 + int((slacks < 0).argmax() if slacks.min() < 0 else slacks.argmin())
            is_shorter = self._tightest is None or (slacks[end - 1] < 0 and end < len(self._tightest))
            if is_shorter or (self._slack >= 0 and slacks[end - 1] < self._slack):
                self._tightest, self._slack, self._method = played[:end], float(slacks[end - 1]), found.method

    def _simplify(self, loss_levels: int) -> None:
        """Shrinks the witness, and looks for a shorter one in the rounds that are not known to be safe."""
        self._stage(self._shrink, 1 / 16, 1 / 3)
        for stage in (self._run_beams, lambda budget: self._cover(budget, loss_levels)):
            if (before := self._tightest) is not None and len(before) > self._proved_rounds + 1:
                self._stage(stage, 1 / 32, 1 / 3)
                if self._tightest is not before:
                    self._stage(self._shrink, 1 / 16, 1 / 3)

    def _shrink(self, budget: int) -> None:
        def up_to_the_break(played: Transcript) -> Transcript | None:
            broken = np.flatnonzero(self._bound.slacks(played) < 0)
            return played[: broken[0] + 1] if len(broken) else None

        assert self._tightest is not None
        self._tightest = shrunk(self._learner, self._tightest, up_to_the_break, budget)
        self._slack = float(self._bound.slacks(self._tightest)[-1])

    def _verdict(self) -> Verdict:
        game, played, caveat = self._game, self._tightest, self._learner.caveat(self._game)
        unbroken = len(played) - 1 if played and self._slack < 0 else game.horizon
        proved_rounds = 0 if caveat else min(self._proved_rounds, unbroken)
        status = "refuted" if self._slack < 0 else "proved" if proved_rounds == game.horizon else "open"
        return Verdict(
            status,
            played and replace(played, learner=self._learner.name),
            self._slack,
            np.zeros(0) if played is None else self._bound.along(played),
            ", ".join(filter(None, [self._proof if status == "proved" else self._method, self._learner.scope])),
            self._grid or "all moves",
            proved_rounds,
            game,
            self._learner.name,
            caveat or (self._obstacle if status == "open" else None),
        )


class _Covered:
    rounds, grid = 0, ""


@search
def _every_move(game: Game, attempt: Attempt, offset: float, length: int, loss_levels: int, covered: _Covered) -> None:
    if (moves := game.moves(loss_levels, attempt.budget)) is None:
        return
    best, safe = None, 0
    with contextlib.suppress(OutOfWork):
        for level in itertools.islice(levels(attempt, moves), length):
            best = level if best is None or level.score > best.score else best
            if level.score > offset:
                break
            safe = level.round
    if best is not None:
        attempt.offer_sequence(*moves.sequence(best.moves(len(moves))), best.score, _EXHAUSTIVE)
        covered.rounds, covered.grid = safe, moves.grid or ("" if game.asks_questions else "0/1 losses")


@search
def _beams(
    game: Game, attempt: Attempt, offset: float, most_rounds: int, guides: Callable[[int, int], Guide | None]
) -> None:
    """A plan for regret pays only near its end, so each width plans for games of several lengths."""
    lengths = [*(length for power in range(24) if (length := _SHORTEST_PLAN * 2**power) < most_rounds), most_rounds]
    for effort in itertools.count():
        is_complete = True
        for length in lengths:
            width = _SHORTEST_PLAN * 4 * 4**effort // length
            if not width:
                is_complete = False
                break
            if (guide := guides(width, length)) is None:
                return
            is_complete = Beam(attempt, guide, width).run("beam search").complete
            if attempt.best.lower > offset:
                return
        if is_complete:
            return
