"""The small changes that may make a sequence plainer. They can be made one after another, since none moves a round."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Instances

_MOST_SUBSTITUTES = 16


class Draft(NamedTuple):
    instances: Instances
    outcomes: Array
    is_kept: Array

    @classmethod
    def of(cls, transcript: Transcript) -> "Draft":
        return cls(transcript.rounds.instances, transcript.outcomes, np.ones(len(transcript), bool))

    def moves(self) -> tuple[Instances, Array]:
        return None if self.instances is None else self.instances[self.is_kept], self.outcomes[self.is_kept]


Edit = Callable[[Draft], Draft]


def complexity(transcript: Transcript) -> tuple[float, ...]:
    """The rounds, and then the distinct points; or the fractional losses, and then their total."""
    instances, outcomes = transcript.rounds.instances, transcript.outcomes
    if instances is not None:
        return len(transcript), len(set(instances.tolist()))
    return len(transcript), int(np.count_nonzero(outcomes % 1)), outcomes.sum()


def deletions(transcript: Transcript, size: int) -> Iterator[Edit]:
    length = len(transcript)
    for first in range(0, length, 1 if size <= 3 else size):  # a short pattern that repeats may start in any round
        yield partial(_without, slice(first, first + size))


def point_edits(transcript: Transcript) -> Iterator[Edit]:
    """Every round of one point is dropped, or asks a point that is asked more often."""
    if (instances := transcript.rounds.instances) is None or transcript.game.is_played_whole:
        return
    rounds: dict[Any, list[int]] = {}
    for round, point in enumerate(instances.tolist()):
        rounds.setdefault(point, []).append(round)
    by_use = sorted(rounds.values(), key=len, reverse=True)
    for own in reversed(by_use):
        yield partial(_without, own)
        yield from (partial(_copied, other[0], own) for other in by_use[:_MOST_SUBSTITUTES] if other is not own)


def round_edits(transcript: Transcript) -> Iterator[Edit]:
    """Losses are rounded, or stretched to run from 0 to 1: in all rounds, and then in each."""
    if transcript.rounds.instances is None:
        losses = transcript.outcomes
        lowest, spreads = losses.min(axis=1, keepdims=True), np.ptp(losses, axis=1, keepdims=True)
        for plain in (losses.round(), ((losses - lowest) / np.where(spreads > 0, spreads, 1)).round()):
            yield partial(_set, slice(None), plain)
            yield from (partial(_set, round, plain[round]) for round in np.flatnonzero((plain != losses).any(axis=1)))


def loss_edits(transcript: Transcript) -> Iterator[Edit]:
    """One expert's losses become 0, and then single losses become 0 or 1."""
    if transcript.rounds.instances is None:
        losses = transcript.outcomes
        yield from (partial(_set, (slice(None), expert), 0) for expert in np.flatnonzero(losses.any(axis=0)))
        yield from (partial(_set, tuple(cell), 0) for cell in np.argwhere(losses))
        yield from (partial(_set, tuple(cell), 1) for cell in np.argwhere(losses % 1))


def _without(rounds: Any, draft: Draft) -> Draft:
    return draft._replace(is_kept=_changed(draft.is_kept, rounds, False))


def _set(where: Any, losses: Any, draft: Draft) -> Draft:
    return draft._replace(outcomes=_changed(draft.outcomes, where, losses))


def _copied(source: int, rounds: list[int], draft: Draft) -> Draft:
    assert draft.instances is not None
    instances, outcomes = (_changed(moves, rounds, moves[[source]]) for moves in (draft.instances, draft.outcomes))
    return Draft(instances, outcomes, draft.is_kept)


def _changed(array: Array, where: Any, values: Any) -> Array:
    array = array.copy()
    array[where] = values
    return array
