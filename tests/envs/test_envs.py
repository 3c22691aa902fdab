import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from pytest import approx
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3

import naive
import online_games as og
from catalogue import every_game, every_id, every_role, id_of, lasting

CLASSIFIER, LABELLER = (id_of({}, role) for role in ("learner", "adversary"))
WEIGHER, LOSS_MAKER = (id_of({"n_experts": 0}, role) for role in ("learner", "adversary"))


def started(name, **arguments):
    env = gymnasium.make(name, **arguments)
    env.reset(seed=0)
    env.action_space.seed(0)
    return env


@every_id
def test_both_checkers_pass_with_defaults(name):
    check_env(gymnasium.make(name).unwrapped)
    check_env_for_sb3(gymnasium.make(name))


@every_game
@every_role
def test_both_checkers_pass_on_every_game(settings, role):
    check_env(gymnasium.make(id_of(settings, role), **settings).unwrapped, skip_render_check=True)
    check_env_for_sb3(gymnasium.make(id_of(settings, role), **settings))


@every_game
@every_role
def test_rewards_sum_to_the_score_and_info_keeps_its_form(settings, role):
    def form(info):
        return {key: (type(value), np.shape(value), np.asarray(value).dtype) for key, value in info.items()}

    env = started(id_of(settings, role), **settings)
    for seed in range(6):
        _, first = env.reset(seed=seed)
        steps = [env.step(env.action_space.sample()) for _ in range(settings["horizon"])]
        observations, rewards, terminated, truncated, infos = zip(*steps, strict=True)
        score = naive.score(env.unwrapped.game, infos)
        assert (infos[-1]["score"], sum(rewards)) == approx((score, score if role == "adversary" else -score))
        assert terminated == (False,) * (len(steps) - 1) + (True,) and not any(truncated)
        assert all(form(info) == form(first) for info in infos)
        assert all(observation in env.observation_space for observation in observations)


@every_game
@every_role
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_copy_continues_identically_and_independently(settings, role, clone):
    env = started(id_of(settings, role), **settings)
    actions = [env.action_space.sample() for _ in range(5)]
    for action in actions[:2]:
        env.step(action)
    twin = clone(env)
    assert data_equivalence([env.step(a) for a in actions[2:]], [twin.step(a) for a in actions[2:]], exact=True)
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


@every_game
@every_role
def test_changing_what_was_passed_or_returned_affects_nothing(settings, role):
    env, twin = (started(id_of(settings, role), **settings) for _ in range(2))
    for _ in range(5):
        action = env.action_space.sample()
        expected, (observation, *rest, info) = twin.step(copy.copy(action)), env.step(action)
        assert data_equivalence(expected, (observation, *rest, info), exact=True)
        for array in (action, observation, *info.values()):
            if isinstance(array, np.ndarray):
                array[...] = 7
        info.clear()


@pytest.mark.parametrize(
    ("name", "action"),
    [
        *((CLASSIFIER, action) for action in (2, -1, 0.5, np.nan, [0, 1], "1", None)),
        (LABELLER, 22),
        *((name, action) for name in (WEIGHER, LOSS_MAKER) for action in ([np.nan, 0, 0, 0], [1, 0], [np.inf] * 4, 1)),
    ],
)
def test_a_bad_action_raises_and_leaves_the_game_as_it_was(name, action):
    env, twin = started(name).unwrapped, started(name).unwrapped
    with pytest.raises(og.InputError, match="action"):
        env.step(action)
    good = env.action_space.sample()
    assert data_equivalence([env.step(good), env.step(good)], [twin.step(good), twin.step(good)], exact=True)


@pytest.mark.parametrize("action", [1, True, np.int32(1), np.array(1), np.uint8(1), 1.0])
def test_actions_arrive_in_many_types(action):
    assert started(CLASSIFIER).unwrapped.step(action)[4]["prediction"] == 1


def test_box_actions_are_projected_and_a_legal_move_is_its_own_action():
    env = started(WEIGHER).unwrapped
    assert env.step([0.1, 0.2, 0.3, 0.4])[4]["weights"] == approx([0.1, 0.2, 0.3, 0.4])
    assert env.step([-1, 1, -1, -1])[4]["weights"].tolist() == [0, 1, 0, 0]
    for _ in range(15):
        action = env.action_space.sample()
        weights = env.step(action)[4]["weights"]
        assert weights.sum() == approx(1) and weights.min() >= 0
        assert ((np.eye(4) - weights) @ (action - weights) <= 1e-6).all()  # no vertex lies towards the action
    assert started(LOSS_MAKER).unwrapped.step([-1, 0.25, 1, 0])[4]["losses"].tolist() == [0, 0.25, 1, 0]


def test_a_forbidden_label_is_overruled_and_only_duplicates_are_masked():
    env = started(LABELLER, hypotheses=[[0, 0], [0, 1]], horizon=3)
    assert env.reset()[1]["action_mask"].tolist() == [0, 1, 1, 1]
    _, reward, _, _, info = env.step(1)
    assert (reward, info["label"], info["overruled"]) == (0, 0, True)
    assert env.step(3)[4]["action_mask"].tolist() == [0, 1, 0, 1]


@every_id
def test_stepping_outside_a_game_raises(name):
    env = gymnasium.make(name, **lasting(name, 2)).unwrapped
    with pytest.raises(ResetNeeded):
        env.step(env.action_space.sample())
    env.reset()
    assert [env.step(env.action_space.sample())[2] for _ in range(2)] == [False, True]
    with pytest.raises(ResetNeeded):
        env.step(env.action_space.sample())


@every_role
@pytest.mark.parametrize(
    ("settings", "opponents", "scores"),
    [
        # One hypothesis: only a wrong guess costs. Two: the one point can be labelled against any guess.
        ({"hypotheses": [[1]]}, ("contrarian", "soa"), ([1, 0], [0, 0])),
        ({"hypotheses": "thresholds:1"}, ("contrarian", "soa"), ([1, 1], [0, 1])),
        # The only expert is also the best one, so there is no regret.
        ({"n_experts": 1, "mode": "pure", "losses": "binary"}, ("cover", "ftl"), ([0], [0, 0])),
    ],
)
def test_the_smallest_games_work(settings, opponents, scores, role):
    check_env(gymnasium.make(id_of(settings, role), horizon=1, **settings).unwrapped, skip_render_check=True)
    seat, played = ["learner", "adversary"].index(role), []
    for action in range(len(scores[seat])):
        env = started(id_of(settings, role), horizon=1, opponent=opponents[seat], **settings)
        _, reward, terminated, _, info = env.step(np.full(env.action_space.shape, action))
        assert terminated and reward == (info["score"] if seat else -info["score"])
        played.append(info["score"])
    assert played == scores[seat]


def test_set_opponent_takes_effect_at_the_next_reset():
    env = started(LOSS_MAKER).unwrapped
    env.set_opponent("ftl")
    assert [env.step(np.zeros(4))[4]["weights"][0] for _ in range(2)] == [0.25, 0.25]
    env.reset()
    assert env.step(np.zeros(4))[4]["weights"][0] == 1


def test_a_misfit_opponent_is_refused_when_the_env_is_built():
    with pytest.raises(og.InputError, match="These can: mwu"):
        gymnasium.make(LABELLER, noise="any", opponent="soa")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        (CLASSIFIER, {}),
        (LABELLER, {"hypotheses": np.eye(5), "horizon": np.int64(3), "opponent": "halving:tie=1"}),
        (LABELLER, {"hypotheses": og.hypothesis_class("parities:3")}),
        (WEIGHER, {"n_experts": np.int32(3)}),
    ],
)
def test_the_spec_round_trips_through_json(name, arguments):
    env = started(name, **arguments)
    twin = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    assert twin.unwrapped.game == env.unwrapped.game
    assert data_equivalence(env.reset(seed=1), twin.reset(seed=1))


def test_wrapping_and_copying_share_the_table_and_the_solvers_cache():
    env = started(LABELLER, hypotheses=np.random.default_rng(0).random((2000, 30)) < 0.5)
    wrapped = gymnasium.wrappers.RecordEpisodeStatistics(env)
    assert wrapped.spec.kwargs["hypotheses"] is env.unwrapped.spec.kwargs["hypotheses"]
    assert copy.deepcopy(wrapped).unwrapped.game.hypotheses is env.unwrapped.game.hypotheses


def test_the_mask_can_go_in_the_observation():
    env = og.envs.MaskInObservation(gymnasium.make(LABELLER), "obs", "mask")
    env.reset(seed=0)
    for action in (11, 11, 3):
        observation, *_, info = env.step(action)
        assert observation in env.observation_space and (observation["mask"] == info["action_mask"]).all()
    assert not observation["mask"].all()


def test_pair_statistics_follow_their_definition():
    table = og.hypothesis_class("random:30,6,0.3").table
    blocks = gymnasium.make(LABELLER, hypotheses=table, observation="pairs").reset()[0][6:-3].reshape(2, 4, 6)
    for point in range(6):
        for label in (0, 1):
            shares = table[table[:, point] == label].mean(axis=0)
            balance = [2 * min(share, 1 - share) for share in shares if 0 < share < 1]
            means = np.mean(balance), np.average(balance, weights=balance)
            assert blocks[label, :, point] == approx(
                [max(balance), means[0], 1 / (1 + np.log2(1 + len(balance))), means[1]]
            )
