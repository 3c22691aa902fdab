"""What cannot be sent to another process, or does not work there, is refused by name."""

import os
import sys
import threading
import types

import numpy as np
import pytest

import online_games as og
from online_agents import run_benchmark

ORDERS, EXPERTS = og.OrderGame("blobs:30"), og.ExpertsGame(8, 30)
SETTINGS = {}  # a job imports this module anew, and finds it empty


class Majority:
    def __init__(self):
        self.lead = 0

    def predict_one(self, x):
        return self.lead + x[next(iter(x))] > 0

    def learn_one(self, x, y):
        self.lead += 1 if y else -1


def with_a_lock(function):
    lock = threading.Lock()

    def locked(*arguments):
        with lock:
            return function(*arguments)

    return locked


def test_a_lock_is_refused_by_every_call_that_takes_jobs(tmp_path):
    even = with_a_lock(lambda seen: np.full((len(seen), 8), 1 / 8))
    model = type("Locked", (Majority,), {"predict_one": with_a_lock(Majority.predict_one)})
    score = type("LockedScore", (og.Mistakes,), {"kind": "locked", "update": with_a_lock(og.Mistakes.update)})
    for call in (
        lambda jobs: og.attack(ORDERS, model, 1000, jobs=jobs),
        lambda jobs: og.attack(EXPERTS, "mwu", 1000, versus=even, jobs=jobs),
        lambda jobs: og.attack(EXPERTS.with_score(score()), "mwu", 1000, jobs=jobs),
        lambda jobs: og.growth(EXPERTS, even, [3], budget=1000, jobs=jobs),
        lambda jobs: run_benchmark(
            with_a_lock(lambda task, seed: None), out=tmp_path, tasks=["learn-intervals"], seeds=1, jobs=jobs
        ),
    ):
        with pytest.raises(og.InputError, match=r"cannot be sent.*_thread\.lock.*jobs=1"):
            call(2)
    assert og.attack(ORDERS, model, 1000, jobs=1).score > 0


class NeedsSettings(Majority):
    def learn_one(self, x, y):
        self.lead += SETTINGS["step"] if y else -1


class Exits(Majority):
    def learn_one(self, x, y):
        if not SETTINGS:
            os._exit(3)
        super().learn_one(x, y)


class ScoreNeedsSettings(og.Mistakes):
    kind = "needs-settings"

    def update(self, *arguments):
        return super().update(*arguments) if SETTINGS["step"] else None


@pytest.mark.slow
def test_what_works_only_in_this_process_is_refused(monkeypatch):
    monkeypatch.setitem(SETTINGS, "step", 1)
    monkeypatch.setitem(sys.modules, "nowhere", nowhere := types.ModuleType("nowhere"))
    nowhere.Model = type("Model", (Majority,), {"__module__": "nowhere"})
    for game, learner, cause in [
        (ORDERS, nowhere.Model, "No module named 'nowhere'"),
        (ORDERS, NeedsSettings, "KeyError.*only in another process"),
        (EXPERTS.with_score(ScoreNeedsSettings()), "mwu", "KeyError"),
        (ORDERS, Exits, "terminated"),
    ]:
        with pytest.raises(og.InputError, match=f"(?s){cause}.*jobs=1"):
            og.attack(game, learner, 200_000, jobs=2)
