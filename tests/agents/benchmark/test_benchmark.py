import functools
import json
import shutil

import numpy as np
import pytest
from pytest import approx
from sb3_contrib import ARS
from stable_baselines3 import A2C, SAC

import online_games as og
from catalogue import ROOT
from online_agents import run_benchmark
from online_agents.benchmark import suite_1


def optimal(task, seed):
    return "minimax" if task.role == "learner" else og.worst_case(task.game, task.opponent).transcript


def guessing(task, seed):
    return lambda seen: np.full((len(seen), 1 if task.game.kind == "classification" else 3), 0.5)


def scores(algorithm, tasks, out, **options):
    results = run_benchmark(algorithm, out=out, tasks=tasks, **{"seeds": 1, "jobs": 1} | options)
    return [task["mean"] for task in results["tasks"]]


def test_version_1_of_the_suite_is_fixed():
    assert {task.suite for task in suite_1.TASKS} == {1}
    assert [task.steps / 1000 for task in suite_1.TASKS] == [50, 50, 50, 100, 100, 200, 100, 100, 100, 200, 50, 200]
    assert [(task.name, *task.settings.values(), task.opponent) for task in suite_1.TASKS] == [
        ("attack-soa-intervals", "intervals:11", "soa"),
        ("attack-soa-thresholds", "thresholds:255", "soa"),
        ("attack-real-line", "real-thresholds", 50, "consistent"),
        ("attack-consistent", "thresholds:31", 31, "consistent"),
        ("attack-noisy", "thresholds:7", 10, 1, "binomial-weights"),
        ("attack-mwu", 4, 20, "binary", "mwu"),
        ("learn-intervals", "intervals:11", None),
        ("learn-randomized", "intervals:4", 10, "mixed", None),
        ("learn-agnostic", "thresholds:3", 8, "mixed", "any", None),
        ("learn-experts", 3, 20, "binary", None),
        ("attack-halving-large", "intervals:100", "halving"),
        ("attack-mwu-large", 10, 50, "binary", "mwu"),
    ]
    optima = [5, 8, 50, 31, 5, 4.378317, 5, 27 / 16, 1.734375, 2.408026, 12, 9.484]
    assert [suite_1.optimum(task) for task in suite_1.TASKS] == approx(optima, abs=1e-3)
    for task in suite_1.TASKS:
        assert (suite_1.random_play(task) < suite_1.optimum(task)) == (task.role == "adversary")


def test_optimal_play_scores_one_and_guessing_zero(tmp_path):
    learning = ["learn-randomized", "learn-agnostic", "learn-experts"]
    assert scores(optimal, [*learning, "learn-intervals", "attack-noisy", "attack-mwu"], tmp_path / "a") == approx(
        [1] * 6
    )
    assert scores(guessing, learning, tmp_path / "b") == approx([0] * 3)


def test_sb3_algorithms_run_and_skip_actions_that_they_lack(tmp_path):
    assert 0 <= scores(A2C, ["attack-soa-intervals"], tmp_path / "a", steps=200)[0] <= 1
    assert scores(SAC, ["attack-soa-intervals"], tmp_path / "b") == [None]


def test_a_stopped_benchmark_resumes_without_repeating_runs(tmp_path):
    calls = []

    def dies_once(task, seed):
        calls.append(seed)
        if calls == [0, 1, 2]:
            raise KeyboardInterrupt
        return "soa"

    with pytest.raises(KeyboardInterrupt):
        scores(dies_once, ["learn-intervals"], tmp_path, seeds=4)
    assert scores(dies_once, ["learn-intervals"], tmp_path, seeds=4) == [1]
    assert calls == [0, 1, 2, 2, 3]
    with pytest.raises(og.InputError, match="its algorithm is"):
        scores(optimal, ["learn-intervals"], tmp_path)


@pytest.mark.slow
def test_parallel_runs_equal_serial_ones(tmp_path):
    for jobs in (1, 2):
        scores(None, ["learn-experts", "attack-mwu-large"], tmp_path / str(jobs), seeds=2, steps=3000, jobs=jobs)
    serial, parallel = (json.loads((tmp_path / jobs / "benchmark.json").read_text()) for jobs in "12")
    assert serial == parallel and len(set(serial["tasks"][0]["raw_scores"])) == 2


def test_settings_of_one_function_are_not_mixed_up(tmp_path):
    def baseline(name, task, seed):
        return name

    assert scores(functools.partial(baseline, "soa"), ["learn-intervals"], tmp_path) == [1]
    with pytest.raises(og.InputError, match="its algorithm is"):
        scores(functools.partial(baseline, "halving"), ["learn-intervals"], tmp_path)
    with pytest.raises(og.InputError, match="needs a name"):
        scores(lambda task, seed: "soa", ["learn-intervals"], tmp_path)


def test_the_steps_really_taken_are_recorded_and_gamma_is_optional(tmp_path):
    class Search(ARS):
        def __init__(self, policy, env, **options):
            super().__init__(policy, env, n_delta=2, **options)

    options = {"tasks": ["attack-noisy"], "seeds": 1, "jobs": 1, "steps": 50}
    task = run_benchmark(A2C, out=tmp_path / "a", **options)["tasks"][0]
    assert (task["steps"], task["steps_taken"]) == (50, [80])  # two rollouts of 5 steps in 8 envs
    assert 0 <= run_benchmark(Search, out=tmp_path / "b", **options)["tasks"][0]["mean"] <= 1


@pytest.mark.parametrize(
    "changes",
    [
        *({"score": score} for score in (7, -1, 0.5, "1", True, None, float("nan"))),
        *({key: value} for key in ("raw_score", "optimum", "random_play") for value in (None, [], float("inf"))),
        {"score": 2.0, "raw_score": -1.625},
        {"optimum": 5.0},
        {"steps_taken": -1},
    ],
    ids=str,
)
def test_an_edited_run_is_refused_in_one_line(changes, tmp_path):
    out = shutil.copytree(ROOT / "tests" / "golden" / "format-1" / "benchmark", tmp_path / "out")
    path = out / "runs" / "learn-randomized-0.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    with pytest.raises(og.InputError, match=r"^.*learn-randomized-0\.json: .*$"):
        scores(None, ["learn-randomized"], out, steps=1000)
