"""The table in docs/results.md: default flags, seeds 0 to 4. Each test prints its row's figures."""

import json
import time

import pytest

import online_games as og
from catalogue import python

pytestmark = pytest.mark.slow


def five_runs(arguments, directory):
    runs, times = [], []
    for seed in range(5):
        began = time.monotonic()
        command = "-m", "online_agents", "train", *arguments.split(), "--seed", seed, "--json"
        runs.append(json.loads(python(*command, cwd=directory).stdout))
        times.append(time.monotonic() - began)
    scores, steps = (" ".join(f"{run[key]:.6g}" for run in runs) for key in ("score", "steps"))
    print(f"{arguments}: scores {scores}; steps {steps}; longest {max(times):.0f} s;", [run["beside"] for run in runs])
    return runs


@pytest.mark.parametrize(
    ("arguments", "optimum"),
    [
        ("--hypotheses intervals:11 --opponent soa", 5),
        ("--hypotheses intervals:11 --opponent halving", 6),
        ("--hypotheses thresholds:255 --opponent soa", 8),
        ("--hypotheses intervals:32 --opponent soa", 8),
        ("--hypotheses conjunctions:5 --opponent soa", 6),
        ("--hypotheses thresholds:31 --horizon 31 --opponent consistent", 31),
        ("--hypotheses real-thresholds --horizon 50", 50),
    ],
)
def test_adversaries_reach_the_optimum(arguments, optimum, tmp_path):
    assert [(run["score"], run["optimum"]) for run in five_runs(f"adversary {arguments}", tmp_path)] == [
        (optimum,) * 2
    ] * 5


def test_the_adversary_of_mwu_reaches_99_percent(tmp_path):
    assert min(run["score"] for run in five_runs("adversary --experts 4 --horizon 20", tmp_path)) >= 0.99 * 4.378317


@pytest.mark.parametrize(
    "spec", ["intervals:11", "intervals:5", "intervals:12", "unions:7", "unions:9", "rectangles:3"]
)
def test_learners_match_soa_where_halving_does_not(spec, tmp_path):
    dimension = og.littlestone_dimension(spec)
    assert og.worst_case(og.ClassificationGame(spec), "halving").score > dimension
    assert [run["score"] for run in five_runs(f"learner --hypotheses {spec}", tmp_path)] == [dimension] * 5


def test_the_experts_learner_beats_tuned_mwu(tmp_path):
    game = og.ExpertsGame(3, 20)
    tuned = og.worst_case(game, "mwu:learning_rate=tuned", loss_levels=3).score
    for run in five_runs("learner --experts 3 --horizon 20", tmp_path):
        agent = f"trained:{tmp_path / run['out']}"
        assert og.worst_case(game, agent).score <= 2.65
        assert og.worst_case(game, agent, loss_levels=3).score < tuned


def test_the_generalist_beats_greedy_on_unseen_classes(tmp_path):
    for run in five_runs("generalist", tmp_path):
        assert run["score"] >= 90 and run["score"] > run["beside"]["greedy"]
