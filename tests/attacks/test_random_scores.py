"""A score that depends on a draw is never reported as exact."""

import random

import numpy as np
import pytest
import torch
from pytest import approx
from stable_baselines3 import PPO

import online_games as og
from online_agents import GradeCallback, compare, make_vec_env, run_benchmark, train
from online_agents.grading import reports
from online_agents.grading.episodes import ESTIMATE

GAME = og.ClassificationGame("thresholds:3", 4)
DRAWS = {"random": random.random, "numpy": np.random.random, "torch": lambda: torch.rand(1).item()}
every_generator = pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)


def seldom_random(draw):
    """It nearly always says 0, so asking twice shows nothing."""
    return lambda seen: np.full(len(seen), int(draw() < 1e-9))


def test_a_trained_adversary_of_mwus_draws_gets_an_estimate(tmp_path):
    game = og.ExpertsGame(2, 6, "pure")
    run = train(game, "adversary", "mwu", steps=1, out=tmp_path)
    fields, scores = run.to_dict(), [og.play(game, "mwu", run.agent, seed).score for seed in range(1, 200)]
    assert run.score is None and not fields["score_exact"] and not fields["optimum_exact"]
    assert fields["score_bounds"][0] <= min(scores) <= max(scores) <= fields["score_bounds"][1]
    assert fields["beside"][ESTIMATE] == approx(np.mean(scores), abs=0.5 * np.std(scores) + 1e-6)
    assert fields["beside"][ESTIMATE] == max(score for _, score in run.curve)
    kept = og.Transcript.load(tmp_path / "hardest.json").score
    assert train(game, "adversary", "mwu", steps=1000, out=tmp_path, resume=True).hardest.score >= kept


@pytest.mark.parametrize(("draw", "network"), list(zip(DRAWS.values(), [None, "opponent", "mlp"], strict=True)))
def test_training_notices_a_global_generator(draw, network):
    fields = train(GAME, "adversary", seldom_random(draw), steps=1, network=network, search=False).to_dict()
    assert not fields["score_exact"] and not fields["optimum_exact"] and ESTIMATE in fields["beside"]


def test_in_sampled_mode_the_score_is_the_expectation():
    game = og.ExpertsGame(2, 4, "sampled")
    run = train(game, "adversary", "mwu", steps=1, search=False)
    assert run.score == approx(og.play(game.replace(mode="mixed"), "mwu", run.agent).score)


@every_generator
def test_the_callback_notices_a_global_generator(draw):
    env = make_vec_env("OnlineGames/ClassificationAdversary-v0", **GAME.settings(), opponent=seldom_random(draw))
    callback = GradeCallback(GAME)
    PPO("MlpPolicy", env).learn(0, callback)
    assert (callback.best.exact, callback.best.method) == (False, ESTIMATE)


@every_generator
def test_equal_scores_give_an_interval_of_no_width_only_if_nothing_was_drawn(draw):
    learners = {"fixed": lambda seen: np.zeros(len(seen), int), "seldom": seldom_random(draw)}
    ones = og.replay([[0, 1], [0, 1], [2, 0], [2, 0]], GAME.hypotheses)
    players = compare(GAME, learners, {"ones": ones}, episodes=10, search=False).to_dict()["players"]
    fixed, seldom = (tuple(player["means"]["ones"].values()) for player in players)
    chance = 0.3085  # where the two-sided 95% interval ends for an event that 10 trials did not show
    assert fixed == (2, 2, 2) and seldom == approx((2, 2 - 2 * chance, 2 + 2 * chance), abs=1e-3)


@pytest.mark.parametrize(("adversary", "is_random"), [("random", True), ("mixture", True), ("tree", False)])
def test_the_benchmark_marks_a_random_adversary(adversary, is_random, tmp_path):
    def method(task, seed):
        return adversary

    for _ in ("new", "stored"):
        results = run_benchmark(method, out=tmp_path, tasks=["attack-soa-intervals"], seeds=1, jobs=1)
        assert ("one draw" in reports.benchmark_text(results)) == is_random


def test_the_judge_refuses_a_learner_that_seldom_draws(tmp_path):
    def method(task, seed):
        return seldom_random(random.random)

    with pytest.raises(og.InputError, match=r"different answers|draws|random"):
        run_benchmark(method, out=tmp_path, tasks=["learn-history"], seeds=1, jobs=1)
