"""Models that a pickle would change. Each remembers labels, and turns them over once a late event has upset it."""

import array
import collections
import copy
import dataclasses
import functools
import itertools
import math
import pickle
import types

import numpy as np
import pytest
import torch

import online_games as og

GAME = og.ClassificationGame("thresholds:2", 5)


class Mood:
    pass


CALM, UPSET, TOKEN, WORD, PAIR, EMPTY = Mood(), Mood(), object(), "upset, and not calm", (1, "upset"), []


class Moody:
    """A subclass has `calm`, `upset` and `is_upset`. No short trial sees it upset."""

    def __init__(self):
        self.seen, self.count = {}, 0
        self.calm()

    def predict_one(self, x):
        return self.seen.get(x["position"], False) ^ bool(self.is_upset())

    def learn_one(self, x, y):
        self.seen[x["position"]] = y
        self.count += y and x["position"] == 1
        if self.count == 3:
            self.upset()


def marked(marker):
    class Marked(Moody):
        def calm(self):
            self.mood = CALM

        def upset(self):
            self.mood = marker

        def is_upset(self):
            return self.mood is marker

    return Marked


class Missing(marked(None)):
    def upset(self):
        self.mood = dataclasses.MISSING

    def is_upset(self):
        return self.mood is dataclasses.MISSING


@functools.cache
def mood_called(name):
    return Mood()


class Cached(marked(None)):
    def upset(self):
        self.mood = mood_called("upset")

    def is_upset(self):
        return self.mood is mood_called("upset")


class Imported(marked(None)):
    def upset(self):
        self.mood = None

    def is_upset(self):
        from test_faithful_copies import CALM

        return self.mood is not CALM


class KeyedByMarker(Moody):
    def calm(self):
        self.moods = {CALM: 1}

    def upset(self):
        self.moods[UPSET] = 1

    def is_upset(self):
        return UPSET in self.moods


class KeyedById(Moody):
    def calm(self):
        self.part, self.flags = [], set()

    def upset(self):
        self.flags = {id(self.part)}

    def is_upset(self):
        return id(self.part) in self.flags


class Closures(Moody):
    def calm(self):
        mood = False

        def upset():
            nonlocal mood
            mood = True

        self.upset, self.is_upset = upset, lambda: mood


class Defaults(Moody):
    def calm(self):
        mood = [False]
        self.upset, self.is_upset = functools.partial(mood.__setitem__, 0, True), lambda mood=mood: mood[0]


def viewing(make, view):
    class Viewing(Moody):
        """The view is made a round before it matters, and written through its base."""

        def calm(self):
            self.base, self.view = make(), None

        def learn_one(self, x, y):
            super().learn_one(x, y)
            if self.count == 2 and self.view is None:
                self.view = view(self.base)

        def upset(self):
            self.base[0] = 1

        def is_upset(self):
            return self.view is not None and self.view[0] == 1

    return Viewing


def holding(kind):
    class Holding(Moody):
        def calm(self):
            self.holder = kind()

        def upset(self):
            self.holder.mood = True

        def is_upset(self):
            return self.holder.mood

    return Holding


class Tally(collections.Counter):
    mood = False


class Table(collections.defaultdict):
    mood = False


class Slotted:
    __slots__ = ("__dict__", "other")
    mood = False

    def __reduce__(self):
        return Slotted, ()


class Optimizer(torch.optim.SGD):
    mood = False

    def __init__(self):
        super().__init__([torch.zeros(1, requires_grad=True)])


class Vector(np.ndarray):
    mood = False

    def __new__(cls):
        return np.ndarray.__new__(cls, 0)


COPIED = [
    *map(marked, (UPSET, TOKEN, WORD, PAIR, EMPTY, math.nan, np.nan)),
    *(Missing, Cached, Imported, KeyedByMarker, KeyedById, Closures, Defaults),
    *map(holding, (Tally, Table, Slotted, Optimizer)),
    viewing(lambda: bytearray(1), memoryview),
    viewing(lambda: bytearray(1), lambda base: np.frombuffer(base, np.uint8)),
    viewing(lambda: array.array("d", [0]), np.frombuffer),
    viewing(lambda: np.zeros(1), torch.from_numpy),
    viewing(lambda: torch.zeros(1), torch.Tensor.numpy),
    viewing(lambda: np.zeros(2, object), lambda base: base[:1]),
    viewing(lambda: np.zeros(2), lambda base: base[:1]),
    viewing(lambda: np.zeros(2, "f8,f8"), lambda base: base[0]),
]


def worst_by_plain_loops(make):
    worst = 0
    for labels, points in itertools.product(GAME.hypotheses.table.tolist(), itertools.product((0, 1), repeat=5)):
        model, mistakes = make(), 0
        for point in points:
            mistakes += model.predict_one({"position": point}) != labels[point]
            model.learn_one({"position": point}, labels[point])
        worst = max(worst, mistakes)
    return worst


@pytest.mark.parametrize("make", [*COPIED, holding(Vector)])
def test_a_class_is_graded_as_its_own_loop_plays(make):
    found = og.worst_case(GAME, make)
    assert found.exact and found.score == worst_by_plain_loops(make) == 3
    assert og.check(GAME, make, 2, 100_000).status == "refuted"


@pytest.mark.parametrize("make", COPIED)
def test_so_is_an_object_which_is_left_unchanged(make):
    model = make()
    found = og.worst_case(GAME, model)
    assert (found.exact, found.score, model.seen, bool(model.is_upset())) == (True, 3, {}, False)


def test_an_object_that_cannot_be_copied_is_refused_with_advice():
    with pytest.raises(og.InputError, match=r"holds a Vector.*makes a fresh model"):
        og.play(GAME, holding(Vector)(), "greedy")


def test_an_object_with_a_marker_is_not_sent_where_the_marker_would_be_another():
    with pytest.raises(og.InputError, match="marker"):
        pickle.dumps(og.make_player(KeyedByMarker(), GAME, "learner"))
    for model in (KeyedByMarker, Closures()):
        sent = pickle.loads(pickle.dumps(og.make_player(model, GAME, "learner")))
        assert og.worst_case(GAME, sent).score == 3


@pytest.mark.slow
def test_a_late_change_outside_the_model_proves_nothing():
    shared = types.SimpleNamespace(moods=[])

    class Leaking(Moody):
        def calm(self):
            self.moods = shared.moods

        def upset(self):
            shared.moods.append(1)

        def is_upset(self):
            return len(self.moods) > 1000

    found = og.attack(GAME, Leaking(), 100_000)
    assert not found.exact and "outside the model" in found.caveat and not shared.moods


def test_weights_that_an_optimizer_outside_the_model_holds_are_refused_and_untouched():
    network = torch.nn.Linear(1, 1)
    optimizer, before = torch.optim.SGD(network.parameters(), 1), copy.deepcopy(network.state_dict())

    def update(model, x, y):
        model(torch.ones(1)).backward()
        optimizer.step()

    with pytest.raises(og.InputError, match="optimizer"):
        og.attack(GAME, og.stateful_learner(network, lambda model, x: model.bias > 0, update))
    assert network.state_dict() == before


def test_a_constant_that_the_code_also_names_keeps_the_models_reach():
    corners = np.array([*itertools.product((0, 1), repeat=3)], float)

    class Perceptron:
        def __init__(self):
            self.corners, self.weights = corners, np.zeros(4)

        def predict_one(self, x):
            return self.corners is corners and self.weights @ [*x.values(), 1] > 0

        def learn_one(self, x, y):
            self.weights += (y - int(self.predict_one(x))) * np.array([*x.values(), 1])

    assert og.worst_case(og.ClassificationGame("conjunctions:3", 50), Perceptron()).score == 37


def test_a_file_that_the_model_writes_to_stays_open(tmp_path):
    with (tmp_path / "log").open("w") as log:

        class Logging(marked(UPSET)):
            def upset(self):
                super().upset()
                print("upset", file=log)

        assert og.worst_case(GAME, Logging).score == 3
        log.write("done")
    assert (tmp_path / "log").read_text().endswith("upset\ndone")
