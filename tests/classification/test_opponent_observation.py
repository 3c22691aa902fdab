"""observation="opponent": what it shows, that asking changes nothing, and where its players can sit."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from river import linear_model
from stable_baselines3 import PPO

import online_agents
import online_games as og
from learner_rules import LastLabel, LastLabelInDict

ADVERSARY, LEARNER = "OnlineGames/ClassificationAdversary-v0", "OnlineGames/ClassificationLearner-v0"
SETTINGS = {"hypotheses": "intervals:4", "horizon": 9}


class CoinInMemory(og.Learner):
    def start(self, game, size, rng):
        return {"coin": rng}

    def act(self, game, state, instances, memory, rng):
        return memory["coin"].integers(2, size=len(instances)), memory


def coin():
    return og.simple_learner(lambda position: int(position.rng.integers(2)))


def episode(env, seed=0):
    """The observation before each round, the point asked, and the info after it."""
    seen, _ = env.reset(seed=seed)
    env.action_space.seed(seed)
    for _ in range(env.unwrapped.game.horizon):
        action = env.action_space.sample()
        after, _, _, _, info = env.step(action)
        yield seen, action // 2, info
        seen = after


@pytest.mark.parametrize(
    ("opponent", "rules"),
    [
        (LastLabel(), {}),
        (LastLabelInDict(), {}),
        (LastLabel(), {"noise": 1}),
        ("halving", {}),
        ("perceptron", {}),
        (og.conservative("halving"), {}),
        (linear_model.Perceptron(), {}),
        ("mwu", {"mode": "mixed", "noise": "any"}),
        ("mwu", {"mode": "sampled"}),
    ],
)
def test_the_blocks_match_the_history(opponent, rules):
    settings = SETTINGS | rules | {"opponent": opponent}
    env, basic = (gymnasium.make(ADVERSARY, **settings, observation=name) for name in ("opponent", "basic"))
    table, noise = env.unwrapped.game.hypotheses.table, rules.get("noise", 0)
    for seed in range(6):
        counts, errors = np.zeros(4), np.zeros(len(table))
        for (seen, point, info), (plain, _, same) in zip(episode(env, seed), episode(basic, seed), strict=True):
            predictions, possible, mistakes = seen[:12].reshape(3, 4)
            errors_if_against = errors[:, None] + (table == (predictions > 0.5))
            assert predictions[point] == pytest.approx(info["prediction"])
            assert possible.tolist() == [noise == "any" or least <= noise for least in errors_if_against.min(axis=0)]
            assert mistakes == pytest.approx(counts / (abs(counts) + 4), abs=1e-6)
            np.testing.assert_equal((seen[12:], info), (plain, same))
            counts[point] += info["label"] - info["prediction"]
            errors += table[:, point] != info["label"]


class MemoryWithoutRows(og.Learner):
    def start(self, game, size, rng):
        return {"last": np.zeros(size)}

    def act(self, game, state, instances, memory, rng):
        return memory["last"], memory

    def remember(self, game, state, played, memory):
        return {"last": played.outcomes}


@pytest.mark.parametrize(("opponent", "is_random"), [(coin, True), (CoinInMemory, True), (MemoryWithoutRows, False)])
def test_asking_leaves_the_draws_alone_and_gives_none_away(opponent, is_random):
    env, basic = (
        gymnasium.make_vec(ADVERSARY, 64, **SETTINGS, opponent=opponent(), observation=name)
        for name in ("opponent", "basic")
    )
    foreseen = []
    for (seen, points, info), (_, _, same) in zip(episode(env), episode(basic), strict=True):
        np.testing.assert_equal(info, same)
        foreseen.append(np.where(points == 0, seen[:, 0] == info["prediction"], np.nan))
    assert np.nanmean(foreseen) == (pytest.approx(0.5, abs=0.15) if is_random else 1)


def test_the_env_passes_the_checker_and_needs_a_list_of_points():
    check_env(gymnasium.make(ADVERSARY, **SETTINGS, observation="opponent").unwrapped, skip_render_check=True)
    with pytest.raises(og.InputError, match="unknown observation 'opponent'"):
        gymnasium.make(ADVERSARY, hypotheses="real-thresholds", horizon=5, observation="opponent")


def test_a_model_plays_as_it_does_in_its_env_and_is_refused_without_a_learner():
    env = online_agents.make_vec_env(ADVERSARY, 2, **SETTINGS, opponent=LastLabel(), observation="opponent")
    model = PPO("MlpPolicy", env, n_steps=32, policy_kwargs={"net_arch": []}, seed=0)
    model.policy.action_net.weight.data[1::2, 4:8].fill_diagonal_(1)  # it contradicts wherever that is possible
    seen, points = env.reset(), []
    for _ in range(9):
        seen, _, _, infos = env.step(model.predict(seen, deterministic=True)[0])
        points.append(infos[0]["instance"])
    transcript = og.play(env.game, LastLabel(), model)
    assert (transcript.instances.tolist(), transcript.score) == (points, infos[0]["score"])
    assert len(set(points)) > 1
    compared = online_agents.compare(env.game, [LastLabel()], {"model": model}, episodes=2).to_dict()
    assert compared["players"][0]["means"]["model"]["mean"] == transcript.score
    with pytest.raises(og.InputError, match="no learner that it can ask"):
        gymnasium.make(LEARNER, **SETTINGS, opponent=model)


def test_a_baseline_reads_the_observation():
    env = gymnasium.make(ADVERSARY, **SETTINGS, opponent=LastLabel(), observation="opponent")
    policy, (seen, info) = online_agents.baseline_policy("greedy", env), env.reset(seed=0)
    for _ in range(9):
        seen, _, _, _, info = env.step(policy.predict(seen)[0])
    assert info["score"] == og.play(env.unwrapped.game, LastLabel(), "greedy").score
