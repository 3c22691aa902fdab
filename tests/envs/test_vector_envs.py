import functools

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from pytest import approx
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize

import online_games as og
from catalogue import GAMES, IDS, deterministic_opponent, every_id, every_role, id_of, lasting
from online_agents import baseline_policy, make_vec_env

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
        ended = result[2] | result[3]
        if ended.all() and ours.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            assert_same(*(env.reset(options={"reset_mask": ended}) for env in (ours, theirs)))


def assert_sb3_envs_agree(ours, theirs, steps=17):
    assert_same(ours.reset(), theirs.reset())
    ours.action_space.seed(0)
    for _ in range(steps):
        actions = np.array([ours.action_space.sample() for _ in range(ours.num_envs)])
        (seen, rewards, *rest), (their_seen, their_rewards, *their_rest) = ours.step(actions), theirs.step(actions)
        for info, their_info in zip(rest[1], their_rest[1], strict=True):
            if "episode" in their_info:
                episode = info.pop("episode")
                assert episode == approx(their_info.pop("episode") | {"t": episode["t"]}, abs=2e-6)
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
    dummy = DummyVecEnv([lambda: Monitor(gymnasium.make(name, **arguments))] * 3)
    assert_sb3_envs_agree(make_vec_env(name, 3, **arguments), dummy)


@every_id
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_final_score_can_be_read_in_each_mode(name, mode):
    env, total = gymnasium.make_vec(name, 50, autoreset_mode=mode, **lasting(name, 4)), 0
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


# Each worker takes seconds to start, so the quick tests start workers for one id.
@pytest.fixture(
    params=[name if name == LABELLER else pytest.param(name, marks=pytest.mark.slow) for name in [*IDS, "trained"]]
)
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
        game, role = dummy.get_attr("game")[0], dummy.get_attr("role")[0]
        other = {"learner": "by-class", "adversary": "majority"}[role] if game.kind == "order" else "minimax"
        for env in (workers, dummy):
            env.env_method("set_opponent", other)
        assert_sb3_envs_agree(workers, dummy)
        assert [seat.opponent.name for seat in workers.get_attr("seat")] == [other] * 2
    finally:
        workers.close()


def test_set_opponent_reaches_every_native_game():
    env = make_vec_env("OnlineGames/ExpertsAdversary-v0", 3)
    env.env_method("set_opponent", "ftl")
    env.reset()
    assert [info["weights"][0] for info in env.step(np.zeros((3, 4)))[3]] == [1, 1, 1]


@pytest.mark.parametrize("limit", [2, 4, 9])
def test_max_episode_steps_truncates_as_time_limit_does(limit):
    arguments = {"horizon": 4, "opponent": "soa", "max_episode_steps": limit}
    make = functools.partial(gymnasium.make_vec, LABELLER, 3, **arguments)
    for mode in AutoresetMode:
        assert_vector_envs_agree(make(autoreset_mode=mode), make("sync", {"autoreset_mode": mode}))
    dummy = DummyVecEnv([lambda: Monitor(gymnasium.make(LABELLER, **arguments))] * 3)
    assert_sb3_envs_agree(make_vec_env(LABELLER, 3, **arguments), dummy)


def test_lists_of_seeds():
    def points(seed):
        env = gymnasium.make_vec(id_of({}, "learner"), 3, opponent="random")
        env.reset(seed=seed)
        return [env.step(np.zeros(3, int))[4]["instance"].tolist() for _ in range(8)]

    assert points(5) == points([5, 6, 7]) == points(np.arange(5, 8)) != points([5, 6, 8])
    assert points([1, None, 3]) == points([1, None, 3])
    with pytest.raises(ValueError, match="length"):
        points([1, 2])
    with pytest.warns(UserWarning, match="equal seeds"):
        points([1, 1, 1])


def test_methods_and_attributes_are_those_of_each_game():
    arguments = {"opponent": "soa", "render_mode": "ansi"}
    envs = make_vec_env(LABELLER, 3, **arguments), DummyVecEnv([lambda: gymnasium.make(LABELLER, **arguments)] * 3)
    answers = []
    for env in envs:
        env.reset()
        env.step(np.array([1, 5, 9]))
        masks = [method() for method in env.env_method("get_wrapper_attr", "action_masks", indices=[2, 0])]
        masks += [method() for method in env.get_attr("action_masks", -1)]
        known = [env.env_method("has_wrapper_attr", name, indices=1) for name in ("game", "nothing")]
        answers.append((masks, known, env.env_method("render"), env.env_method("reset", seed=0)))
    assert_same(*answers)


@pytest.mark.parametrize(("role", "opponent", "sign"), [("learner", "tree", -1), ("adversary", "soa", 1)])
def test_evaluate_policy_sees_through_normalised_rewards(role, opponent, sign):
    env = VecNormalize(make_vec_env(id_of({}, role), 3, 0, hypotheses="thresholds:7", opponent=opponent))
    policy = baseline_policy("soa" if role == "learner" else "tree", env)
    assert evaluate_policy(policy, env, 6) == (3 * sign, 0)
    assert env.env_is_wrapped(gymnasium.wrappers.TimeLimit) == [False] * 3
