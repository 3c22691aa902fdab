"""A race between targets, in which the hardest so far get the most work.

Against a user's model, Perceptron or Winnow, the adversary does well to fix a target: one hypothesis that gives all
the labels. Some are far harder than others, and like ones are about as hard. So new ones are scouted with a greedy
rule, mostly near the leaders, and the best 32 are contenders. Two methods share the work, since each wins somewhere:

- Tuning changes a contender's rule at random, plays it from the start or from the middle of the contender's best game,
  and keeps what does no worse.
- A beam searches among a contender's closest calls. It alone must copy the learner in every round, so the same work
  buys a wider beam against a built-in learner.

The race counts mistakes, so it does not run with noise="any" or another score. A longer horizon leaves its steps as
they were, unless a rollout reached the shorter one.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.classification.search.rollouts.drift import drifted
from online_games.classification.search.rollouts.rollout import Rollout, RolloutGame
from online_games.classification.search.rollouts.rules import GREEDY_RULES, Rule, changed
from online_games.classification.search.rollouts.traits import Points, Target
from online_games.core.baselines.replay import Replay
from online_games.core.game import Game
from online_games.core.players import Learner
from online_games.core.records.grades import ROUNDING
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Rng
from online_games.core.scores import Mistakes
from online_games.search.attempt import Attempt, round_cost
from online_games.search.guards import UnsearchableMemory
from online_games.search.improvers import Improver

_FIRST_TARGETS, _GREEDY_TARGETS, _CONTENDERS = 8, 40, 32
_GREEDY_WORK = 1_000_000  # within which the greedy steps scout more targets than that
_SCOUTING_SHARE, _LATE_SCOUTING_SHARE, _BEAM_SHARE = 1 / 3, 1 / 8, 1 / 2
_WIDEST, _BEAMS_AFFORDED = 1024, 16  # a beam is so wide that the work so far would pay for this many
_IN_VAIN = 100  # targets scouted since the hardest, after which scouting gets its late share
_NEAR_SHARE, _MEAN_LEADER, _MEAN_RIVAL = 0.75, 2.5, 6
_CLEARLY_BETTER = 1.3  # than the first greedy rule, for another to do the scouting; one target's scores are noisy
_FAVOUR = 1.5  # the contender of rank r gets tries in proportion to 1 / r to this power
_ENDINGS_SHARE, _LATEST_SHARE, _BORROWING_SHARE = 0.5, 0.1, 0.3
_STALLED = 200  # steps without a record, for each point and each round of the record, after which it gives up
_STEP_COST = 300
_GREEDY, _TUNED, _BEAM = "a greedy rule", "a tuned rule", "beam search on one target"


class _Contender(NamedTuple):
    target: Target
    rule: Rule
    rule_score: float  # from the first round on
    best: Rollout
    finisher: Rule  # the rule that ended its best game
    tries: int = 1
    beams: int = 1

    def after(self, rule: Rule, played: Rollout, is_whole: bool) -> "_Contender":
        """It keeps a rule that ties, so as to drift across level ground, unless that rule takes more work."""
        after = self._replace(tries=self.tries + 1)
        if is_whole and played.score >= self.rule_score + ROUNDING * rule.is_costlier_than(self.rule):
            after = after._replace(rule=rule, rule_score=played.score)
        if played.score >= self.best.score + ROUNDING * rule.is_costlier_than(self.finisher):
            after = after._replace(best=played, finisher=rule)
        return after


class TargetRace(Improver):
    def __init__(self, game: FiniteGame) -> None:
        self._game = game
        self._contenders: list[_Contender] = []  # the best first
        self._scouted: dict[int, float] = {}  # each target's first score
        self._scout, self._untried = GREEDY_RULES[0], GREEDY_RULES[1:]
        self._right_rounds_help = False
        self._starts: list[Transcript] = []
        self._scouting_work = self._record = self._hardest_scouted = 0.0
        self._beam_work, self._width = 0.0, 4
        self._record_step = self._scouted_in_vain = 0

    @cached_property
    def _points(self) -> Points:
        return Points(self._game.hypotheses, self.seed[0])

    @property
    def is_greedy(self) -> bool:  # type: ignore[override]
        return bool(self._untried)

    def step(self, attempt: Attempt, rng: Rng) -> None:
        attempt.budget.charge(_STEP_COST)
        has_new_targets = len(self._scouted) < len(self._game.hypotheses)
        scouting_share = _SCOUTING_SHARE if self._scouted_in_vain < _IN_VAIN else _LATE_SCOUTING_SHARE
        is_climbing = self._scouted_in_vain < _IN_VAIN and self._scouting_work < _GREEDY_WORK
        if self._starts:
            self._take_in()
        elif has_new_targets and self.is_greedy and (len(self._scouted) < _GREEDY_TARGETS or is_climbing):
            self._scout_target(attempt, rng)
        elif self._untried:
            self._try_greedy_rule(attempt)
        elif has_new_targets and self._scouting_work < scouting_share * self.spent:
            self._scout_target(attempt, rng)
        elif self._beam_work < _BEAM_SHARE * self.spent:
            self._run_beam(attempt, rng)
        else:
            self._tune(attempt, rng)
        leader = self._contenders[0].best
        if leader.score > self._record + ROUNDING:
            self._record, self._record_step = leader.score, self.steps
        self.is_done = not (has_new_targets or self.is_greedy) and (
            self.steps - self._record_step > _STALLED * min(len(self._points), 1 + len(leader.moves))
        )

    def go_on_from(self, transcript: Transcript) -> None:
        self._starts.append(transcript)

    def _take_in(self) -> None:
        start = self._starts[0]
        known = next((each for each in self._contenders if each.target.number == start.witness), None)
        known = known or _Contender(self._points.target(start.witness), self._scout, 0.0, Rollout([], 0.0), self._scout)
        length = int(start.scores.argmax()) + 1
        if start.score > known.best.score and np.isin(start.instances[:length], self._points.numbers).all():
            places = np.searchsorted(self._points.numbers, start.instances[:length])
            moves = list(zip(places.tolist(), map(int, start.labels[:length]), strict=True))
            known = known._replace(best=Rollout(moves, start.score))
        self._enter(known)
        del self._starts[0]

    def _try_greedy_rule(self, attempt: Attempt) -> None:
        leader, rule = self._contenders[0], self._untried[0]
        if not self._scout.patience:  # right rounds have not helped, unless this rule's own kind of them does
            rule = rule._replace(patience=0) if rule.patience == GREEDY_RULES[0].patience else rule
        played = self._played(attempt, leader.target, rule, _GREEDY)
        self._enter(after := leader.after(rule, played, True))
        if played.score > _CLEARLY_BETTER * self._scouted.get(leader.target.number, math.inf):
            self._scout = after.rule
        self._untried = self._untried[1:]

    def _scout_target(self, attempt: Attempt, rng: Rng) -> None:
        before, target = attempt.budget.spent, self._points.target(self._new_target(rng))
        played = self._played(attempt, target, self._scout, _GREEDY)
        self._right_rounds_help |= played.score < len(played.moves)
        self._scouted[target.number] = played.score
        self._scouted_in_vain = 0 if played.score > self._hardest_scouted else self._scouted_in_vain + 1
        self._hardest_scouted = max(self._hardest_scouted, played.score)
        self._scouting_work += attempt.budget.spent - before
        if len(self._scouted) == min(_FIRST_TARGETS, len(self._game.hypotheses)) and not self._right_rounds_help:
            self._scout = self._scout._replace(patience=0)
        if all(each.target.number != target.number for each in self._contenders):
            self._enter(_Contender(target, self._scout, played.score, played, self._scout))

    def _new_target(self, rng: Rng) -> int:
        scouted, count = self._scouted, len(self._game.hypotheses)
        if len(scouted) >= _FIRST_TARGETS and rng.random() < _NEAR_SHARE:
            leaders = sorted(self._contenders, key=lambda each: -scouted.get(each.target.number, np.inf))
            near = leaders[(rng.geometric(1 / _MEAN_LEADER) - 1) % len(leaders)].target.rivals
            if rivals := [number for number in near.tolist() if number not in scouted]:
                return int(rivals[(rng.geometric(1 / _MEAN_RIVAL) - 1) % len(rivals)])
        number = int(rng.integers(count))
        while number in scouted:
            number = (number + 1) % count
        return number

    def _tune(self, attempt: Attempt, rng: Rng) -> None:
        leader = self._contenders[0]
        _, chosen = min(enumerate(self._contenders, 1), key=lambda ranked: ranked[1].tries * ranked[0] ** _FAVOUR)
        moves, length, rule = chosen.best.moves, 0, chosen.rule
        if chosen is not leader and rng.random() < _BORROWING_SHARE:
            greedy = GREEDY_RULES[rng.integers(len(GREEDY_RULES))]
            rule = rule._replace(weights=(leader.rule if rng.random() < 0.5 else greedy).weights)
        else:
            if rng.random() < _ENDINGS_SHARE:
                length = len(moves) if rng.random() < _LATEST_SHARE else int(rng.integers(len(moves) + 1))
                rule = chosen.finisher if rng.random() < 0.5 else rule
            rule = changed(rule, chosen.best.columns()[0], len(self._points), rng)
        played = self._played(attempt, chosen.target, rule, _TUNED, moves[:length])
        self._enter(chosen.after(rule, played, not length))

    def _run_beam(self, attempt: Attempt, rng: Rng) -> None:
        _, chosen = min(enumerate(self._contenders, 1), key=lambda ranked: ranked[1].beams * ranked[0] ** _FAVOUR)
        before = attempt.budget.spent
        try:
            played = drifted(attempt, self._points, chosen.target, chosen.best, self._width, rng)
        except UnsearchableMemory:
            self._beam_work = math.inf
            return
        cost = attempt.budget.spent - before
        if played.score > self._record + ROUNDING:
            played = self._confirmed(attempt, played, _BEAM)
        best = max(played, chosen.best, key=lambda each: each.score)
        self._enter(chosen._replace(best=best, beams=chosen.beams + 1))
        self._beam_work += cost
        self._width = int(np.clip(self._width * min(2, self.spent / _BEAMS_AFFORDED / cost), 2, _WIDEST))

    def _played(
        self, attempt: Attempt, target: Target, rule: Rule, method: str, opening: Sequence[tuple[int, int]] = ()
    ) -> Rollout:
        record = self._record
        for played in RolloutGame(attempt, self._points, target, rule).roll_out(opening):
            if played.score > record + ROUNDING:
                played = self._confirmed(attempt, played, method)
                record = max(record, played.score)
        return played

    def _enter(self, contender: _Contender) -> None:
        """In a tie it keeps its place, so that the tuning is not spread over equal targets."""
        field = {each.target.number: each for each in self._contenders} | {contender.target.number: contender}
        self._contenders = sorted(field.values(), key=lambda each: -each.best.score)[:_CONTENDERS]

    def _confirmed(self, attempt: Attempt, played: Rollout, method: str) -> Rollout:
        """Offers it, and gives it the score that it has against the learner itself."""
        places, labels = played.columns()
        replay = Replay[FiniteGame](self._points.numbers[places], labels)
        replay.spec = method
        score = attempt.play(replay, method, length=len(labels)).score
        attempt.budget.expect(round_cost(attempt.game) + _STEP_COST)  # or its last round may have gone unpaid
        if abs(score - played.score) > ROUNDING:  # this raises if the learner does not repeat itself
            score = attempt.try_sequence(replay.instances, labels, played.score, method)
        return played._replace(score=score)


def can_race(game: Game, learner: Learner) -> bool:
    """The beams are better against our own learners that read the version space, which one target cannot steer."""
    is_steered = bool(learner.users_code) or not learner.reads_position
    return isinstance(game, FiniteGame) and game.score == Mistakes() and is_steered
