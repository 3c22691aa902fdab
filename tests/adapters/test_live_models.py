"""Where nothing branches, a model is made once and taught in place."""

import collections
import itertools

import gymnasium
import numpy as np
import pytest

import online_games as og

ADVERSARY = "online_games:OnlineGames/ClassificationAdversary-v0"
GAME = og.ClassificationGame("conjunctions:3", 60)
POINTS = [dict(zip(GAME.feature_names, row, strict=True)) for row in GAME.hypotheses.features.tolist()]
CALLS = collections.Counter()


class Drifting:
    """Its states never recur."""

    def __init__(self):
        self.weights = np.zeros(4)

    def predict_one(self, x):
        CALLS["asked"] += 1
        return bool(self.weights @ [*x.values(), 1] > 0)

    def learn_one(self, x, y):
        CALLS["taught"] += 1
        self.weights += (y - 0.5 - np.tanh(self.weights @ [*x.values(), 1]) / 2) * np.array([*x.values(), 1])


class Drawn(Drifting):
    def __init__(self):
        self.weights = np.random.default_rng().normal(size=4)


class Tiring(Drifting):
    """Questions change it, but only once it has had more than any trial asks."""

    asked = 0

    def predict_one(self, x):
        self.asked += 1
        return super().predict_one(x) ^ (self.asked > 80)


def episode(opponent):
    """For each round: what it was seen to predict everywhere, the point, its prediction, and the calls so far."""
    env = gymnasium.make(ADVERSARY, observation="opponent", opponent=opponent, **GAME.settings())
    seen, rng = env.reset(seed=0)[0], np.random.default_rng(0)
    for _ in range(GAME.horizon):
        after, _, _, _, info = env.step(action := rng.integers(16))
        yield seen[:8], action // 2, info, dict(CALLS)
        seen = after


@pytest.mark.parametrize("model", [Drifting, Drifting()])
def test_a_step_asks_each_point_once_and_teaches_twice_at_any_round(model):
    steps, plain = list(episode(model)), Drifting()
    for seen, point, info, _ in steps:
        assert seen.tolist() == list(map(plain.predict_one, POINTS)) and info["prediction"] == seen[point]
        plain.learn_one(POINTS[point], info["label"])
    for (*_, before), (*_, after) in itertools.pairwise(steps):
        assert after["asked"] - before["asked"] <= 8 + 2 and after["taught"] - before["taught"] <= 2


@pytest.mark.parametrize("opponent", [Drawn, og.conservative(Drawn), og.conservative(Drifting())])
def test_the_model_that_is_seen_is_the_one_that_plays(opponent):
    steps = list(episode(opponent))
    assert all(info["prediction"] == seen[point] for seen, point, info, _ in steps)
    assert steps[-1][-1]["taught"] - steps[0][-1]["taught"] <= 4 * GAME.horizon


def test_questions_never_change_the_game_itself():
    plain = Tiring()
    for round, (seen, point, info, _) in enumerate(list(episode(Tiring))):
        assert info["prediction"] == plain.predict_one(POINTS[point])
        assert round < 12 or info["prediction"] == seen[point]  # by then the questions are seen to matter
        plain.learn_one(POINTS[point], info["label"])


def test_games_that_have_gone_alike_share_one_model():
    env = gymnasium.make_vec(ADVERSARY, 100, opponent=Drifting, **GAME.settings())
    env.reset(seed=0)
    before = CALLS["taught"]
    for _ in range(10):
        env.step(np.ones(100, int))
    assert CALLS["taught"] - before == 10
