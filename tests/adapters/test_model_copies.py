"""Models whose copies, or whose chance, would give a wrong grade. Perceptron's worst case in this game is 12."""

import ctypes
import io
import itertools
import os
import random
import threading

import numpy as np
import pandas as pd
import pytest
import torch
from river import linear_model, naive_bayes, preprocessing, tree
from sklearn.linear_model import Perceptron, SGDClassifier

import online_games as og
from learner_rules import worst_over_histories

GAME = og.ClassificationGame("conjunctions:2", 16)
BUDGET = 400_000
WEIGHTS, GENERATOR, HANDLES = np.zeros(3), np.random.default_rng(0), {}


class Plain:
    def __init__(self):
        self.w = np.zeros(3)

    def predict_one(self, x):
        return bool(np.dot(self.w, [*x.values(), 1]) > 0)

    def learn_one(self, x, y):
        self.add((y - self.predict_one(x)) * np.array([*x.values(), 1]))

    def add(self, step):
        self.w[:] += step


class View(Plain):
    def __init__(self):
        self.all = np.zeros((2, 3))
        self.w = self.all[1]

    def add(self, step):
        self.all += step


class Tensor(Plain):
    def __init__(self):
        self.all = torch.zeros(6, dtype=torch.float64)
        self.half = self.all[3:]

    w = property(lambda self: self.half.numpy())

    def add(self, step):
        self.all[3:] += torch.tensor(step)


class Locked(Plain):
    def __init__(self):
        self.w, self.lock = np.zeros(3), threading.Lock()

    def __getstate__(self):
        return {"w": self.w}


class AcrossLibraries(Plain):
    def __init__(self):
        self.tensor = torch.zeros(3, dtype=torch.float64)
        self.w = self.tensor.numpy()

    def add(self, step):
        self.tensor += torch.tensor(step)


class Forgetful(Plain):
    def __getstate__(self):
        return {"w": np.zeros(3)}


class ForgetfulLate(Plain):
    def __getstate__(self):
        return {"w": self.w if np.abs(self.w).sum() < 6 else np.zeros(3)}


class Pointer(Plain):
    def __init__(self):
        self.pointer = ctypes.pointer((ctypes.c_double * 3)())

    w = property(lambda self: np.ctypeslib.as_array(self.pointer.contents))


class Handle(Plain):
    def __init__(self):
        self.handle = len(HANDLES)
        HANDLES[self.handle] = np.zeros(3)

    w = property(lambda self: HANDLES[self.handle])


class InClass(Plain):
    w = np.zeros(3)

    def __init__(self):
        pass


class InGlobal(InClass):
    w = property(lambda self: WEIGHTS)


class ResetsGlobal(InGlobal):
    def __init__(self):
        WEIGHTS[:] = 0


def in_closure():
    weights = np.zeros(3)

    def update(model, x, y):
        weights[:] += (y - (weights @ [*x, 1] > 0)) * np.array([*x, 1])

    return og.stateful_learner([], lambda model, x: weights @ [*x, 1] > 0, update)


@pytest.mark.parametrize(
    "model", [Plain, View(), View, Tensor(), Locked(), Forgetful(), ForgetfulLate, "python:test_model_copies:Plain"]
)
def test_faithful_copies_give_the_exact_grade(model):
    found = og.attack(GAME, model, BUDGET)
    assert (found.score, found.exact) == (12, True)


@pytest.mark.parametrize("model", [AcrossLibraries, Pointer, ResetsGlobal])
@pytest.mark.slow
def test_other_models_are_replayed_from_the_start(model):
    found = og.attack(GAME, model, BUDGET)
    assert 8 <= found.score == og.play(GAME, "perceptron", found.transcript).score <= 12 <= found.upper
    short = GAME.replace(hypotheses="conjunctions:2", horizon=3)
    assert og.worst_case(short, model).score == og.worst_case(short, "perceptron").score


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (InClass, "`InClass.w`"),
        (lambda: InClass, "`InClass.w`"),
        (InGlobal, "`WEIGHTS`"),
        (in_closure, "`weights`"),
        (Handle, "one Handle learns from what another is taught"),
        (Pointer, "makes a fresh model"),
        (AcrossLibraries, "share their memory"),
        (lambda: og.stateful_learner([0, 0], lambda w, x: w @ x > 0, lambda w, x, y: w + x), "new ndarray"),
        (lambda: og.stateful_learner({"n": 0}, lambda model, x: 0, lambda model, x, y: {"n": 1}), "new dict"),
    ],
)
def test_where_nothing_works_the_cause_is_named_and_nothing_is_changed(make, cause):
    WEIGHTS[:] = 0
    with pytest.raises(og.InputError, match=cause):
        og.attack(GAME, make(), BUDGET)
    assert not WEIGHTS.any() and not InClass.w.any()


@pytest.mark.parametrize("draw", [random.random, np.random.random, lambda: torch.rand(1), lambda: GENERATOR.random()])
@pytest.mark.slow
def test_one_draw_deep_in_a_search_is_noticed(draw):
    class Seldom(Plain):
        def add(self, step):
            if self.w[0] > -2 or draw() < 2:
                super().add(step)

    for learner in (Seldom(), og.conservative(Seldom)):
        found = og.attack(GAME, learner, BUDGET)
        assert (found.lower, found.upper, found.exact, found.estimate) == (3, 16, False, 12)
    late = og.simple_learner(lambda position: position.round == 2 and bool(draw() > 2))
    with pytest.raises(og.InputError, match="random"):
        og.worst_case(GAME.replace(horizon=3), late)


def test_a_generator_that_cannot_be_watched_is_caught_by_the_trial():
    assert og.attack(
        GAME, og.stateful_learner([], lambda model, x: os.urandom(1)[0] % 2, lambda model, x, y: None)
    ).of_random_learner


def test_a_seeded_model_is_exact_and_an_unseeded_maker_is_not():
    class Seeded(Plain):
        def __init__(self, seed=0):
            self.w, self.rng = np.zeros(3), np.random.default_rng(seed)
            torch.nn.Linear(2, 2)  # its first weights are drawn, and never used

        def add(self, step):
            super().add(step * (self.rng.random() < 2))

    game = GAME.replace(horizon=4)
    assert og.attack(game, Seeded).exact and not og.attack(game, lambda: Seeded(None), 1_000_000).exact


def test_a_random_attacker_does_not_make_the_learner_random():
    from online_agents import compare

    attacker = og.simple_adversary(lambda position: random.randrange(4))
    row = compare(GAME, [Plain()], [attacker], episodes=2, search=False).to_dict()["players"][0]
    assert "random" not in row["worst_case_method"].removeprefix("attack by random")


@pytest.mark.parametrize("where", ["predict_one", "learn_one"])
def test_a_crash_comes_with_a_sequence_that_repeats_it(where):
    def fragile(self, *arguments):
        if self.w[1] <= -2:
            raise KeyError("broken")
        return getattr(Plain, where)(self, *arguments)

    model = type("Fragile", (Plain,), {where: fragile})
    with pytest.raises(og.LearnerFailed) as caught:
        og.attack(GAME, model)
    assert isinstance(caught.value.__cause__, KeyError)
    fresh, (*before, last) = (
        model(),
        zip(caught.value.transcript.instances, caught.value.transcript.labels, strict=True),
    )
    for point, label in before:
        fresh.learn_one(dict(enumerate(GAME.features(point))), label)
    with pytest.raises(KeyError):
        fresh.learn_one(dict(enumerate(GAME.features(last[0]))), last[1])


@pytest.mark.parametrize("losses", [[0, 0, 0], [1, 1, 1], [0, 1, 1]])
def test_degenerate_losses_are_tried(losses):
    def update(run, seen):
        run[0] = run[0] + 1 if seen.tolist() == losses else -1000

    learner = og.stateful_learner([0], lambda run: np.full(3, np.nan if run[0] == 150 else 1 / 3), update)
    with pytest.raises(og.LearnerFailed, match="round 151") as caught:
        og.attack(og.ExpertsGame(3, 200), learner, 1)
    assert (caught.value.transcript.losses[:-1] == losses).all()


@pytest.mark.parametrize(
    "plain", [lambda seen: len(set(seen)) == 1, lambda seen: len(set(seen)) > 20 and all(y for _, y in seen)]
)
def test_degenerate_examples_are_tried(plain):
    def update(seen, x, y):
        seen.append((x.tobytes(), y))
        assert len(seen) < 40 or not plain(seen)

    with pytest.raises(og.LearnerFailed, match="round 40"):
        og.attack(og.ClassificationGame("intervals:30", 50), og.stateful_learner([], lambda seen, x: 0, update), 1)


def test_mixed_mode_asks_for_probabilities():
    def river(history, point):
        model = linear_model.LogisticRegression()
        for asked, label in history:
            model.learn_one({"position": asked}, bool(label))
        return model.predict_proba_one({"position": point})[True]

    game = og.ClassificationGame("thresholds:2", 3, "mixed")
    assert og.worst_case(game, linear_model.LogisticRegression).score == pytest.approx(
        worst_over_histories(game, river)
    )
    model = SGDClassifier("log_loss", random_state=0, alpha=1).fit([[0], [1]], [0, 1])
    played = og.play(game, model, "greedy")
    assert played.predictions[0] == model.predict_proba([[played.instances[0]]])[0, 1]


FRAME = pd.DataFrame({"age": [0, 0, 1, 1], "income": [0, 1, 0, 1]})
NAMED = og.ClassificationGame(og.hypothesis_class([[0, 0, 1, 1]], features=FRAME), 4)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_fitted_model_gets_its_columns_in_its_order_and_its_type(dtype):
    model = Perceptron().fit(FRAME[["income", "age"]].astype(dtype), [False, False, True, True])
    assert og.worst_case(NAMED, model).score == 0


def taught(model, features, labels=(False, True)):
    for value in (0, 1) * 3:
        model.learn_one(dict.fromkeys(features, float(value)), labels[value])
    return model


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Perceptron().fit(FRAME.rename(columns={"age": "size"}), [0, 0, 1, 1]), "'size'"),
        (taught(linear_model.Perceptron(), ["age", "size"]), "'size'"),
        (taught(preprocessing.StandardScaler() | naive_bayes.GaussianNB(), ["age", "income", "size"]), "'size'"),
        (taught(tree.HoeffdingTreeClassifier(), ["size"]), "'size'"),
        (taught(naive_bayes.GaussianNB(), FRAME, "01"), "'0', '1'"),
        (taught(naive_bayes.GaussianNB(), FRAME, (-1, 1)), "-1, 1"),
    ],
)
def test_a_model_fitted_on_something_else_is_refused_by_name(model, cause):
    with pytest.raises(og.InputError, match=cause):
        og.play(NAMED, model, "greedy")


def test_a_model_fitted_on_the_same_names_plays():
    assert og.worst_case(NAMED, taught(naive_bayes.GaussianNB(), FRAME, (0, 1))).exact


def test_a_nan_in_the_first_round_is_a_failure_too():
    with pytest.raises(og.LearnerFailed, match="round 1"):
        og.attack(og.ExpertsGame(2, 3), lambda seen: np.full((len(seen), 2), np.nan))


class Spare:
    """It holds an unseeded generator, and draws from it once it has seen `patience` examples."""

    def __init__(self, patience):
        self.rng, self.seen, self.last, self.patience = random.Random(), 0, False, patience

    def predict_one(self, x):
        return self.rng.random() < 1e-9 if self.seen >= self.patience else self.last

    def learn_one(self, x, y):
        self.seen, self.last = self.seen + 1, y


def test_an_unseeded_generator_spoils_a_grade_only_if_it_is_used():
    game = og.ClassificationGame("thresholds:2", horizon=20)
    assert og.worst_case(game.replace(horizon=3), naive_bayes.GaussianNB()).exact
    assert og.attack(game, lambda: Spare(99)).exact
    assert not og.attack(game, lambda: Spare(18), budget=200_000).exact


def test_a_model_whose_fresh_handles_differ_is_random_and_keeps_its_own_weights():
    sequence = og.worst_case(GAME, "perceptron").transcript
    assert og.play(GAME, og.conservative(Handle), sequence).score == 12
    assert og.attack(GAME, Handle, BUDGET).of_random_learner


def test_an_object_may_hold_pythons_iterators_and_a_log_in_memory():
    model = Plain()
    model.parts = (
        itertools.repeat(1),
        enumerate(zip((3, 4), reversed([1, 2]), strict=True)),
        io.StringIO(),
        list[int] | None,
    )
    assert og.worst_case(GAME, model).score == 12


def test_the_numbers_of_torchs_hooks_do_not_make_a_class_random():
    class Normed(Plain):
        def __init__(self):
            torch.manual_seed(0)
            self.w, self.layer = np.zeros(3), torch.nn.utils.spectral_norm(torch.nn.Linear(2, 2))

    assert og.worst_case(GAME.replace(horizon=2), Normed).exact
