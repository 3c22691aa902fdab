"""What a search does to notice a learner whose answers or whose memory would mislead it."""

import random

import numpy as np
import pytest

import online_games as og
from online_games.core.budget import apart
from online_games.core.numeric.index import RowIndex
from online_games.search.attempt import attempting
from online_games.search.guards import GuardedCalls, Keys, SecretRandomness, UnsearchableMemory

GAME = og.ClassificationGame([[0, 0]], 3)


class Fickle(og.Learner):
    """While it is restless, it changes its answer about point 1 at every call. It has no generator to watch."""

    def __init__(self, first_answer=0):
        self.answer, self.is_restless = 1 - first_answer, False

    def act(self, game, state, instances, memory, rng):
        self.answer ^= self.is_restless
        return (instances == 1) * float(self.answer), memory


def is_caught(at_call, points, first_answer=0):
    """Whether the guard notices a learner that is restless in that call alone."""
    learner = Fickle(first_answer)
    with apart() as work:
        guarded = GuardedCalls(learner, GAME, work)
        try:
            for call in range(1, at_call + 1):
                learner.is_restless = call == at_call
                guarded.act(GAME, GAME.start(len(points)), np.array(points), (), None)
        except SecretRandomness:
            return True
    return False


@pytest.mark.parametrize("first_answer", [0, 1])
def test_the_first_calls_are_asked_twice_and_then_ever_fewer(first_answer):
    assert [call for call in range(1, 70) if is_caught(call, [1], first_answer)] == [*range(1, 33), 64]


def test_large_batches_are_asked_twice_however_late_they_come():
    assert [call for call in range(33, 41) if is_caught(call, [1] * 2000)] == [35, 38]


@pytest.mark.parametrize("points", [[1] + [0] * 999, [0] * 999 + [1]], ids=["first", "last"])
def test_the_rows_that_are_asked_twice_span_the_batch(points):
    assert is_caught(1, points)


def test_a_draw_that_changes_no_answer_spoils_a_game():
    learner = og.make_player(og.simple_learner(lambda position: random.random() > 2), GAME, "learner")
    with attempting(GAME, learner, None) as attempt, pytest.raises(SecretRandomness):
        attempt.play(og.make_player("random", GAME, "adversary"), "by hand")
    assert attempt.best.transcript is None


@pytest.fixture
def keys():
    with apart() as work:
        yield Keys(Fickle(), work)


def test_memories_of_bytes_have_equal_keys_only_if_they_are_equal(keys):
    memories = np.array([[b"a", b"b"], [b"a", b"c"], [b"b", b"a"], [b"a", b"b"]], object)
    rows = [*keys.of((memories[:2],)).tolist(), *keys.of((memories[2:],)).tolist()]
    assert [rows.index(row) for row in rows] == [0, 1, 2, 0]
    with pytest.raises(UnsearchableMemory, match="array of objects"):
        keys.of((np.array([b"a", None], object),))


@pytest.mark.parametrize("words", [1, 3])
def test_memories_of_another_size_are_not_compared(keys, words):
    with pytest.raises(UnsearchableMemory, match="differs in its shape"):
        keys.of((np.zeros((1, words), np.uint64),), RowIndex(2))
