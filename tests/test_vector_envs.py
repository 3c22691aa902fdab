import functools

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from pytest import approx
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import online_games as og
from catalogue import GAMES, IDS, deterministic_opponent, every_id, every_role, id_of
from online_agents import make_vec_env

undrawn_games = pytest.mark.parametrize("settings", [game for game in GAMES if game.get("mode") != "sampled"], ids=str)
LABELLER = id_of({}, "adversary")


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list | tuple) or np.asarray(theirs).dtype == object:
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert np.asarray(ours).dtype == np.asarray(theirs).dtype
        np.testing.assert_array_equal(ours, theirs)


def assert_vector_envs_agree(ours, theirs, steps=17):
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    ours.action_space.seed(0)
    for _ in range(steps):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        if result[2].all() and ours.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            assert_same(*(env.reset(options={"reset_mask": result[2]}) for env in (ours, theirs)))


def assert_sb3_envs_agree(ours, theirs, steps=17):
    assert_same(ours.reset(), theirs.reset())
    ours.action_space.seed(0)
    for _ in range(steps):
        actions = np.array([ours.action_space.sample() for _ in range(ours.num_envs)])
        (seen, rewards, *rest), (their_seen, their_rewards, *their_rest) = ours.step(actions), theirs.step(actions)
        assert_same((seen, rewards.astype(np.float32), *rest), (their_seen, their_rewards, *their_rest))


@undrawn_games
@every_role
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_native_env_equals_sync_vector_env(settings, role, mode):
    make = functools.partial(gymnasium.make_vec, id_of(settings, role), 3, **settings)
    opponent = deterministic_opponent(settings, role)
    native = make(opponent=opponent, autoreset_mode=mode)
    assert type(native).__module__.startswith("online_games.")
    assert_vector_envs_agree(native, make("sync", {"autoreset_mode": mode}, opponent=opponent))


@undrawn_games
@every_role
def test_the_native_vec_env_equals_dummy_vec_env(settings, role):
    name, arguments = id_of(settings, role), settings | {"opponent": deterministic_opponent(settings, role)}
    dummy = DummyVecEnv([lambda: gymnasium.make(name, **arguments)] * 3)
    assert_sb3_envs_agree(make_vec_env(name, 3, **arguments), dummy)


@every_id
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_final_score_can_be_read_in_each_mode(name, mode):
    env, total = gymnasium.make_vec(name, 50, horizon=4, autoreset_mode=mode), 0
    env.reset(seed=0)
    for _ in range(4):
        _, rewards, terminated, _, info = env.step(env.action_space.sample())
        total += rewards
    scores = (info["final_info"] if mode is AutoresetMode.SAME_STEP else info)["score"]
    assert terminated.all() and scores == approx(total if "Adversary" in name else -total)


def test_a_batch_against_the_mixture_stays_realizable_and_varied():
    env = gymnasium.make_vec(IDS[0], 200)
    env.reset(seed=0)
    infos = [env.step(np.zeros(200, int))[4] for _ in range(12)]
    points, labels = (np.array([info[key] for info in infos]).T for key in ("instance", "label"))
    assert (env.game.hypotheses.table[:, points] == labels).all(axis=2).any(axis=0).all()
    assert len(np.unique(points, axis=0)) > 50


@pytest.mark.parametrize(("role", "opponent"), [("learner", "tree"), ("learner", "mixture"), ("adversary", "mwu")])
def test_one_opponent_object_plays_as_separate_ones(role, opponent):
    shared = og.make_player(opponent, og.ClassificationGame(), {"learner": "adversary"}.get(role, "learner"))
    make = functools.partial(gymnasium.make_vec, id_of({}, role), 3, "sync")
    assert_vector_envs_agree(make(opponent=shared), make(opponent=opponent), steps=30)


@pytest.fixture(params=[*IDS, "trained"])
def make_env(request):
    if request.param != "trained":
        return functools.partial(gymnasium.make, f"online_games:{request.param}")
    opponent = f"trained:{request.getfixturevalue('trained_learner')}"
    return functools.partial(gymnasium.make, LABELLER, hypotheses="intervals:5", opponent=opponent)


def test_async_vector_env_under_spawn(make_env):
    workers = gymnasium.vector.AsyncVectorEnv([make_env] * 2, context="spawn")
    try:
        assert_vector_envs_agree(workers, gymnasium.vector.SyncVectorEnv([make_env] * 2), steps=25)
    finally:
        workers.close()


def test_subproc_vec_env_under_spawn_and_set_opponent(make_env):
    workers, dummy = SubprocVecEnv([make_env] * 2, "spawn"), DummyVecEnv([make_env] * 2)
    try:
        for env in (workers, dummy):
            env.seed(0)
        assert_sb3_envs_agree(workers, dummy, steps=25)
        for env in (workers, dummy):
            env.env_method("set_opponent", "minimax")
        assert_sb3_envs_agree(workers, dummy)
        assert [seat.opponent.name for seat in workers.get_attr("seat")] == ["minimax"] * 2
    finally:
        workers.close()


def test_set_opponent_reaches_every_native_game():
    env = make_vec_env("OnlineGames/ExpertsAdversary-v0", 3)
    env.env_method("set_opponent", "ftl")
    env.reset()
    assert [info["weights"][0] for info in env.step(np.zeros((3, 4)))[3]] == [1, 1, 1]
