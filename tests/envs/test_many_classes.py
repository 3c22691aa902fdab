import copy
import functools
import pickle

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pytest import approx
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3

import naive
import online_games as og
from catalogue import every_role, id_of, random_table
from online_agents import PointPolicy, baseline_policy, make_vec_env

CLASSIFIER, LABELLER = (id_of({}, role) for role in ("learner", "adversary"))
LISTED = {"classes": ["thresholds:2", "intervals:4", [[1]], "random:90,8,0.4", np.eye(5)]}
POINTS = 8


def small_table(rng):
    return random_table(rng.integers(1000), rows=14, points=POINTS)


DRAWN = {"classes": small_table, "max_points": POINTS, "max_hypotheses": 14}
both_sources = pytest.mark.parametrize("source", [LISTED, DRAWN], ids=["list", "function"])


def plain_twins(name, games, **arguments):
    twins = [gymnasium.make(name, **game.settings(), **arguments).unwrapped for game in games]
    return twins, [twin.reset() for twin in twins]


def assert_plays_as_plain_envs(name, source, settings=(), size=7, **arguments):
    """Two episodes, in which each sub-env must be its class's own env, with -1 between the entries."""
    env = gymnasium.make_vec(name, size, horizon=5, **source, **dict(settings), **arguments)
    env.action_space.seed(0)
    seen, info = env.reset(seed=0)
    for _ in range(2):
        twins, expected = plain_twins(name, env.games, **arguments)
        for step in range(6):
            assert seen in env.observation_space
            for row, (own, *_, own_info) in enumerate(expected):
                assert seen[row][seen[row] != -1] == approx(own, abs=1e-6)
                assert (env.seat.states()[row].position == twins[row].seat.state.position).all()
                for key, value in own_info.items():
                    padded = np.pad(value, (0, 2 * POINTS - len(value))) if key == "action_mask" else value
                    assert info[key][row] == approx(padded)
            actions = env.action_space.sample()
            seen, rewards, ended, _, info = env.step(actions)
            if step < 5:
                own_actions = actions % [twin.action_space.n for twin in twins] if name == LABELLER else actions
                expected = [twin.step(action) for twin, action in zip(twins, own_actions, strict=True)]
                assert [*rewards, *ended] == approx([each[place] for place in (1, 2) for each in expected])


@both_sources
@pytest.mark.parametrize(
    ("name", "settings", "arguments"),
    [
        (CLASSIFIER, {}, {"opponent": "greedy"}),
        (CLASSIFIER, {"mode": "mixed"}, {"opponent": "greedy"}),
        (CLASSIFIER, {}, {"opponent": "tree"}),
        (CLASSIFIER, {"noise": 1}, {"opponent": "greedy"}),
        (CLASSIFIER, {}, {"opponent": "greedy", "observation": "sides"}),
        (LABELLER, {}, {}),
        (LABELLER, {}, {"opponent": "halving", "observation": "opponent"}),
        (LABELLER, {"noise": 1}, {"observation": "opponent"}),
        (LABELLER, {"mode": "mixed"}, {"opponent": "soa:tie=1"}),
        (LABELLER, {}, {"opponent": "halving"}),
        (LABELLER, {}, {"opponent": "consistent", "observation": "pairs"}),
        (LABELLER, {"noise": 2}, {}),
        (LABELLER, {"noise": "any", "mode": "mixed"}, {}),
        (LABELLER, {}, {"opponent": og.simple_learner(lambda at: at.version_space[-1, at.instance])}),
    ],
)
def test_each_sub_env_equals_a_plain_env_on_its_class(source, name, settings, arguments):
    assert_plays_as_plain_envs(name, source, settings, **arguments)


@pytest.mark.parametrize("opponent", ["random", "contrarian", "mixture"])
def test_a_random_opponent_uses_the_whole_of_each_class_and_no_more(opponent):
    classes = [np.eye(2), "thresholds:3", np.eye(70)]
    env = gymnasium.make_vec(CLASSIFIER, 2400, classes=classes, horizon=8, opponent=opponent)
    numbers = env.reset(seed=0)[1]["class_index"]
    infos = [env.step(np.zeros(2400, int))[4] for _ in range(8)]
    points, labels, overruled = (
        np.array([info[key] for info in infos]).T for key in ("instance", "label", "overruled")
    )
    for number, table in enumerate(og.hypothesis_class(source).table for source in classes):
        rows = numbers == number
        assert set(points[rows].flat) == set(range(table.shape[1]))
        agrees = (table[:, points[rows]] == labels[rows]).all(axis=2)
        assert agrees.any(axis=0).all()
        if opponent == "random" and number < 2:
            assert agrees[:, agrees.sum(axis=0) == 1].mean(axis=1) == approx([1 / len(table)] * len(table), abs=0.06)
    assert overruled.any() == (opponent != "random")


def test_each_block_is_padded_at_its_end():
    env = gymnasium.make(CLASSIFIER, classes=[[[0, 0], [0, 1]]], max_points=3, horizon=2, opponent="greedy")
    assert env.reset()[0].tolist() == [0, 0.5, -1, 0, 1, -1, 0.5, 0.5, 1, 0.5]
    env = gymnasium.make(LABELLER, classes=[[[0, 0], [0, 1]]], max_points=3, max_hypotheses=3, horizon=2, noise=1)
    assert env.reset()[0].tolist() == [0, 0.5, -1, 0, 0, -1, 1, 0.5]


@pytest.mark.parametrize("noise", [0, 1])
def test_a_history_is_padded_with_empty_slots_and_features_of_zero(noise):
    arguments = {"observation": "history", "opponent": "greedy"}
    classes = ["thresholds:2", "conjunctions:3", "rectangles:2"]
    env = gymnasium.make_vec(CLASSIFIER, 9, classes=classes, horizon=4, noise=noise, **arguments)
    env.reset(seed=0)
    twins, _ = plain_twins(CLASSIFIER, env.games, **arguments)
    for label in (0, 1, 1, 0):
        for seen, twin in zip(env.step(np.full(9, label))[0], twins, strict=True):
            own, p = twin.step(label)[0], twin.game.hypotheses.features.shape[1]
            slots, expected = own[: -p - 2].reshape(-1, p + 3), np.zeros((4, 6))
            expected[: len(slots), :p], expected[: len(slots), 3:] = slots[:, :p], slots[:, p:]
            assert seen.tolist() == [*expected.flat, *own[-p - 2 : -2], *[0] * (3 - p), *own[-2:]]
    with pytest.raises(og.InputError, match="3 features, past max_features=2"):
        gymnasium.make(CLASSIFIER, classes=classes, max_features=2, **arguments)


@every_role
@both_sources
@pytest.mark.parametrize("settings", [{}, {"mode": "sampled", "noise": 1}], ids=str)
def test_both_checkers_pass(role, source, settings):
    check_env(gymnasium.make(id_of({}, role), **source, **settings).unwrapped, skip_render_check=True)
    check_env_for_sb3(gymnasium.make(id_of({}, role), **source, **settings))


def test_classes_are_drawn_evenly_by_the_seed_and_anew_each_episode():
    env = gymnasium.make_vec(LABELLER, 2000, **LISTED)
    first, second, again = (env.reset(seed=seed)[1]["class_index"] for seed in (1, None, 1))
    assert np.bincount(first) == approx([400] * 5, abs=60) and (first == second).mean() == approx(0.2, abs=0.04)
    assert (first == again).all()
    tables = [og.hypothesis_class(source).table for source in LISTED["classes"]]
    assert all(np.array_equal(game.hypotheses.table, tables[at]) for game, at in zip(env.games, again, strict=True))
    assert env.games[0].horizon == og.ClassificationGame("random:90,8,0.4").horizon
    with pytest.raises(AttributeError, match="games"):
        env.game  # noqa: B018


@every_role
@both_sources
@pytest.mark.parametrize("mode", AutoresetMode)
def test_one_native_env_equals_the_single_env_in_each_autoreset_mode(role, source, mode):
    make = functools.partial(gymnasium.make_vec, id_of({}, role), 1, horizon=2, **source)
    native, sync = make(autoreset_mode=mode), make("sync", {"autoreset_mode": mode})
    assert data_equivalence(native.reset(seed=3), sync.reset(seed=3))
    for _ in range(12):
        actions = native.action_space.sample()
        ours, theirs = native.step(actions), sync.step(actions)
        assert data_equivalence(ours, theirs) and native.game == sync.envs[0].unwrapped.game
        if ours[2].all() and mode is AutoresetMode.DISABLED:
            assert data_equivalence(native.reset(), sync.reset())


@every_role
@both_sources
def test_the_vec_env_equals_the_vector_env(role, source):
    ours = make_vec_env(id_of({}, role), 5, seed=2, horizon=3, **source)
    theirs = gymnasium.make_vec(id_of({}, role), 5, horizon=3, autoreset_mode="SameStep", **source)
    assert (ours.reset() == theirs.reset(seed=2)[0]).all()
    for _ in range(7):
        actions = theirs.action_space.sample()
        assert all(map(np.array_equal, ours.step(actions)[:3], theirs.step(actions)[:3]))
        assert ours.get_attr("game") == ours.env_method("get_wrapper_attr", "game") == list(theirs.games)
        assert (np.array(ours.env_method("action_masks")) == theirs.action_masks()).all()


@every_role
@both_sources
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_copy_continues_identically_and_a_bad_action_changes_nothing(role, source, clone):
    env = gymnasium.make_vec(id_of({}, role), 6, horizon=4, **source)
    env.reset(seed=0)
    actions = [env.action_space.sample() for _ in range(9)]
    env.step(actions[0])
    twin = clone(env)
    for row in range(6):
        with pytest.raises(og.InputError, match="action"):
            env.step(np.where(np.arange(6) == row, 2 * POINTS, 0))
    assert data_equivalence([env.step(a) for a in actions], [twin.step(a) for a in actions], exact=True)


@both_sources
def test_each_game_is_rendered_with_its_own_class(source):
    env = gymnasium.make_vec(LABELLER, 4, render_mode="ansi", **source)
    env.reset(seed=0)
    twins, _ = plain_twins(LABELLER, env.games, render_mode="ansi")
    for stepped in (env, *twins):
        stepped.step(np.ones(4, int) if stepped is env else 1)
    assert env.render() == tuple(twin.render() for twin in twins)


@both_sources
def test_set_opponent_takes_effect_at_the_next_reset_on_every_class(source):
    env = gymnasium.make_vec(LABELLER, 30, opponent="halving", **source)
    env.reset(seed=0)
    env.set_opponent(lambda seen: np.ones(len(seen), int))
    assert not env.step(np.ones(30, int))[4]["prediction"].all()
    with pytest.raises(og.InputError, match="plays as the adversary"):
        env.set_opponent("greedy")
    env.reset()
    assert env.step(np.ones(30, int))[4]["prediction"].all()


@both_sources
@pytest.mark.parametrize(("role", "player", "opponent"), [("learner", "soa", "tree"), ("adversary", "tree", "soa")])
def test_a_baseline_policy_plays_each_sub_envs_own_class(source, role, player, opponent):
    env = make_vec_env(id_of({}, role), 4, seed=0, horizon=6, opponent=opponent, **source)
    policy, seen = baseline_policy(player, env), env.reset()
    for _ in range(3):
        dimensions = [naive.littlestone(naive.rows_of(game.hypotheses.table)) for game in env.games]
        for _ in range(6):
            seen, _, _, infos = env.step(policy.predict(seen)[0])
        assert [info["score"] for info in infos] == dimensions


def test_a_shipped_agent_is_the_opponent_on_every_class():
    assert_plays_as_plain_envs(CLASSIFIER, LISTED, size=3, opponent="trained:generalist")


def test_the_spec_round_trips_through_json():
    env = gymnasium.make(LABELLER, **LISTED, max_points=np.int64(9), horizon=np.int32(3), opponent="halving")
    twin = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    for seed in range(8):
        assert data_equivalence(env.reset(seed=seed), twin.reset(seed=seed))
        assert env.unwrapped.game == twin.unwrapped.game


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"classes": []}, "empty"),
        ({"classes": "intervals:4"}, "use `hypotheses`"),
        ({"classes": np.eye(3)}, "use `hypotheses`"),
        ({"classes": iter(["intervals:4"])}, "iterator"),
        ({"classes": ["intervals:4", "intervalz:4"]}, r"classes\[1\].*intervals"),
        ({"classes": ["real-thresholds"]}, "finite"),
        ({"classes": ["intervals:4"], "hypotheses": "intervals:4"}, "either"),
        ({"classes": ["intervals:4"], "max_points": 3}, "4 points, past max_points=3"),
        ({"classes": ["intervals:4"], "max_hypotheses": 10}, "11 hypotheses, past max_hypotheses=10"),
        ({"classes": ["intervals:4"], "max_points": 0}, "whole number"),
        ({"classes": ["intervals:4"], "max_points": 10**9}, "limit"),
        ({"classes": ["intervals:4"], "noise": 1, "observation": "pairs"}, "observation"),
        ({"classes": small_table, "max_points": 8}, "max_hypotheses"),
        ({"max_points": 20}, "goes with `classes`"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(og.InputError, match=message):
        gymnasium.make(LABELLER, **arguments)


def test_a_drawn_class_past_the_stated_size_is_refused():
    specs = iter(["thresholds:2", "thresholds:3", "thresholds:4", "thresholds:3"])
    env = gymnasium.make(LABELLER, classes=lambda rng: next(specs), max_points=3, max_hypotheses=9)
    env.reset()
    with pytest.raises(og.InputError, match="thresholds:4 has 4 points, past max_points=3"):
        env.reset()
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset()
    assert env.step(3)[1] == 1


@every_role
@pytest.mark.parametrize("policy", ["MlpPolicy", PointPolicy])
def test_a_model_plays_one_class_as_it_does_in_the_padded_env(role, policy, tmp_path):
    name, game = id_of({}, role), og.ClassificationGame("intervals:5", 6)
    PPO(policy, make_vec_env(name, 4, **LISTED), n_steps=8, batch_size=32, n_epochs=1, seed=0).learn(32).save(
        tmp_path / "m"
    )
    model, opponent = PPO.load(tmp_path / "m"), "greedy" if role == "learner" else "halving"
    env = gymnasium.make(name, classes=[game.hypotheses], max_points=POINTS, horizon=6, opponent=opponent)
    seen, infos = env.reset()[0], []
    for _ in range(6):
        seen, *_, info = env.step(model.predict(seen, deterministic=True)[0])
        infos.append([info["instance"], info["prediction"], info["label"]])
    played = og.play(game, *((model, opponent) if role == "learner" else (opponent, model)))
    assert np.column_stack([played.instances, played.predictions, played.labels]).tolist() == infos
    if role == "learner":
        assert og.worst_case(game, model).score >= played.score
    assert_plays_as_plain_envs(LABELLER if role == "learner" else CLASSIFIER, DRAWN, size=2, opponent=model)
    with pytest.raises(og.InputError, match=r"max_points=8.*thresholds:9.* not fit"):
        og.make_player(model, og.ClassificationGame("thresholds:9"), role)


@pytest.mark.parametrize(("name", "observation"), [(CLASSIFIER, "basic"), (LABELLER, "basic"), (LABELLER, "pairs")])
def test_padding_changes_nothing_for_the_point_policy(name, observation):
    sources = {"hypotheses": "intervals:4"}, {"classes": ["intervals:4"], "max_points": 7}
    opponent = "greedy" if name == CLASSIFIER else "soa"
    envs = [gymnasium.make(name, observation=observation, opponent=opponent, **source) for source in sources]
    policies, outputs = [PPO(PointPolicy, env, seed=0).policy for env in envs], []
    policies[1].load_state_dict(policies[0].state_dict())
    for env, policy in zip(envs, policies, strict=True):
        seen = torch.tensor(np.array([env.reset()[0], env.step(1)[0]]))
        chances = policy.get_distribution(seen).distribution.probs
        outputs.append(torch.cat([policy.predict_values(seen), chances], dim=1).detach().numpy())
    plain, padded = outputs
    assert padded == approx(np.pad(plain, ((0, 0), (0, padded.shape[1] - plain.shape[1]))), abs=1e-6)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec, lambda _: og.envs.aec_env(og.ExpertsGame())])
def test_unknown_reset_options_get_a_warning(make):
    env = make(LABELLER)
    env.reset(options={})
    with pytest.warns(UserWarning, match="ignores the options .'hypotheses'."):
        env.reset(options={"hypotheses": "intervals:3"})


def test_unknown_reset_options_get_a_warning_in_the_vec_env():
    env = make_vec_env(LABELLER, 2)
    env.set_options([{}, {"horizon": 3}])
    with pytest.warns(UserWarning, match="ignores the options .'horizon'."):
        env.reset()
    with pytest.warns(UserWarning, match="ignores the options .'mode'."):
        env.env_method("reset", options={"mode": "mixed"})
