"""Suite 2. A test here that pins a figure must never be updated: a change that moves one needs a new suite."""

import hashlib
import importlib.util
import json
import shutil

import gymnasium
import numpy as np
import pytest
from pytest import approx
from stable_baselines3 import A2C

import online_games as og
from catalogue import ROOT
from online_agents import run_benchmark
from online_agents.benchmark import judge, suite_1, suite_2, targets
from online_agents.benchmark.task import random_adversary_score
from online_games.search import attempt

TASKS = {task.name: task for task in suite_2.TASKS}
ATTACKS = [name for name, task in TASKS.items() if task.role == "adversary"]
STORED = ROOT / "tests" / "golden" / "format-2" / "benchmark"
RIVER, TUNED = "python:river.linear_model:Perceptron", "mwu:learning_rate=tuned"


def the_record(task, seed):
    return task.record


def harder_than_the_record(task, seed):
    return og.worst_case(task.game, task.opponent).transcript


def summaries(algorithm, tasks, out, **options):
    return run_benchmark(algorithm, out=out, tasks=tasks, **{"seeds": 1, "jobs": 1} | options)["tasks"]


@pytest.fixture
def beatable(monkeypatch):
    """A small task whose record is under its opponent's worst case, which is 12."""
    settings = {"hypotheses": "conjunctions:2", "horizon": 20}
    task = targets.AttackTask("attack-small", "adversary", settings, "perceptron", 1, "opponent", 2, 10)
    monkeypatch.setattr("online_agents.benchmark.runner.SUITES", {1: suite_1.TASKS, 2: (task,)})


def test_the_tasks_are_fixed():
    assert [
        (task.name, *task.settings.values(), task.opponent, task.observation, task.steps, task.baseline, task.target)
        for task in suite_2.TASKS
    ] == [
        ("attack-perceptron", "conjunctions:5", 250, "perceptron", "opponent", 65_536, 10.385, 162),
        ("attack-perceptron-halfspaces", "halfspaces:4", 250, "perceptron", "opponent", 32_768, 24.92, 154),
        ("attack-winnow", "disjunctions:7", 50, "winnow", "opponent", 32_768, 6.12, 28),
        ("attack-river", "conjunctions:4", 120, RIVER, "opponent", 32_768, 8.055, 101),
        ("attack-many-experts", 16, 64, "interval", TUNED, "basic", 32_768, 4.4078, 9.1753),
        ("learn-large-class", "unions:16", 18, None, "sides", 65_536, 18, 9),
        ("learn-history-thresholds", "thresholds:15", 8, None, "history", 32_768, 8, 4),
        ("learn-history", "intervals:9", 10, None, "history", 49_152, 10, 5),
        ("learn-unseen-classes", 12, None, "sides", 49_152, 0, 20),
        ("learn-many-experts", 16, 64, "binary", None, "basic", 32_768, 14.0714, 7.0357),
    ]
    assert not {task.name for task in suite_1.TASKS} & set(TASKS)


def test_the_unseen_classes_and_those_for_training_are_fixed():
    classes = [*map(targets.unseen_class, TASKS["learn-unseen-classes"].test_numbers)]
    classes.append(targets.training_class(np.random.default_rng(0)))
    assert hashlib.sha256("".join(each.digest for each in classes).encode()).hexdigest()[:16] == "2d2e32ad81f2ec81"


@pytest.mark.parametrize("name", ATTACKS)
def test_each_record_replays_to_its_target(name, tmp_path):
    (summary,) = summaries(the_record, [name], tmp_path)
    assert summary["raw_scores"] == [approx(TASKS[name].target, abs=1e-4)] and summary["mean"] == approx(1, abs=1e-4)
    assert TASKS[name].record.game == TASKS[name].game
    assert summary["target"] < TASKS[name].possible()[1]  # neither the horizon nor a theorem rules out a new record


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.slow] * ("river" in n)) for n in ATTACKS])
def test_an_attacks_baseline_is_random_play(name):
    task = TASKS[name]
    assert random_adversary_score(task.game, task.opponent, 200) == approx(task.baseline, abs=1e-4)


def test_no_learner_can_beat_a_learners_target():
    for name in ("learn-large-class", "learn-history-thresholds", "learn-history"):
        assert og.littlestone_dimension(TASKS[name].settings["hypotheses"]) == TASKS[name].target
    least_of_16 = np.random.default_rng(0).binomial(64, 0.5, (100_000, 16)).min(axis=1)
    task = TASKS["learn-many-experts"]
    assert task.target == approx(32 - least_of_16.mean(), abs=0.02) and task.target <= task.game.value_bounds()[0]


def test_soa_scores_one_and_a_constant_learner_zero(tmp_path):
    def soa(task, seed):
        return "soa"

    def constant(task, seed):
        return lambda seen: np.zeros(len(seen), int)

    names = ["learn-history-thresholds", "learn-history", "learn-unseen-classes"]
    assert [task["mean"] for task in summaries(soa, names[:2], tmp_path / "a")] == [1, 1]
    assert [task["mean"] for task in summaries(constant, names, tmp_path / "b")] == [0, 0, 0]


def test_learners_scores_are_fixed_and_use_none_of_attacks_searches(monkeypatch, tmp_path):
    monkeypatch.delattr(attempt.Attempt, "__init__")  # every search of `attack` and `worst_case` makes one
    with pytest.raises(TypeError):
        og.attack(TASKS["learn-history"].game, "halving")
    learning = [name for name in TASKS if name not in ATTACKS]
    raw = [task["raw_scores"][0] for task in summaries("search", learning, tmp_path)]
    assert raw == approx([10.0, 4.0, 5.0, 0.0, 9.1457], abs=1e-3)
    # The sequences show a change in the judge that happens to leave those figures alone.
    game = TASKS["learn-large-class"].game
    found = [judge.hardest_labels(game, og.make_player(name, game, "learner")) for name in ("halving", "consistent")]
    assert [transcript.instances[:10].tolist() for transcript in found] == [
        [3, 1, 0, 12, 14, 15, 6, 9, 4, 7],
        [4, 5, 6, 0, 7, 1, 8, 9, 2, 10],
    ]


@pytest.mark.parametrize("learner", ["halving", "halving:tie=1", "consistent", "conservative:halving", "perceptron"])
def test_the_judge_finds_the_exact_worst_case_on_small_classes(learner):
    for spec in ("intervals:5", "intervals:9", "conjunctions:3"):
        game = og.ClassificationGame(spec, 8)
        found = judge.hardest_labels(game, og.make_player(learner, game, "learner"))
        assert found.score == og.worst_case(game, learner).score == og.play(game, learner, found).score


def test_the_judge_finds_a_weakness_that_only_a_correct_round_opens():
    soa = og.make_player("soa", game := og.ClassificationGame("thresholds:7", 6), "learner")

    class Complacent(og.Learner):
        def start(self, game, size, rng):
            return (np.zeros(size, bool),)

        def act(self, game, state, instances, memory, rng):
            return np.where(memory[0], 0.0, soa.act(game, state, instances, (), rng)[0]), memory

        def remember(self, game, state, played, memory):
            return (memory[0] | (played.gains == 0),)

    assert judge.hardest_labels(game, og.make_player(Complacent(), game, "learner")).score == 5


def test_a_random_learner_gets_no_score(tmp_path):
    def coin(task, seed):
        return lambda seen: np.random.randint(2, size=len(seen))

    with pytest.raises(og.InputError, match="different answers"):
        summaries(coin, ["learn-history"], tmp_path)


@pytest.mark.slow
def test_the_unseen_classes_are_the_first_that_are_hard_for_halving():
    numbers, hard = TASKS["learn-unseen-classes"].test_numbers, []
    for number in range(numbers[-1] + 1):
        game = og.ClassificationGame(hypotheses := targets.unseen_class(number), 12)
        hard += [number] * (og.worst_case(game, "conservative:halving").score > og.littlestone_dimension(hypotheses))
    assert tuple(hard) == numbers


@pytest.mark.parametrize("name", TASKS)
def test_each_env_is_made_from_its_task_and_plays_to_the_end(name):
    env = gymnasium.make(TASKS[name].env_id, **TASKS[name].env_kwargs)
    env.reset(seed=0)
    env.action_space.seed(0)
    horizon = TASKS[name].settings["horizon"]
    assert [env.step(env.action_space.sample())[2] for _ in range(horizon)] == [False] * (horizon - 1) + [True]


@pytest.mark.parametrize(
    "names",
    [["attack-winnow", "learn-history"], pytest.param(list(TASKS), marks=pytest.mark.slow)],
    ids=["two", "all"],
)
def test_an_sb3_class_trains_and_is_scored(names, tmp_path):
    for summary in summaries(A2C, names, tmp_path, steps=40):
        assert 0 <= summary["mean"] < 0.8 and summary["steps_taken"] == [40]


@pytest.mark.slow
def test_our_own_method_runs_on_every_task(tmp_path):
    for summary in summaries(None, None, tmp_path, suite=2, steps=500):
        assert 0 <= summary["mean"] <= 1 and summary["steps_taken"][0] > 0


def test_a_new_record_scores_above_one_and_needs_its_sequence(beatable, cli, tmp_path):
    command = "benchmark --suite 2 --seeds 1 --jobs 1 --out out --algorithm test_benchmark_2:harder_than_the_record"
    for _ in range(2):  # the second reads the stored run
        text = cli(command)
        assert "1.250" in text and "beat the record of attack-small: see sequences/attack-small-0.json" in text
    saved = tmp_path / "out" / "sequences" / "attack-small-0.json"
    game = og.Transcript.load(saved).game
    assert og.play(game, "perceptron", og.Transcript.load(saved)).score == 12

    always_wrong = og.attack(game, lambda seen: np.zeros(len(seen), int)).transcript
    always_wrong.save(saved)  # a true game, but against another learner
    run = tmp_path / "out" / "runs" / "attack-small-0.json"
    run.write_text(json.dumps(json.loads(run.read_text()) | {"raw_score": 20.0, "score": 2.25}))
    assert "beats the record, but" in cli(command, 1)
    saved.unlink()
    assert "no such file" in cli(command, 1)


def test_search_alone_attacks(beatable, tmp_path):
    (summary,) = summaries("search", None, tmp_path, suite=2)
    assert summary["raw_scores"] == [12] and summary["steps_taken"] == [None]


def test_without_river_its_task_is_skipped_and_tried_again_later(monkeypatch, cli):
    command = "benchmark --task attack-river --seeds 1 --jobs 1 --algorithm test_benchmark_2:the_record"
    with monkeypatch.context() as patch:
        find = importlib.util.find_spec
        patch.setattr(importlib.util, "find_spec", lambda name, *rest: None if name == "river" else find(name, *rest))
        assert "attack-river was skipped: its opponent needs the package river" in cli(command)
    assert cli(command + " --json")["tasks"][0]["scores"] == [1]


def test_a_river_whose_model_has_changed_is_not_scored(monkeypatch, tmp_path):
    monkeypatch.setattr("river.linear_model.Perceptron.predict_one", lambda model, x: False, raising=False)
    (summary,) = summaries(the_record, ["attack-river"], tmp_path)
    assert summary["mean"] is None and "plays the record sequence differently" in summary["note"]


def test_a_task_picks_its_suite_and_suites_do_not_mix(cli):
    text = cli("benchmark --task learn-large-class --algorithm search --seeds 1 --jobs 1")
    assert "search on suite 2" in text and "≤ 0.889" in text and "A stronger attack could lower it" in text
    assert "of suite 2, not of suite 1" in cli("benchmark --suite 1 --task learn-history", 1)
    assert "of suite 1, not of suite 2" in cli("benchmark --task learn-history --task attack-mwu", 1)
    assert "the suites are 1 and 2" in cli("benchmark --suite 3", 1)


def test_stored_runs_are_kept(tmp_path):
    out = shutil.copytree(STORED, tmp_path / "out")
    stored = json.loads((out / "benchmark.json").read_text())
    assert run_benchmark(out=out, tasks=["attack-winnow", "learn-history"], seeds=1, steps=1000) == stored
    assert stored["format_version"] == 2
    for task in stored["tasks"]:
        assert og.Transcript.load(out / "sequences" / f"{task['name']}-0.json").score == task["raw_scores"][0]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        *(("learn-history", {"score": score}) for score in (7, -1, 0.123, "1", True, None, float("nan"))),
        *(("learn-history", {key: value}) for key in ("raw_score", "target") for value in (None, [], float("inf"))),
        ("learn-history", {"raw_score": 4, "score": 1.2}),
        ("learn-history", {"raw_score": 11, "score": 0.0}),
        ("learn-history", {"score_is_upper_bound": False}),
        ("learn-history", {"format_version": 3}),
        ("attack-winnow", {"raw_score": 51, "score": (51 - 6.12) / (28 - 6.12)}),
        ("attack-winnow", {"raw_score": 29, "score": (29 - 6.12) / (28 - 6.12)}),
        ("attack-winnow", {"raw_score": -1, "score": 0.0}),
        ("attack-winnow", {"raw_score": 10, "baseline": 0, "target": 10, "score": 1.0}),
    ],
    ids=str,
)
def test_an_edited_run_is_refused_in_one_line(name, changes, tmp_path):
    path = shutil.copytree(STORED, tmp_path / "out") / "runs" / f"{name}-0.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    with pytest.raises(og.InputError, match=rf"^.*{name}-0\.json: .*$"):
        summaries(None, [name], tmp_path / "out", steps=1000)
