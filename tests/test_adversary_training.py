"""`train adversary` against learners with memory, and what it reports against any learner."""

import json
import re

import gymnasium
import numpy as np
import pytest

import online_agents
import online_games as og
from catalogue import ROOT, python
from online_agents.training.adversaries.episodes import play_episodes
from online_games.core.spaces.encoding import Encoding
from test_opponent_observation import LastLabel, LastLabelInDict

GAME = og.ClassificationGame("conjunctions:3", 60)


def test_it_forces_perceptrons_worst_case_and_is_stored(cli, tmp_path):
    run = cli("train adversary --hypotheses conjunctions:3 --horizon 60 --opponent perceptron --out run --json")
    assert (run["score"], run["optimum"], run["observation"]) == (37, 37, "opponent")
    assert run["beside"]["attack"] == 37 and run["beside"]["untrained network"] == run["curve"][0][1] < 30
    assert json.loads((tmp_path / "run" / "agent.json").read_text())["format_version"] == 3
    assert og.play(GAME.replace(horizon=90), "perceptron", "trained:run").score == 37
    with pytest.raises(og.InputError, match="no learner that it can ask"):
        gymnasium.make("OnlineGames/ClassificationLearner-v0", hypotheses="conjunctions:3", opponent="trained:run")


def test_an_idle_horizon_costs_no_steps():
    games = (og.ClassificationGame("conjunctions:4", horizon) for horizon in (100, 500))
    short, long = (online_agents.train(game, "adversary", "perceptron", steps=3000, budget=1) for game in games)
    assert short.curve == long.curve and len(short.curve) > 2
    assert short.score == short.to_dict()["beside"]["best training episode"] > short.curve[0][1]


@pytest.mark.parametrize(("learner", "idle_rounds"), [("perceptron", 0), (LastLabel(), 8), (LastLabelInDict(), 8)])
def test_episodes_end_when_they_gain_no_more(learner, idle_rounds):
    rng = np.random.default_rng(0)

    def any_mistake(seen, games, round):
        return 2 * (seen[:, 8:16] + rng.random((len(seen), 8)) / 2).argmax(axis=1) + 1

    made = og.make_player(learner, GAME, "learner")
    episodes = play_episodes(Encoding(GAME, "adversary", "opponent"), made, any_mistake, 20, rng)
    assert (np.bincount(episodes.games) == episodes.scores + idle_rounds).all() and episodes.scores.min() > 1


@pytest.mark.parametrize("network", [None, "mlp"])
def test_the_hardest_sequence_may_be_a_training_episode_and_outlasts_a_resume(network, tmp_path):
    options = {"budget": 1, "out": tmp_path, "network": network, "observation": "opponent"}
    game = GAME.replace(hypotheses="conjunctions:4", horizon=90 if network is None else 30)
    run = online_agents.train(game, "adversary", "perceptron", steps=6000, **options)
    fields, hardest = run.to_dict(), og.Transcript.load(tmp_path / "hardest.json")
    assert hardest.score == max(run.score, *fields["beside"].values()) == fields["optimum_bounds"][0]
    assert og.play(game, "perceptron", hardest).score == hardest.score
    assert fields["beside"]["best training episode"] > fields["beside"]["untrained network"]
    assert json.loads((tmp_path / "agent.json").read_text())["format_version"] == 3
    resumed = online_agents.train(game, "adversary", "perceptron", steps=fields["steps"] + 1, resume=True, **options)
    assert resumed.hardest.score >= hardest.score and resumed.score >= run.score


@pytest.mark.parametrize("rules", [{"noise": 1}, {"noise": "any"}, {"mode": "sampled"}])
def test_other_rules_reach_the_exact_worst_case(rules):
    game = og.ClassificationGame("conjunctions:2", 6, **rules)
    run = online_agents.train(game, "adversary", LastLabel(), steps=4000)
    assert run.score == og.worst_case(game, LastLabel()).score


def test_a_learner_without_memory_is_trained_against_as_before():
    game = og.ClassificationGame("intervals:6")
    fields = online_agents.train(game, "adversary", "halving", steps=1).to_dict()
    assert (fields["observation"], fields["network"]) == ("basic", "points")
    assert fields["beside"]["attack"] == og.attack(game, "halving").score
    assert fields["beside"]["untrained network"] == fields["curve"][0][1]


@pytest.mark.slow
def test_the_example_against_a_river_model(tmp_path):
    printed = python(ROOT / "examples" / "attack_river_with_rl.py", cwd=tmp_path).stdout
    chance, untrained, trained = map(int, re.findall(r"forces? (\d+)", printed))
    assert trained >= 35 > max(chance, untrained)
