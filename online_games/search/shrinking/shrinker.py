"""Tries edits to a sequence, and keeps those after which it still shows the same thing."""

import contextlib
import numbers
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, islice
from typing import Any, cast

import numpy as np

from online_games.core.baselines.replay import Replay
from online_games.core.budget import Budget, current_budget, work_of
from online_games.core.errors import InputError, LearnerFailed, OutOfCalls, OutOfWork
from online_games.core.game import Game
from online_games.core.inspection.randomness import watching_draws
from online_games.core.match import Match, has_rows, record
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner, Purpose
from online_games.core.records.grades import TOLERANCE
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Instances, Round
from online_games.search.attempt import round_cost
from online_games.search.guards import SecretRandomness, no_randomness
from online_games.search.shrinking import edits
from online_games.search.shrinking.edits import Draft, Edit, complexity

Moves = tuple[Instances, Array]
Keep = Callable[[Transcript], Transcript | None]  # the game, or its first rounds, if it still shows the same thing
Judge = Callable[[list[Moves], Budget], list[Transcript | None]]  # plays each sequence, and applies a `Keep`
_MOST_AT_ONCE, _MOST_CELLS_AT_ONCE = 256, 2**21
_FAILURE_BUDGET = 1_000_000


def replayed(game: Game, learner: Learner, moves: Moves, adversary: str = "") -> Transcript:
    """One game as a plain loop plays it. The rules replace any move that they forbid."""
    sequence = Replay[Game](*moves)
    sequence.spec = adversary or None
    with watching_draws(learner.users_code) as draws:
        played = record(game, learner, sequence, no_randomness(learner))
        if learner.users_code and draws.has_drawn:
            raise SecretRandomness(learner)
    return played


def moves_of(transcript: Transcript) -> Moves:
    return transcript.rounds.instances, transcript.outcomes


def shrunk(learner: Learner, first: Transcript, keep: Keep, budget: int | None) -> Transcript:
    """The plainest edit of this learner's game `first` that `keep` accepts, and that a plain loop confirms."""
    game, searched = first.game, learner.view(Purpose.SEARCH)

    def judge(sequences: list[Moves], work: Budget) -> list[Transcript | None]:
        with contextlib.suppress(LearnerFailed):
            if has_rows(searched.start(game, 2, no_randomness(learner)), 2):
                return list(map(keep, _played_together(game, searched, sequences, work)))
        return [alone(moves, work) for moves in sequences]

    def alone(moves: Moves, work: Budget | None = None) -> Transcript | None:
        if work is not None:
            work.charge(len(moves[1]) * (round_cost(game) + learner.search_cost(game).of(1)))
        with contextlib.suppress(LearnerFailed, OutOfCalls):
            return keep(replayed(game, learner, moves, first.adversary))
        return None

    steps = _Shrinker(first, judge).run(budget)
    return next(filter(None, (alone(moves_of(step)) for step in reversed(steps[1:]))), first)


def shrunk_failure(game: Game, learner: Learner, failure: LearnerFailed, budget: int | None = None) -> LearnerFailed:
    """A failure of the same kind on a plainer sequence; or this one, if the learner does not repeat it."""
    failures: dict[int, LearnerFailed] = {}

    def fails(moves: Moves, work: Budget | None = None) -> Transcript | None:
        if work is not None:
            work.charge(len(moves[1]) * (round_cost(game) + learner.search_cost(game).of(1)))
        try:
            replayed(game.in_expectation(), learner, moves)
        except LearnerFailed as again:
            if type(again.__cause__) is type(failure.__cause__):
                failures[id(again.transcript)] = again
                return cast(Transcript, again.transcript)
        except (SecretRandomness, OutOfCalls):
            pass
        return None

    if (first := fails(moves_of(failure.transcript))) is None:
        return failure
    shrinker = _Shrinker(first, lambda sequences, work: [fails(moves, work) for moves in sequences], at_once=1)
    return failures[id(shrinker.run(budget or _FAILURE_BUDGET)[-1])]


def shrunk_as_asked(game: Game, learner: Learner, sequence: Transcript, keep: Any, budget: int | None) -> Transcript:
    """What `shrink` returns. It keeps the sequence's score, its failure, or a test of the user's own."""
    try:
        first = replayed(game, learner, moves_of(sequence), sequence.adversary)
    except LearnerFailed as failure:
        if keep is not None:
            raise
        return cast(Transcript, shrunk_failure(game, learner, failure, budget).transcript)
    rule = _keeping(first.score if keep is None else keep)
    if (kept := rule(first)) is None:
        raise InputError(f"the transcript itself, on which the score is {first.score:g}, does not meet `keep`")
    return shrunk(learner, kept, rule, budget)


def _keeping(keep: Callable[[Transcript], Any] | float) -> Keep:
    if callable(keep):
        return lambda played: played if keep(played) else None
    if not isinstance(keep, numbers.Real):
        raise InputError(f"`keep` is a function of a transcript, or a score; got {keep!r}")

    def up_to_that_score(played: Transcript) -> Transcript | None:
        reached = np.flatnonzero(played.scores >= keep - TOLERANCE)
        return played[: reached[0] + 1] if len(reached) else None

    return up_to_that_score


class _Shrinker:
    def __init__(self, first: Transcript, judge: Judge, at_once: int = _MOST_AT_ONCE) -> None:
        self._steps, self._judge = [first], judge
        self._at_once = int(np.clip(_MOST_CELLS_AT_ONCE // (len(first) * first.game.width), 1, at_once))
        self._tried: set[int] = set()

    def run(self, budget: int | None) -> list[Transcript]:
        """Ever plainer sequences, until no edit helps or the budget ends."""
        with contextlib.suppress(OutOfWork), current_budget().part(work=work_of(budget)) as work:
            count = 0
            while count < (count := len(self._steps)):
                sizes = [2**power for power in reversed(range(2, len(self._steps[-1]).bit_length()))]
                deletions: list[Callable[[Transcript], Iterator[Edit]]]
                deletions = [partial(edits.deletions, size=size) for size in (*sizes, 3, 2, 1)]
                for kind in (*deletions, edits.point_edits, edits.round_edits, edits.loss_edits):
                    while self._has_gained(kind(self._steps[-1]), work):
                        pass
        return self._steps

    def _has_gained(self, offered: Iterator[Edit], work: Budget) -> bool:
        """Whether an edit made the sequence plainer. Edits are tried singly, and those that worked are combined."""
        draft = Draft.of(self._steps[-1])
        while block := list(islice(offered, self._at_once)):
            if found := self._plainer([edit(draft) for edit in block], work):
                together = accumulate(
                    (block[place] for place in found), lambda so_far, edit: edit(so_far), initial=draft
                )
                both = [*found.values(), *self._plainer(list(together)[2:], work).values()]
                self._steps.append(min(both, key=complexity))
                return True
        return False

    def _plainer(self, drafts: list[Draft], work: Budget) -> dict[int, Transcript]:
        fresh = {}
        for place, draft in enumerate(drafts):
            instances, outcomes = moves = draft.moves()
            work.charge(5 + outcomes.size / 100)
            key = hash((None if instances is None else tuple(instances.tolist()), outcomes.tobytes()))
            if len(outcomes) and key not in self._tried:
                self._tried.add(key)
                fresh[place] = moves
        judged = zip(fresh, self._judge(list(fresh.values()), work) if fresh else [], strict=True)
        to_beat = complexity(self._steps[-1])
        return {place: found for place, found in judged if found is not None and complexity(found) < to_beat}


def _played_together(game: Game, learner: Learner, sequences: list[Moves], work: Budget) -> list[Transcript]:
    """A sequence that is shorter than the longest repeats its last move, and those rounds are dropped."""
    size, rng, lengths = len(sequences), no_randomness(learner), [len(outcomes) for _, outcomes in sequences]
    places = [np.minimum(np.arange(max(lengths)), length - 1) for length in lengths]
    instances, outcomes = (
        None if column[0] is None else np.stack([moves[at] for moves, at in zip(column, places, strict=True)], axis=1)
        for column in zip(*sequences, strict=True)
    )
    assert outcomes is not None
    match, rounds = Match.start(game, size, learner, None, rng), []
    for round in range(max(lengths)):
        work.charge(round_cost(game, 4 * size) + learner.search_cost(game).of(size) + size / 4)
        rounds.append(match.play_round(None if instances is None else instances[round], outcomes[round], rng))
    whole = Round._make(None if field[0] is None else np.stack(field, axis=1) for field in zip(*rounds, strict=True))
    parts = ((None if field is None else field[row, :end].copy() for field in whole) for row, end in enumerate(lengths))
    return [Transcript(game, Round._make(fields)) for fields in parts]
