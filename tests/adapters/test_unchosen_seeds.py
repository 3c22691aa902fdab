"""A seed that the user never chose proves nothing."""

import copy
import itertools
import os
import random
import secrets
import time

import numpy as np
import pytest
import torch
from numpy.random import default_rng

import online_games as og
from online_agents import compare

GAME = og.ClassificationGame("thresholds:2", 5)


def recalling(draw, make=lambda: None):
    class Recalling:
        """It repeats each point's last label, so its worst case is 2. Late in some games it draws, to no effect."""

        def __init__(self):
            self.seen, self.ones, self.own = {}, 0, make()

        def predict_one(self, x):
            return self.seen.get(x["position"], False) ^ (self.ones == 3 and draw(self.own) is None)

        def learn_one(self, x, y):
            self.seen[x["position"]] = y
            self.ones += y and x["position"] == 1

    return Recalling


@pytest.mark.parametrize(
    "draw",
    [
        lambda _: default_rng().random(),
        lambda _: np.random.RandomState().rand(),
        lambda _: np.random.Generator(np.random.Philox()).random(),
        lambda _: random.Random().choice("ab"),
        lambda _: copy.deepcopy(random.Random()).random(),
        lambda _: random.SystemRandom().random(),
        lambda _: secrets.randbelow(9),
        lambda _: os.urandom(1),
    ],
)
def test_an_unseeded_generator_that_is_made_in_play_makes_a_model_random(draw):
    with pytest.raises(og.InputError, match="random"):
        og.check(GAME, recalling(draw), 2, 100_000)
    assert og.attack(GAME, recalling(draw)(), 100_000).of_random_learner
    assert os.urandom.__name__ == "urandom" and random.Random.seed.__module__ == "random"


@pytest.mark.parametrize(
    "draw",
    [
        lambda _: default_rng(1).random(),
        lambda _: np.random.RandomState(1).rand(),
        lambda _: copy.deepcopy(default_rng(1)).random(),
        lambda _: copy.deepcopy(random.Random(1)).random(),
        lambda _: (generator := random.Random(), generator.seed(1), generator.random()),
        lambda _: random.Random(),
    ],
)
def test_a_seeded_or_idle_one_does_not(draw):
    assert og.check(GAME, recalling(draw), 2, 100_000).status == "proved"


@pytest.mark.parametrize(
    "make",
    [
        lambda: random.randrange(2),
        lambda: int(default_rng().integers(2)),
        lambda: int(torch.randint(2, ())),
        iter(range(10**9)).__next__,
        default_rng,
    ],
)
def test_a_class_whose_fresh_models_differ_is_random(make):
    assert og.attack(GAME, recalling(lambda own: 1, make), 100_000).of_random_learner


@pytest.mark.parametrize("make", [default_rng, random.Random, lambda: default_rng(5)])
def test_an_object_is_graded_for_its_generators_state_and_says_so(make):
    model = recalling(lambda own: own.random(), make)()
    found = og.worst_case(GAME, og.conservative(model))
    assert found.exact and "state of the model's generator" in str(found)
    for report in (og.check(GAME, model, 2), compare(GAME, [model], []), og.attack(GAME, model, max_calls=500)):
        assert "state of the model's generator" in str(report)
    assert "generator" not in str(og.worst_case(GAME, recalling(lambda own: 1)()))


@pytest.mark.parametrize("seed", range(12))
def test_a_seeded_model_is_not_accused_of_sharing_state(seed):
    def predict(rng, x):
        return rng.random() < 0.2

    for model in (default_rng(seed), lambda: default_rng(seed)):
        played = og.play(GAME, og.stateful_learner(model, predict, lambda rng, x, y: None), "greedy")
        assert played.predictions.tolist() == (default_rng(seed).random(5) < 0.2).tolist()


def test_a_slow_constructor_that_draws_is_not_compared_past_the_deadline():
    made = itertools.count()
    slow = recalling(lambda own: 1, lambda: time.sleep(0.05 + 0 * random.random() * next(made)))
    found = og.attack(GAME, slow, seconds=0.5)
    assert next(made) < 64 and not found.exact and not found.of_random_learner
