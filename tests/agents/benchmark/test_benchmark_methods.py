"""A benchmark's directory belongs to one method."""

import functools
import json
import shutil
import sys

import numpy as np
import pytest
import torch

import online_games as og
from catalogue import ROOT, python
from online_agents import run_benchmark
from online_agents.contents import fingerprint

STORED = ROOT / "tests" / "golden" / "format-1" / "benchmark"


def raw_score(method, out, task="learn-intervals", **options):
    return run_benchmark(method, out=out, tasks=[task], seeds=1, jobs=1, **options)["tasks"][0]["raw_scores"][0]


def closing_over(value):
    def method(task, seed):
        return value

    return method


def defined(source):
    namespace = {"__name__": "notebook"}
    exec(source, namespace)
    return namespace["method"]


class Settings:
    def __init__(self, value):
        self.value = value

    def method(self, task, seed):
        return self.value


def with_class(value):
    class Method:
        rate = property(lambda self: value)

    return Method


PLAIN = "def method(task, seed):\n    return {}\n"
KINDS = {
    "closure": closing_over,
    "table in a closure": lambda n: closing_over({"layers": [8, {n, "wide"}]}),
    "lambda in a partial": lambda n: functools.partial(max, key=lambda _: n),
    "long array": lambda n: functools.partial(max, np.eye(100)[n + 50].repeat(100)),
    "tensor": lambda n: closing_over(torch.full((2,), n)),
    "game": lambda n: closing_over(og.ExpertsGame(2, n)),
    "bound method": lambda n: Settings(n).method,
    "class": with_class,
    "cached function": lambda n: functools.cache(closing_over(n)),
    "edited constant": lambda n: defined(PLAIN.format(n)),
    "edited operator": lambda n: defined(PLAIN.format(f"seed {'+-'[n % 2]} 1")),
    "global": lambda n: defined(f"RATE = {n}\n" + PLAIN.format("[RATE for _ in task]")),
    "helper's default": lambda n: defined(f"def rate(r={n}):\n    return r\n" + PLAIN.format("rate()")),
}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_a_fingerprint_changes_only_with_code_or_settings(make):
    assert fingerprint(make(1)) == fingerprint(make(1)) != fingerprint(make(2))


@pytest.mark.parametrize(
    "source",
    [
        "import settings_of_mine\n" + PLAIN.format("settings_of_mine.RATE"),
        "def method(task, seed):\n    from settings_of_mine import RATE\n    return RATE\n",
    ],
    ids=["at the top", "in the function"],
)
def test_a_fingerprint_follows_the_users_imports(source, tmp_path, monkeypatch):
    (tmp_path / "settings_of_mine.py").write_text("RATE = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    module = __import__("settings_of_mine")
    before = fingerprint(defined(source))
    module.RATE = 2
    (tmp_path / "settings_of_mine.py").write_text("RATE = 2\n")
    assert fingerprint(defined(source)) != before
    del sys.modules["settings_of_mine"]


def test_another_method_of_the_same_name_is_refused_on_any_task(tmp_path):
    assert raw_score(closing_over("halving"), tmp_path) == 6
    summary = (tmp_path / "benchmark.json").read_bytes()
    for task in ("learn-intervals", "learn-randomized"):
        with pytest.raises(og.InputError, match="other code or settings"):
            raw_score(closing_over("soa"), tmp_path, task)
    assert (tmp_path / "benchmark.json").read_bytes() == summary
    assert raw_score(closing_over("halving"), tmp_path) == 6


@pytest.mark.slow
def test_a_method_resumes_in_a_new_process_with_other_comments(tmp_path, monkeypatch):
    program = """
import functools, logging, threading
from random import random
import online_agents

CALLS, LOCK, LOG = [], threading.Lock(), logging.getLogger("mine")

def method(choose, task, seed):
    with LOCK:
        CALLS.append(random())
    LOG.debug("%s", task.name in {"a", "b", "c", "d"})
    return choose({"soa", "halving", "consistent"})

mine = functools.partial(method, lambda names: max(names))
online_agents.run_benchmark(mine, out="out", tasks=["learn-intervals"], seeds=SEEDS, jobs=1)
"""
    monkeypatch.chdir(tmp_path)
    exec(program, {"__name__": "__main__", "SEEDS": 1})
    (tmp_path / "again.py").write_text(f"SEEDS = 3  # more\n{program}print(len(CALLS))")
    assert python("again.py", cwd=tmp_path).stdout == "2\n"


def test_a_run_without_a_fingerprint_is_matched_by_name_unless_it_is_a_closures(tmp_path):
    def stored_as(name):
        out = shutil.copytree(STORED, tmp_path / str(len(name)))
        path = out / "runs" / "learn-randomized-0.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"algorithm": name}))
        return out

    options = {"task": "learn-randomized", "steps": 1000}
    assert raw_score(defined(PLAIN.format(None)), stored_as("notebook:method"), **options) == pytest.approx(9.44724)
    with pytest.raises(og.InputError, match="as far as can be told"):
        raw_score(closing_over(None), stored_as(f"{__name__}:closing_over.<locals>.method"), **options)
