"""The two promises. Files under golden/format-1 were written by the first release: never rewrite them."""

import inspect
import json
import pkgutil
import shutil

import numpy as np
import pytest
from pytest import approx
from stable_baselines3 import PPO

import online_agents
import online_games as og
from catalogue import ROOT

STORED = ROOT / "tests" / "golden" / "format-1"


@pytest.mark.parametrize("path", sorted(STORED.glob("transcript-*.json")), ids=lambda path: path.stem)
def test_stored_transcripts_open_whole(path):
    stored, loaded = json.loads(path.read_text()), og.Transcript.load(path).to_dict()
    assert loaded | {"score": approx(loaded["score"])} == stored


def test_a_stored_run_opens_and_resumes(tmp_path):
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    agent, stored = online_agents.load_agent(run), json.loads((run / "agent.json").read_text())
    # The zip holds pickles of NumPy 2, which NumPy 1 cannot read.
    for player in [agent] if np.__version__.startswith("1.") else [agent, PPO.load(run / "sb3_model.zip")]:
        assert og.worst_case(agent.game, player).score == approx(stored["score"], abs=1e-4)
    resumed = online_agents.train(agent.game, "learner", out=run, resume=True, steps=stored["steps"] + 1)
    assert resumed.to_dict()["steps"] > stored["steps"]


def test_stored_benchmark_runs_are_kept(tmp_path):
    out = shutil.copytree(STORED / "benchmark", tmp_path / "benchmark")
    stored = json.loads((out / "benchmark.json").read_text())
    assert online_agents.run_benchmark(out=out, tasks=["learn-randomized"], seeds=1, steps=1000) == stored


def test_families_keep_their_row_and_point_order():
    digests = json.loads((STORED / "families.json").read_text())
    assert {spec: og.hypothesis_class(spec).digest for spec in digests} == digests


RELEASED_NAMES = {
    og: "Adversary BudgetExceeded ClassificationGame ExpertsGame InputError Learner StrategyTree Transcript draw envs "
    "hypothesis_class littlestone_dimension make_player minimax_value play replay shattered_set shattered_tree "
    "shatters simple_adversary simple_learner vc_dimension worst_case",
    og.envs: "MaskInObservation aec_env",
    online_agents: "ExpertPolicy PointPolicy baseline_policy compare load_agent make_vec_env run_benchmark train "
    "train_generalist",
}


@pytest.mark.parametrize("module", RELEASED_NAMES, ids=lambda module: module.__name__)
def test_every_released_name_is_still_exported(module):
    assert set(RELEASED_NAMES[module].split()) <= set(module.__all__)
    assert all(getattr(module, name).__doc__ for name in module.__all__)


@pytest.mark.parametrize(("name", "parameters"), json.loads((STORED / "signatures.json").read_text()).items())
def test_released_parameters_keep_their_names_order_and_defaults(name, parameters):
    now = inspect.signature(pkgutil.resolve_name(name)).parameters
    assert [[key, now[key].kind.name, repr(now[key].default)] for key, _, _ in parameters] == parameters
    positional = [key for key, kind, _ in parameters if kind == "POSITIONAL_OR_KEYWORD"]
    assert list(now)[: len(positional)] == positional
