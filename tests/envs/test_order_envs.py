"""Both seats of the game of orders, in every env API."""

import copy
import functools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, seed_test
from pytest import approx
from sb3_contrib import MaskablePPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv
from test_vector_envs import assert_sb3_envs_agree, assert_vector_envs_agree

import online_games as og
from catalogue import MODES, every_role, id_of
from naive_orders import Majority, Perceptron, examples_of, is_legal, mistakes, on_offer
from online_agents import baseline_policy, make_vec_env

DATA = og.labelled_data("blobs:7,features=2,classes=3")
LEARNER, ADVERSARY = (id_of({"data": DATA}, role) for role in ("learner", "adversary"))
windows = pytest.mark.parametrize("window", [None, 3])


@windows
@every_role
@pytest.mark.parametrize("mode", MODES)
def test_the_checker_passes_and_rewards_sum_to_the_score(mode, role, window):
    env = gymnasium.make(id_of({"data": DATA}, role), data=DATA, window=window, mode=mode)
    check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=0)
    env.action_space.seed(0)
    _, rewards, ended, _, infos = zip(*(env.step(env.action_space.sample()) for _ in range(7)), strict=True)
    order = [info["instance"] for info in infos]
    right = [i["draw"] == y if mode == "sampled" else i["weights"][y] for i in infos for y in [i["label"]]]
    assert is_legal(order, 7, window) and [info["label"] for info in infos] == DATA.labels[order].tolist()
    assert ended == (False,) * 6 + (True,) and infos[-1]["score"] == approx(7 - sum(right))
    assert sum(rewards) == approx(infos[-1]["score"] * (1 if role == "adversary" else -1))


@windows
@pytest.mark.parametrize("seed", range(3))
def test_the_mask_and_the_observation_show_the_rows_on_offer(seed, window):
    env, rng = gymnasium.make(ADVERSARY, data=DATA, window=window, opponent=Perceptron()), np.random.default_rng(seed)
    (seen, info), order, slots = env.reset(seed=0), [], env.action_space.n
    for _ in range(7):
        legal = np.flatnonzero(info["action_mask"])
        rows = [copy.deepcopy(env).step(slot)[4]["instance"] for slot in legal]
        assert (
            sorted(rows) == on_offer(7, window, order) and (env.unwrapped.action_masks() == info["action_mask"]).all()
        )
        assert window or rows == legal.tolist()
        classes = np.zeros((3, slots))
        classes[DATA.labels[rows], legal] = 1
        assert (seen[: 3 * slots] == classes.ravel()).all()
        seen, _, _, _, info = env.step(rng.choice(legal))
        order.append(info["instance"])
    assert info["score"] == mistakes(Perceptron(), examples_of(DATA), order)


def test_a_masked_action_shows_the_earliest_row():
    env = gymnasium.make(ADVERSARY, data=DATA)
    env.reset(seed=0)
    assert [env.step(1)[4]["instance"] for _ in range(7)] == [1, 0, 2, 3, 4, 5, 6]


def test_the_learner_sees_the_row_asked_and_the_classes_so_far():
    env, features = gymnasium.make(LEARNER, data=DATA, opponent="file-order"), DATA.matrix()
    scaled, (seen, _) = (features - features.mean(axis=0)) / features.std(axis=0) / 4, env.reset(seed=0)
    for t in range(7):
        shown = [scaled[:t][DATA.labels[:t] == label] for label in range(3)]
        means = [value for rows in shown for value in rows.sum(axis=0) / max(1, len(rows))]
        assert seen == approx([*scaled[t], *means, *(len(rows) / max(1, t) for rows in shown), 1 - t / 7, 1 / 7])
        seen = env.step(0)[0]


@windows
@pytest.mark.parametrize(
    ("name", "opponent"), [(LEARNER, "by-class"), (ADVERSARY, "perceptron"), (ADVERSARY, Perceptron)]
)
def test_native_vector_envs_equal_the_plain_ones(name, opponent, window):
    arguments = {"data": DATA, "window": window, "opponent": opponent}
    make = functools.partial(gymnasium.make_vec, name, 3, **arguments)
    for mode in AutoresetMode:
        assert_vector_envs_agree(make(autoreset_mode=mode), make("sync", {"autoreset_mode": mode}))
    dummy = DummyVecEnv([lambda: Monitor(gymnasium.make(name, **arguments))] * 3)
    assert_sb3_envs_agree(make_vec_env(name, 3, **arguments), dummy)


@pytest.mark.parametrize("name", [LEARNER, ADVERSARY])
def test_an_env_survives_a_pickle_and_its_spec_survives_json(name):
    env = gymnasium.make(name, data=(DATA.matrix(), DATA.labels), window=3)
    twin = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    assert data_equivalence([env.reset(seed=1), env.step(1)], [twin.reset(seed=1), twin.step(1)], exact=True)
    twin = pickle.loads(pickle.dumps(env))
    assert data_equivalence([env.step(2), env.step(0)], [twin.step(2), twin.step(0)], exact=True)


@windows
@pytest.mark.parametrize("is_native", [True, False])
@pytest.mark.parametrize(
    ("role", "learner", "adversary"),
    [
        *(("learner", learner, "by-class") for learner in ("perceptron", "majority", Majority(range(3)))),
        *(("adversary", Perceptron, adversary) for adversary in ("file-order", "by-class", "greedy")),
    ],
)
def test_a_baseline_scores_as_a_policy_what_it_scores_in_play(role, learner, adversary, is_native, window):
    player, opponent = (learner, adversary) if role == "learner" else (adversary, learner)
    name, arguments = id_of({"data": DATA}, role), {"data": DATA, "window": window, "opponent": opponent}
    plain = [lambda: Monitor(gymnasium.make(name, **arguments))] * 2
    env = make_vec_env(name, 2, **arguments) if is_native else DummyVecEnv(plain)
    mean, deviation = evaluate_policy(baseline_policy(player, env), env, 4)
    assert (abs(mean), deviation) == (og.play(og.OrderGame(DATA, window), learner, adversary).score, 0)


def test_a_masked_agent_trains_and_plays_as_it_does_in_its_env():
    model = MaskablePPO("MlpPolicy", make_vec_env(ADVERSARY, 2, data=DATA), n_steps=14, batch_size=28, seed=0).learn(28)
    env, order = gymnasium.make(ADVERSARY, data=DATA).unwrapped, []
    seen, _ = env.reset(seed=0)
    for _ in range(7):
        seen, *_, info = env.step(model.predict(seen, action_masks=env.action_masks(), deterministic=True)[0])
        order.append(info["instance"])
    assert og.play(env.game, "perceptron", model).instances.tolist() == order


@windows
@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo advises against seats with unequal spaces
def test_the_two_player_env_scores_as_a_plain_loop(window):
    game, examples = og.OrderGame(DATA, window), examples_of(DATA)
    api_test(og.envs.aec_env(game), num_cycles=30)
    seed_test(lambda: og.envs.aec_env(game), num_cycles=30)
    env, order, total = og.envs.aec_env(game), [], 0
    env.reset(seed=0)
    for guess in (0, 1, 2, 0, 1, 2, 0):
        assert env.agent_selection == "adversary_0"
        env.step(np.flatnonzero(env.infos["adversary_0"]["action_mask"])[-1])
        env.step(guess)
        order.append(env.infos["learner_0"]["instance"])
        wrong = int(guess != examples[order[-1]][1])
        assert env.rewards == {"adversary_0": wrong, "learner_0": -wrong}
        total += wrong
    assert is_legal(order, 7, window) and all(env.terminations.values()) and env.infos["learner_0"]["score"] == total


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_it_renders_before_and_after_a_move(mode):
    env = gymnasium.make(ADVERSARY, render_mode=mode)
    env.reset(seed=0)
    before = env.render()
    env.step(3)
    assert np.shape(before) == {"ansi": (), "rgb_array": (480, 960, 3)}[mode] and np.any(before != env.render())
