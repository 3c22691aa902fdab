"""A list of opponents, from which each episode draws."""

import json
import pickle

import gymnasium
import numpy as np
import pytest

import online_games as og
from learner_rules import PlainPerceptron

FINITE = {"hypotheses": "disjunctions:3", "horizon": 6}
CASES = {
    "learners": ("ClassificationAdversary", FINITE, ["perceptron", "soa", PlainPerceptron]),
    "seen": ("ClassificationAdversary", FINITE | {"observation": "opponent"}, ("perceptron", "winnow")),
    "models seen": ("ClassificationAdversary", FINITE | {"observation": "opponent"}, ["soa", PlainPerceptron]),
    "versus": ("ClassificationAdversary", FINITE | {"versus": "halving"}, ["perceptron", "soa"]),
    "classes": ("ClassificationAdversary", {"classes": ["thresholds:3", "intervals:4"]}, ["consistent", "soa"]),
    "real": ("ClassificationAdversary", {"hypotheses": "real-thresholds", "horizon": 5}, ["consistent", "perceptron"]),
    "adversaries": ("ClassificationLearner", FINITE, ["tree", "greedy"]),
    "experts": ("ExpertsAdversary", {"n_experts": 3, "horizon": 5}, ["mwu", "ftl", "adahedge"]),
    "losses": ("ExpertsLearner", {"n_experts": 2, "horizon": 2}, ["cover", og.fixed_sequence([[0, 1], [1, 1]])]),
    "orders": ("OrderLearner", {"data": "blobs:4"}, [[0, 1, 2, 3], [3, 1, 2, 0]]),
    "rows": ("OrderAdversary", {"data": "blobs:6"}, ["perceptron", PlainPerceptron]),
}


def made(seat, settings, opponent, size=None):
    name = f"OnlineGames/{seat}-v0"
    if size is None:
        return gymnasium.make(name, opponent=opponent, **settings)
    return gymnasium.make_vec(name, size, opponent=opponent, **settings)


@pytest.mark.parametrize("case", CASES)
def test_each_sub_env_plays_as_it_would_against_the_opponent_that_it_names(case):
    seat, settings, opponents = CASES[case]
    envs, alone = made(seat, settings, opponents, 16), [made(seat, settings, each, 16) for each in opponents]
    envs.action_space.seed(0)
    seen, info = envs.reset(seed=0)
    drawn, rows, is_over = info["opponent_index"], np.arange(16), False
    assert set(drawn) == set(range(len(opponents)))
    np.testing.assert_array_equal(seen, np.array([each.reset(seed=0)[0] for each in alone])[drawn, rows])
    while not is_over:
        actions = envs.action_space.sample()
        seen, rewards, ended, _, info = envs.step(actions)
        steps, is_over = [each.step(actions) for each in alone], ended.all()
        np.testing.assert_array_equal(info["opponent_index"], drawn)
        np.testing.assert_allclose(seen, np.array([step[0] for step in steps])[drawn, rows], atol=1e-6)
        np.testing.assert_allclose(rewards, np.array([step[1] for step in steps])[drawn, rows], atol=1e-9)
    assert (envs.step(actions)[4]["opponent_index"] != drawn).any()


def test_a_single_env_draws_evenly_and_can_be_stored():
    env = made("ExpertsLearner", {}, ["cover", "comb", "mixture"])
    env.reset(seed=0)
    assert np.bincount([env.reset()[1]["opponent_index"] for _ in range(600)]).min() > 160
    assert json.loads(env.spec.to_json())["kwargs"]["opponent"] == ["cover", "comb", "mixture"]
    action, twin = env.action_space.sample(), pickle.loads(pickle.dumps(env))
    env.unwrapped.set_opponent("cover")
    assert env.step(action)[4]["opponent_index"] == twin.step(action)[4]["opponent_index"]
    assert "opponent_index" not in env.reset()[1]


def test_an_order_and_an_ensemble_are_one_opponent_each():
    assert "opponent_index" not in made("OrderLearner", {"data": "blobs:4"}, list(np.arange(4))).reset()[1]
    ensemble = pytest.importorskip("river.ensemble").BaggingClassifier
    bagged = ensemble(pytest.importorskip("river.linear_model").Perceptron(), 2, seed=0)
    assert "opponent_index" not in made("ClassificationAdversary", FINITE, bagged).reset()[1]
    assert made("ClassificationAdversary", FINITE, [bagged]).reset()[1]["opponent_index"] == 0


@pytest.mark.parametrize(("opponents", "message"), [([], "at least one"), (["soa", "greedy"], "greedy")])
def test_a_bad_list_is_refused(opponents, message):
    with pytest.raises(og.InputError, match=message):
        made("ClassificationAdversary", FINITE, opponents)


def test_sb3_trains_against_a_list_and_is_graded_in_the_mean():
    sb3, online_agents = pytest.importorskip("stable_baselines3"), pytest.importorskip("online_agents")
    opponents, game = ["perceptron", "soa"], og.ClassificationGame(**FINITE)
    envs = online_agents.make_vec_env("OnlineGames/ClassificationAdversary-v0", 8, 0, opponent=opponents, **FINITE)
    envs.reset()
    drawn = [info["opponent_index"] for info in envs.reset_infos]
    for _ in range(game.horizon):
        assert [info["opponent_index"] for info in envs.step(np.zeros(8, int))[3]] == drawn
    callback = online_agents.GradeCallback(game)
    model = sb3.PPO("MlpPolicy", envs, n_steps=6, batch_size=48, seed=0, device="cpu").learn(48, callback)
    scores = sorted(og.play(game, each, model).score for each in opponents)
    assert not callback.history[-1].exact and scores[0] <= callback.history[-1].score <= scores[1]
    policy, seen = online_agents.baseline_policy("greedy", envs), envs.reset()
    for _ in range(game.horizon):
        seen, _, _, infos = envs.step(policy.predict(seen)[0])
    assert all(info["score"] == og.play(game, opponents[info["opponent_index"]], "greedy").score for info in infos)
