"""A hard limit on the predictions that are asked of a user's model."""

import contextlib
import itertools
import random
import threading
import zlib

import numpy as np
import pytest
from river import linear_model

import naive
import online_games as og

GAME = og.ClassificationGame("thresholds:7", horizon=12)


def erratic(seed):
    """It copies the nearest example, except after some histories."""

    def rule(history, point):
        nearest = min(reversed(history), key=lambda example: abs(example[0] - point), default=(0, 0))[1]
        return nearest ^ (zlib.crc32(repr((seed, history, point)).encode()) % 12 == 0)

    return rule


def logged(rule, log, game=GAME, make=list):
    points = {tuple(game.features(point)): point for point in range(game.n_instances)}

    def predict(history, x):
        log.append((tuple(history), points[tuple(x)]))
        return rule(*log[-1])

    return og.stateful_learner(make, predict, lambda history, x, y: history.append((points[tuple(x)], y)))


def greedy_loop(rule, game=GAME):
    """The mistakes that it forces, and its calls."""
    rows, history, calls, mistakes = naive.rows_of(game.hypotheses.table), (), 0, 0
    for _ in range(game.horizon):
        order = sorted(range(game.n_instances), key=lambda x: -min(len(naive.side(rows, x, y)) for y in (0, 1)))
        for point in order:
            calls += 1
            if naive.side(rows, point, label := 1 - rule(history, point)):
                mistakes += 1
                break
        else:
            point, label = order[0], rule(history, order[0])
        rows, history = naive.side(rows, point, label), (*history, (point, label))
    return mistakes, calls


@pytest.mark.parametrize("seed", range(10))
def test_a_hundred_calls_do_as_well_as_the_greedy_loop_and_none_is_repeated(seed):
    rule, log = erratic(seed), []
    found = og.attack(GAME, logged(rule, log), max_calls=100)
    assert found.calls == len(log) <= 100
    assert found.score >= greedy_loop(rule)[0]
    searched = log[: -len(found.transcript)]
    assert len(set(searched)) == len(searched)
    examples = tuple(zip(found.transcript.instances.tolist(), found.transcript.labels.tolist(), strict=True))
    assert found.score == sum(rule(examples[:t], x) != y for t, (x, y) in enumerate(examples))


class Locked(list):
    def __init__(self):
        self.lock = threading.Lock()


def test_a_model_that_cannot_be_copied_costs_no_more():
    rule, log = erratic(0), []
    found = og.attack(GAME, logged(rule, log, make=Locked), max_calls=100)
    assert found.calls == len(log) <= 100
    assert found.score >= greedy_loop(rule)[0]


ROWS = []


class Batched(og.Learner):
    def start(self, game, size, rng):
        return {"wrong": np.zeros(size)}

    def act(self, game, state, instances, memory, rng):
        ROWS.append(len(instances))
        return (instances + memory["wrong"]) % 2, memory

    def remember(self, game, state, played, memory):
        memory["wrong"] += played.gains
        return memory


class Logistic(linear_model.LogisticRegression):
    def predict_proba_one(self, x):
        ROWS.append(1)
        return super().predict_proba_one(x)

    def predict_one(self, x):
        return self.predict_proba_one(x)[True] > 0.5


def counted(function, size=lambda argument: 1):
    return lambda argument: (ROWS.append(size(argument)), function(argument))[1]


KINDS = {
    "function": (GAME, og.simple_learner(counted(lambda p: p.version_space[:, p.instance].mean() > 0.7))),
    "policy": (GAME, counted(lambda seen: (seen.sum(axis=1) * 10 % 2 > 1).astype(int), len)),
    "learner": (GAME, Batched()),
    "river": (og.ClassificationGame("conjunctions:3", horizon=10), Logistic()),
    "order": (og.OrderGame("blobs:12"), Logistic()),
    "conservative": (GAME, og.conservative(og.simple_learner(counted(lambda p: p.version_space[0, p.instance])))),
    "experts": (og.ExpertsGame(3, 8), og.simple_learner(counted(lambda p: np.exp(-p.gaps) / np.exp(-p.gaps).sum()))),
    "random": (GAME, og.simple_learner(counted(lambda p: random.random() < 0.3))),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("limit", [1, 7, 60, 1200])
def test_the_limit_is_never_passed(kind, limit):
    game, learner = KINDS[kind]
    calls = (
        lambda: og.attack(game, learner, 200_000, max_calls=limit),
        lambda: og.attack(game, learner, 200_000, max_calls=limit, versus=learner),
        lambda: og.check(game, learner, 3, 200_000, max_calls=limit),
    )
    for call in calls[: 1 if limit > 60 and kind in ("river", "order") else 3]:
        ROWS.clear()
        refusable = limit < 60 or kind == "random"
        with contextlib.suppress(og.InputError) if refusable else contextlib.nullcontext():
            assert call().calls == sum(ROWS)
        assert sum(ROWS) <= limit


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"random"}))
def test_the_sequence_replays(kind):
    game, learner = KINDS[kind]
    found = og.attack(game, learner, max_calls=80)
    assert found.score == pytest.approx(og.play(game, learner, found.transcript).score)
    assert found.score > 1


def test_too_few_calls_are_refused():
    with pytest.raises(og.InputError, match="too few calls"):
        og.attack(*KINDS["order"], max_calls=20)
    with pytest.raises(og.InputError, match="max_calls"):
        og.attack(GAME, "soa", max_calls=0)


def test_enough_calls_give_the_exact_worst_case_and_a_proof():
    game, learner = GAME.replace(horizon=5), KINDS["function"][1]
    found = og.attack(game, learner, max_calls=2000)
    assert (found.exact, found.score) == (True, og.worst_case(game, learner).score)
    assert og.check(game, learner, found.score, max_calls=2000).status == "proved"
    assert og.check(game, learner, found.score - 1, max_calls=2000).status == "refuted"
    assert og.check(game, learner, 2, max_calls=6).status == "refuted"


def test_a_model_whose_copies_were_not_tested_is_not_exact():
    game = og.ClassificationGame("thresholds:2", horizon=3)
    grades = [og.attack(game, logged(erratic(1), [], game), max_calls=limit) for limit in (200, 2000)]
    assert [grade.exact for grade in grades] == [False, True]
    assert grades[0].score == grades[1].score


def test_state_outside_the_model_is_still_refused():
    seen = []
    leaky = og.stateful_learner({}, lambda model, x: len(seen) % 5 > 1, lambda model, x, y: seen.append(y))
    with pytest.raises(og.InputError, match="learns from what another is taught"):
        og.attack(GAME, leaky, max_calls=100)


def test_a_failure_is_reported_within_the_limit():
    log = []
    with pytest.raises(og.LearnerFailed, match="round 4"):
        og.attack(GAME, logged(lambda history, point: 0 // (len(history) != 3), log), max_calls=12)
    assert len(log) <= 12


def test_calls_are_reported_without_a_limit_and_baselines_are_free():
    log = []
    assert og.attack(GAME.replace(horizon=2), logged(erratic(0), log)).calls == len(log)
    found = og.attack(GAME, "soa", max_calls=1)
    assert (found.score, found.exact, found.calls) == (3, True, None)


@pytest.mark.parametrize("at", [1, 6])
def test_ctrl_c_is_not_mistaken_for_too_few_calls(at):
    def interrupted_once():
        calls = itertools.count(1)

        def predict(position):
            if next(calls) == at:
                raise KeyboardInterrupt
            return 0

        return og.simple_learner(predict)

    game = og.ClassificationGame("intervals:9", 30)
    verdict = og.check(game, interrupted_once(), 29, max_calls=500)
    assert (verdict.status, verdict.interrupted, verdict.transcript is None) == ("open", True, at == 1)
    if at == 1:
        with pytest.raises(KeyboardInterrupt):
            og.attack(game, interrupted_once(), max_calls=500)
    else:
        found = og.attack(game, interrupted_once(), max_calls=500)
        assert found.interrupted and found.score >= 1
