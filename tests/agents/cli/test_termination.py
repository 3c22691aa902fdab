"""SIGTERM keeps what Ctrl-C keeps, ends the process, and leaves no workers."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import online_games as og
from catalogue import python
from online_agents import load_agent, run_benchmark

GAME = og.ExpertsGame(8, 30)
# The model signals the first process on one of its calls, so no test depends on a clock.
MODELS = """
import itertools, os, pathlib, signal
import numpy as np

FIRST = int(os.environ.setdefault("FIRST_PROCESS", str(os.getpid())))
CALLS = itertools.count()

def even(seen):
    if next(CALLS) == 400:
        os.kill(FIRST, signal.SIGTERM)
    return np.full((len(seen), 8), 1 / 8)

def even_in_jobs(seen):
    if os.getpid() != FIRST:
        pathlib.Path(f"worker-{os.getpid()}").touch()
        if len(list(pathlib.Path().glob("worker-*"))) == 2:
            os.kill(FIRST, signal.SIGTERM)
        signal.pause()
    return np.full((len(seen), 8), 1 / 8)

def method(task, seed):
    import online_games as og

    if seed == 1:
        og.attack(og.ExpertsGame(8, 30), even)
    return "soa"
"""
PRELUDE = "import online_games as og, models\ngame = og.ExpertsGame(8, 30)\n"


@pytest.fixture
def run(tmp_path):
    """It returns once the pipes are closed, which the workers hold too."""
    (tmp_path / "models.py").write_text(MODELS)

    def running(*arguments):
        done = python(*arguments, check=False, cwd=tmp_path, timeout=120)
        assert "Traceback" not in done.stderr
        return done

    return running


def test_an_attack_returns_its_best_and_the_program_still_ends_as_terminated(run, tmp_path):
    script = """
found = og.attack(game, models.even)
found.transcript.save("kept.json")
print(found.interrupted)
try:
    og.check(game, "mwu", 100)
except SystemExit as refusal:
    print(refusal.code)
"""
    done = run("-c", PRELUDE + script)
    assert (done.returncode, done.stdout.split()) == (143, ["True", "143"])
    assert og.Transcript.load(tmp_path / "kept.json").score > 0


def handlers_during_an_attack():
    seen = set()

    def even(observations):
        seen.add(signal.getsignal(signal.SIGTERM))
        return np.full((len(observations), 8), 1 / 8)

    og.attack(GAME, even, 1000)
    return seen


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_a_programs_own_handler_is_left_alone_and_the_default_comes_back(handler):
    before = signal.signal(signal.SIGTERM, handler)
    try:
        assert (handlers_during_an_attack() == {handler}) == (handler != signal.SIG_DFL)
        assert signal.getsignal(signal.SIGTERM) == handler
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(handlers_during_an_attack).result() == {handler}
    finally:
        signal.signal(signal.SIGTERM, before)


def test_an_interrupted_search_is_not_stored_as_a_benchmarks_run(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("online_games.experts.searches.LossGuide", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_benchmark("search", out=tmp_path, tasks=["attack-mwu"], seeds=1, jobs=1)
    assert not list(tmp_path.glob("runs/*"))


@pytest.mark.slow
def test_the_command_saves_and_ends_its_busy_workers(run, tmp_path):
    command = "attack --experts 8 --horizon 30 --learner python:models:even_in_jobs --jobs 2 --budget 200000 --out out"
    done = run("-m", "online_agents", *command.split())
    assert done.returncode == 143 and "Stopped early" in done.stdout
    assert og.Transcript.load(tmp_path / "out" / "transcript.json").score > 0
    for path in tmp_path.glob("worker-*"):
        with pytest.raises(ProcessLookupError):
            os.kill(int(path.name.removeprefix("worker-")), 0)


@pytest.mark.slow
def test_a_program_that_goes_on_is_ended_with_its_idle_workers(run):
    script = """
import signal
from online_games.core.io import termination

termination._SECONDS_TO_SAVE = 0.5
og.attack(game, "mwu", 200_000, jobs=2)
print(og.growth(game, models.even, [2, 30, 40]).interrupted)
signal.pause()
"""
    done = run("-c", PRELUDE + script)
    assert (done.returncode, done.stdout) == (143, "True\n")


@pytest.mark.slow
def test_a_benchmark_keeps_only_its_finished_runs(run, tmp_path):
    command = "benchmark --algorithm models:method --task learn-intervals --seeds 3 --jobs 1 --out out"
    assert run("-m", "online_agents", *command.split()).returncode == 143
    assert [json.loads(path.read_text())["seed"] for path in tmp_path.glob("out/runs/*")] == [0]


@pytest.mark.slow
def test_training_saves_the_steps_that_it_took(run, tmp_path):
    script = """
import signal, online_agents
from online_agents.training.loop import Loop

measure = Loop.measure
def measure_and_signal(loop):
    if loop._trainer.spent:
        signal.raise_signal(signal.SIGTERM)
    return measure(loop)

Loop.measure = measure_and_signal
online_agents.train(og.ExpertsGame(4, 20), "adversary", out="out")
"""
    assert run("-c", PRELUDE + script).returncode == 143
    assert json.loads((tmp_path / "out" / "agent.json").read_text())["steps"] > 0
    assert load_agent(tmp_path / "out").role == "adversary"
