"""Beam search: round by round, play many moves from each position and keep only the most promising results."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from online_games.core.budget import BYTES_PER_UNIT
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.index import RowIndex
from online_games.core.records.grades import TOLERANCE
from online_games.core.rounds import Instances, Round
from online_games.search.attempt import Attempt
from online_games.search.guards import check_memory
from online_games.search.moves import branches, every_instance, joined, row_bytes

_POOL_BYTES = 2**24  # of candidates, gathered before the worst are dropped
_COPIES_KEPT = 16  # of a full beam, that its candidates and their keys may take at one time
_CUT_COST, _SORT_COST = 150, 0.4
_PATIENCE = 32  # rounds without a new best score, for a beam of width 1
_SHORTEST_TRIAL = 256


class Guide(ABC):
    """What a game tells a beam: which moves to try, and which positions look best."""

    tries: int  # how many answers are tried for each instance
    length: int  # the most rounds to play
    may_stop = False  # whether no round lowers the score, so that a sequence may end early
    heuristic_cost = 0.0  # for each position

    def instances(self) -> Instances:
        """The points to ask in this round."""
        return None

    def questions(self, match: Match) -> tuple[Array, Instances]:
        """The rows of the match, and the point to ask in each. By default, each of `instances` in each game."""
        return every_instance(match, self.instances())

    @abstractmethod
    def answers(self, asked: Match) -> Array:
        """The outcomes [batch, tries, ...] to try against the learner's predictions."""

    @abstractmethod
    def heuristic(self, match: Match, notes: Array) -> Array:
        """A guess [batch] at the score still to come."""

    def first_notes(self) -> Array:
        """What the guide keeps about a sequence [1, ...], before its first round."""
        return np.zeros((1, 0))

    def noted(self, notes: Array, played: Round) -> Array:
        return notes

    def ceiling(self, match: Match) -> Array | None:
        """A proved bound [batch] on the score still to come. A position that cannot beat the best is dropped."""
        return None

    def position_key(self, match: Match) -> Array:
        """Of positions with equal keys and equal memory, only the one with the highest score is kept."""
        return match.state.position


class Sequences(NamedTuple):
    """The hardest sequences that a beam found, in falling order of score. They have one length, which may be 0."""

    instances: Instances  # [sequences, rounds]
    outcomes: Array  # [sequences, rounds, ...]
    scores: Array  # [sequences]
    complete: bool  # whether the beam never had to drop a position for want of width


class _Candidates(NamedTuple):
    match: Match
    scores: Array
    notes: Array
    parents: Array
    instances: Array  # [batch, 0] in a game that asks no question
    outcomes: Array

    def take(self, rows: Array) -> "_Candidates":
        return _Candidates(self.match.take(rows), *(array[rows] for array in self[1:]))


def trial_lengths(game: Game) -> list[int]:
    """Shorter games to search first. Regret builds up late in a game, and the budget may never reach its end."""
    return [
        length for power in range(12) if 4 * (length := _SHORTEST_TRIAL * 4**power) <= game.horizon and game.can_stop
    ]


class Beam:
    def __init__(self, attempt: Attempt, guide: Guide, width: int, to_beat: float = -np.inf) -> None:
        """A position is dropped if its guide's ceiling shows that it cannot pass the best so far, or `to_beat`."""
        self._attempt, self._guide, self._width = attempt, guide, width
        self._complete = True
        self._to_beat = max(to_beat, attempt.best.lower) if attempt.best.transcript is not None else to_beat
        self._is_timeless = guide.may_stop and attempt.learner.ignores_round
        self._seen: RowIndex | None = None
        self._seen_scores: Array = np.zeros(0)
        self._history: list[tuple[Array, Array, Array]] = []  # each round's parents, instances and outcomes
        self._best: tuple[int, Array] = 0, np.zeros(1)  # the round with the highest score so far, and its scores

    def run(self, method: str | None, keep: int = 1) -> Sequences:
        """The `keep` hardest sequences. Given a `method`, it offers the hardest, even if the budget ends it early."""
        try:
            scores = self._advance()
        except OutOfWork:
            self._offer(method)
            raise
        self._offer(method)
        length, scores = self._best if self._guide.may_stop else (len(self._history), scores)
        return self._traced(length, scores, keep)

    def _advance(self) -> Array:
        attempt, guide, history = self._attempt, self._guide, self._history
        match, scores, notes = attempt.start(), np.zeros(1), guide.first_notes()
        check_memory(match)
        attempt.budget.expect(self._width * _COPIES_KEPT * (row_bytes(match) + notes.nbytes + 32) / BYTES_PER_UNIT)
        while len(history) < guide.length and (level := self._next_level(match, scores, notes)) is not None:
            match, scores, notes = level.match, level.scores, level.notes
            history.append((level.parents, level.instances, level.outcomes))
            if scores.max() > self._best[1].max() if attempt.game.can_stop else match.is_over:
                self._best = len(history), scores
            attempt.budget.charge(sum(array.nbytes for array in history[-1]) / BYTES_PER_UNIT)
            if guide.may_stop:
                self._to_beat = max(self._to_beat, scores.max())
                # Otherwise, in a long game, idle rounds would use up the budget that wider beams need.
                if not self._complete and len(history) > 2 * self._best[0] + _PATIENCE * self._width**0.5:
                    break
        return scores

    def _offer(self, method: str | None) -> None:
        attempt = self._attempt
        has_found = (self._history or attempt.best.transcript is None) if attempt.game.can_stop else self._best[0]
        if method is not None and has_found:
            instances, outcomes, scores, _ = self._traced(*self._best, 1)
            self._attempt.offer_sequence(None if instances is None else instances[0], outcomes[0], scores[0], method)

    def _next_level(self, match: Match, scores: Array, notes: Array) -> _Candidates | None:
        guide, pool, pooled = self._guide, [], 0
        room = max(2 * self._width, _POOL_BYTES // (row_bytes(match) + notes[0].nbytes + 32))
        rows, instances = guide.questions(match)
        blocks = branches(match, rows, instances, guide.answers, guide.tries, self._attempt.budget)
        for parents, played, after in blocks:
            asked = np.zeros((len(parents), 0)) if played.instances is None else played.instances
            reached, noted = scores[parents] + played.gains, guide.noted(notes[parents], played)
            found = _Candidates(after, reached, noted, parents, asked, played.outcomes)
            if (ceiling := guide.ceiling(after)) is not None:
                found = found.take(np.flatnonzero(reached + ceiling > self._to_beat + TOLERANCE))
            if len(found.scores):
                pool.append(found)
                pooled += len(found.scores)
            if pooled > room:
                pool = [self._cut(pool)]
                pooled = len(pool[0].scores)
        if not pooled or not len((level := self._cut(pool)).scores):
            return None
        if self._is_timeless:
            self._note_seen(level)
        return level

    def _cut(self, pool: list[_Candidates]) -> _Candidates:
        """Merges equal positions, and keeps the most promising."""
        found, work = pool[0], self._attempt.budget
        if len(pool) > 1:
            columns = zip(*(part[1:] for part in pool), strict=True)
            found = _Candidates(joined([part.match for part in pool]), *map(np.concatenate, columns))
        work.charge(_CUT_COST + len(found.scores) * (_SORT_COST + row_bytes(found.match) / 300))
        keys, rows = self._keys(found.match), np.argsort(-found.scores, kind="stable")
        rows = rows[RowIndex(keys.shape[1]).add(keys[rows])[1]]
        if self._seen is not None:  # an earlier round reached the position, with as high a score
            numbers = self._seen.find(keys[rows])
            rows = rows[(numbers < 0) | (found.scores[rows] > self._seen_scores[numbers])]
        found = found.take(rows)
        if len(rows) <= self._width:
            return found
        self._complete = False
        work.charge(len(rows) * self._guide.heuristic_cost)
        is_last = found.match.state.round == self._guide.length
        ranks = found.scores if is_last else found.scores + self._guide.heuristic(found.match, found.notes)
        return found.take(np.argsort(-ranks, kind="stable")[: self._width])

    def _keys(self, match: Match) -> Array:
        return self._attempt.keys.of((self._guide.position_key(match), *match.merged_memory))

    def _note_seen(self, level: _Candidates) -> None:
        keys = self._keys(level.match)
        self._attempt.budget.charge(len(keys) * (3 * keys[0].nbytes + 32) / BYTES_PER_UNIT)
        if self._seen is None:
            self._seen = RowIndex(keys.shape[1])
        numbers = self._seen.add(keys)[0]
        if len(self._seen_scores) < len(self._seen.keys):
            self._seen_scores = np.resize(self._seen_scores, len(self._seen.keys))
        self._seen_scores[numbers] = level.scores

    def _traced(self, length: int, scores: Array, keep: int) -> Sequences:
        history = self._history[:length]
        rows = ends = np.argsort(-scores, kind="stable")[:keep]
        if not history:
            return Sequences(np.zeros((1, 0), np.int64), np.zeros((1, 0), np.int64), scores, self._complete)
        instances, outcomes = [], []
        for parents, asked, answered in reversed(history):
            instances.append(asked[rows])
            outcomes.append(answered[rows])
            rows = parents[rows]
        points = np.stack(instances[::-1], axis=1) if instances[0].ndim == 1 else None
        return Sequences(points, np.stack(outcomes[::-1], axis=1), scores[ends], self._complete)


def prove_by_pruning(attempt: Attempt, guide: Guide, method: str, from_above: bool = False) -> None:
    """Widens a beam until it has room for every position whose ceiling could beat the record, which is then exact.

    `from_above` first refutes each whole score below the upper bound in turn, so that an early end leaves a lower one.
    """
    width = 1
    while not attempt.is_done:
        to_beat = attempt.best.upper - 1 if from_above else -np.inf
        if Beam(attempt, guide, width, to_beat).run(method).complete:
            attempt.best = replace(attempt.best, upper=max(attempt.best.lower, to_beat))
        else:
            width *= 4
    best = attempt.best.transcript
    assert best is not None
    attempt.prove(best.rounds.instances, best.outcomes, best.score, method)
