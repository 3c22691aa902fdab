"""Baselines as policies, and other libraries' policies as players."""

import itertools
import random

import gymnasium
import numpy as np
import pytest
import torch
from pytest import approx
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecMonitor

import online_agents
import online_games as og
from catalogue import deterministic_opponent, every_game, every_role, game_of, id_of
from multiclass import Staircase
from online_agents import baseline_policy, make_vec_env
from online_games.core.baselines.catalogue import baselines_of

SMALL = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "seed": 0, "device": "cpu"}
DRAWING = {"mixture", "random", "contrarian", "bernoulli", "comb"}


@every_game
@every_role
def test_every_baseline_runs_in_evaluate_policy_and_scores_as_in_play(settings, role):
    game = game_of(settings)
    opponent = deterministic_opponent(settings, role) or baselines_of(game, "learner").default
    players = {"learner": lambda name: (name, opponent), "adversary": lambda name: (opponent, name)}[role]
    for name in baselines_of(game, role).fitting():
        draws = name in DRAWING or game.mode == "sampled" or (name, game.mode) == ("mwu", "pure")
        games = 40 if draws else 3
        env = VecMonitor(make_vec_env(id_of(settings, role), games, seed=0, opponent=opponent, **settings))
        returns, _ = evaluate_policy(baseline_policy(name, env), env, 2 * games, return_episode_rewards=True)
        scores = np.array(returns) * (-1 if role == "learner" else 1)
        played = [og.play(game, *players(name), seed=seed).score for seed in range(games if draws else 1)]
        error = np.sqrt(np.var(scores) / len(scores) + np.var(played) / len(played)) if draws else 0
        if draws and role == "adversary" and settings.get("hypotheses") in ("real-thresholds", "real-intervals"):
            # An action can name only a point in dispute, so the policy wastes fewer rounds than the player.
            assert scores.mean() >= np.mean(played) - 4 * error - 1e-4, name
        else:
            assert scores.mean() == approx(np.mean(played), abs=4 * error + 1e-4), name


def test_a_baseline_policy_on_a_single_env():
    env = Monitor(gymnasium.make(id_of({}, "adversary"), opponent="halving"))
    assert evaluate_policy(baseline_policy("greedy", env), env, n_eval_episodes=3) == (6, 0)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_baseline_policy_with_memory_follows_each_sub_env(mode):
    settings = {"hypotheses": "conjunctions:3", "horizon": 9}
    env = gymnasium.make_vec(id_of({}, "learner"), 2, mode, opponent="greedy", **settings)
    policy, seen, total = baseline_policy("perceptron", env), env.reset(seed=0)[0], 0
    for _ in range(19):  # two episodes, and the step that resets
        seen, rewards, *_ = env.step(policy.predict(seen)[0])
        total -= rewards
    env.close()
    assert total.tolist() == [2 * og.play(og.ClassificationGame(**settings), "perceptron", "greedy").score] * 2


@every_role
def test_a_baseline_policy_plays_a_game_of_the_users(role):
    game, players = Staircase(), {"learner": "plurality", "adversary": og.simple_adversary(lambda at: at.round % 5)}
    player = players.pop(role)
    env = Monitor(gymnasium.make(f"OnlineGames/{role.title()}-v0", game=game, opponent=next(iter(players.values()))))
    mean, _ = evaluate_policy(baseline_policy(player, env), env, 2)
    assert abs(mean) == og.play(game, **players, **{role: player}).score > 0


class ZeroAtSeven(og.Adversary):
    def ask(self, game, state, memory, rng):
        return [7], memory

    def answer(self, game, state, instances, predictions, memory, rng):
        return [0]


def test_a_baseline_policy_joins_a_game_midway_only_if_it_has_no_memory():
    game = og.ClassificationGame("conjunctions:3", 9)
    env = gymnasium.make("OnlineGames/Adversary-v0", game=game, opponent="perceptron")
    first = env.reset(seed=0)[0]
    seen = env.step(1)[0]  # label 1 for point 0, after which Perceptron predicts 1 everywhere
    assert env.step(baseline_policy(ZeroAtSeven(), env).predict(seen)[0])[4]["label"] == 0
    with pytest.raises(og.InputError, match="every round"):
        baseline_policy("tree", env).predict(env.step(0)[0])
    with pytest.raises(og.InputError, match="not the latest"):
        baseline_policy("greedy", env).predict(first)


def brute_force_worst_case(game, model):
    """Plays every realizable sequence through a real env, as a user's evaluation loop would."""
    moves, worst = list(itertools.product(range(game.hypotheses.n_points), (0, 1))), 0
    for sequence in map(np.array, itertools.product(moves, repeat=game.horizon)):
        if (game.hypotheses.table[:, sequence[:, 0]] == sequence[:, 1]).all(axis=1).any():
            env = gymnasium.make(id_of({}, "learner"), opponent=og.replay(sequence, game.hypotheses), **game.settings())
            (seen, info), state = env.reset(), None
            while info["round"] < game.horizon:
                action, state = model.predict(seen, state, np.array([info["round"] == 0]), deterministic=True)
                seen, *_, info = env.step(action)
            worst = max(worst, info["score"])
    return worst


@pytest.mark.parametrize(("algorithm", "policy"), [(PPO, "MlpPolicy"), (RecurrentPPO, "MlpLstmPolicy")])
def test_a_networks_worst_case_equals_brute_force(algorithm, policy):
    game = og.ClassificationGame("thresholds:2", 3, "mixed")
    model = algorithm(policy, gymnasium.make(id_of({}, "learner"), **game.settings()), **SMALL)
    torch.nn.init.normal_(model.policy.action_net.weight, std=0.1)
    torch.nn.init.constant_(model.policy.action_net.bias, 0.5)
    worst = og.worst_case(game, model).score
    assert worst == approx(brute_force_worst_case(game, model), abs=1e-5)
    assert worst % 0.5 > 1e-3  # so the network's output mattered


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: make_vec_env(name, 2)])
def test_maskable_ppo_needs_no_wrapper_and_is_given_its_masks(make):
    model = MaskablePPO("MlpPolicy", make(id_of({}, "adversary")), **SMALL).learn(32)
    with torch.no_grad():  # it wants only to confirm at point 0, which is masked once that is settled
        model.policy.action_net.bias[0] = 100
    transcript = og.play(og.ClassificationGame(), "soa", model)
    assert transcript.instances[0] == 0 and transcript.instances[1:].any()


def test_a_frozen_opponent_does_not_follow_its_source():
    model = PPO("MlpPolicy", gymnasium.make("OnlineGames/ExpertsLearner-v0"), learning_rate=0.1, **SMALL).learn(16)
    env = gymnasium.make("OnlineGames/ExpertsAdversary-v0", opponent=model)
    before = env.reset()[0]
    model.learn(64)
    assert (env.reset()[0] == before).all()
    assert (gymnasium.make("OnlineGames/ExpertsAdversary-v0", opponent=model).reset()[0] != before).any()


def test_loading_a_trained_opponent_leaves_the_global_generators_alone(trained_learner):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    before = states()
    env = gymnasium.make(id_of({}, "adversary"), hypotheses="intervals:5", opponent=f"trained:{trained_learner}")
    env.reset(seed=0)
    env.step(1)
    assert states() == before


def test_a_model_from_another_game_is_refused():
    model = PPO("MlpPolicy", gymnasium.make(id_of({}, "learner")), **SMALL)
    with pytest.raises(og.InputError, match="observation_space"):
        og.worst_case(og.ClassificationGame("intervals:5"), model)


@every_role
@pytest.mark.parametrize(
    ("policy", "small", "large"),
    [
        ("PointPolicy", {"hypotheses": "thresholds:3"}, {"hypotheses": "intervals:9"}),
        ("ExpertPolicy", {"n_experts": 2, "horizon": 4}, {"n_experts": 7, "horizon": 9}),
    ],
)
def test_shared_weight_policies_work_in_plain_ppo_at_any_size(role, policy, small, large):
    first, second = (
        PPO(getattr(online_agents, policy), gymnasium.make(id_of(game, role), **game), **SMALL).learn(32).policy
        for game in (small, large)
    )
    shapes = [{key: value.shape for key, value in p.state_dict().items() if key != "log_std"} for p in (first, second)]
    assert shapes[0] == shapes[1]
