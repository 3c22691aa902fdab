"""Files under golden/format-N were written by the release of that format: never rewrite them."""

import datetime
import json
import shutil

import numpy as np
import pytest
import scipy.sparse
from pytest import approx
from stable_baselines3 import PPO

import online_agents
import online_games as og
from catalogue import ROOT
from multiclass import Staircase

STORED = ROOT / "tests" / "golden" / "format-1"
FORMAT_3, FORMAT_4 = STORED.with_name("format-3"), STORED.with_name("format-4")
STREAM = [
    ({0: 3, "day": datetime.date(2026, 5, 1), "mass": None}, "gull"),
    ({"mass": 0.5, 0: True}, "tern"),
    ({("coast", 1): "north", "mass": np.float32(1.5)}, "gull"),
]
SPARSE = scipy.sparse.csr_matrix(np.int32([[0, 2], [1, 0], [0, 0]])), [1, -1, 1]


@pytest.mark.parametrize("path", sorted(STORED.glob("transcript-*.json")), ids=lambda path: path.stem)
def test_stored_transcripts_open_whole(path):
    stored, loaded = json.loads(path.read_text()), og.Transcript.load(path).to_dict()
    assert loaded == stored | {"score": approx(stored["score"]), "format_version": 4, "game_kind": loaded["game_kind"]}


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("agnostic-sampled", og.ClassificationGame("intervals:4", 6, "sampled", "any")),
        ("staircase", Staircase(4, 5)),
        ("order", og.OrderGame(FORMAT_3 / "birds.csv", 3)),
    ],
)
def test_stored_transcripts_name_their_game_and_their_score(name, game):
    path = FORMAT_3 / f"transcript-{name}.json"
    stored, loaded = json.loads(path.read_text()), og.Transcript.load(path)
    assert loaded.game == game and loaded.to_dict() == stored | {"score": approx(stored["score"]), "format_version": 4}


@pytest.mark.parametrize(("name", "source"), [("stream", STREAM), ("sparse", SPARSE)])
def test_a_stored_order_keeps_the_users_keys_and_types(name, source):
    path, game = FORMAT_4 / f"transcript-order-{name}.json", og.OrderGame(source)
    loaded = og.Transcript.load(path)
    assert loaded.game == game and repr(loaded.game.data.rows) == repr(game.data.rows)
    assert loaded.to_dict() == json.loads(path.read_text())


def test_a_stored_strategy_and_a_stored_bandit_adversary_play_as_they_did():
    game, path = og.ExpertsGame(2, 4, losses="binary", feedback="bandit"), FORMAT_4 / "transcript-strategy.json"
    witness = og.Transcript.load(path)
    assert witness.game == game and witness.to_dict() == json.loads(path.read_text())
    assert og.play(game, "exp3", witness, seed=0).losses.tolist() == witness.losses.tolist()
    played = og.Transcript.load(FORMAT_4 / "transcript-bandit.json")
    again = og.play(played.game, "exp3", f"trained:{FORMAT_4 / 'bandit-run'}", seed=0)
    assert again.losses.tolist() == played.losses.tolist() and len(np.unique(played.losses, axis=0)) > 1


def test_a_stored_order_keeps_classes_that_a_file_would_now_merge():
    data = og.Transcript.load(FORMAT_3 / "transcript-order-cases.json").game.data
    assert (data.classes, data.labels.tolist()) == (("No", "Yes", "yes"), [1, 0, 2, 0])
    assert data.rows == [{"a": 1, "b": "x"}, {"a": 2, "b": "X"}, {"a": 3, "b": "."}, {"a": 4, "b": "x"}]


def test_a_stored_score_with_switches_becomes_the_games_setting():
    path = FORMAT_3 / "transcript-experts-switches.json"
    stored, loaded = json.loads(path.read_text()), og.Transcript.load(path)
    stored["game"] |= stored.pop("scoring")["settings"]
    assert loaded.game == og.ExpertsGame(3, 5, switches=1)
    assert loaded.to_dict() == stored | {"score": approx(stored["score"]), "format_version": 4}


def test_a_comparison_keeps_its_stored_keys_and_columns(tmp_path):
    compared = online_agents.compare(og.ClassificationGame("thresholds:3"), ["soa", "consistent"], "greedy", episodes=2)
    stored, now = json.loads((FORMAT_3 / "comparison.json").read_text()), compared.to_dict()
    assert stored.keys() <= now.keys() and stored["value"] == now["value"]
    for then, player in zip(stored["players"], now["players"], strict=True):
        assert then.keys() <= player.keys() and then["worst_case"] == player["worst_case"]
    compared.save(tmp_path / "comparison.csv")
    then, header = ((folder / "comparison.csv").read_text().splitlines()[0] for folder in (FORMAT_3, tmp_path))
    assert header.startswith(then)


@pytest.mark.parametrize("folder", [STORED, FORMAT_3], ids=lambda folder: folder.name)
def test_a_stored_run_opens_and_resumes(folder, tmp_path):
    run = shutil.copytree(folder / "run", tmp_path / "run")
    agent, stored = online_agents.load_agent(run), json.loads((run / "agent.json").read_text())
    # The zip holds pickles of NumPy 2, which NumPy 1 cannot read.
    for player in [agent] if np.__version__.startswith("1.") else [agent, PPO.load(run / "sb3_model.zip")]:
        assert og.worst_case(agent.game, player).score == approx(stored["score"], abs=1e-4)
    resumed = online_agents.train(agent.game, "learner", out=run, resume=True, steps=stored["steps"] + 1)
    assert resumed.to_dict()["steps"] > stored["steps"]


def test_a_self_play_run_opens_and_resumes_by_the_method_that_replaced_it(cli, tmp_path):
    run = shutil.copytree(STORED / "self-play-run", tmp_path / "run")
    agent, stored = online_agents.load_agent(run), json.loads((run / "agent.json").read_text())
    assert stored["regimen"] == "selfplay"
    assert og.worst_case(agent.game, agent).score == approx(stored["score"], abs=1e-4)
    resumed = cli(f"train learner --resume --out {run} --steps {stored['steps'] + 1} --json")
    assert resumed["regimen"] == "hardest-sequences" and resumed["steps"] > stored["steps"]


def test_stored_benchmark_runs_are_kept(tmp_path):
    out = shutil.copytree(STORED / "benchmark", tmp_path / "benchmark")
    stored = json.loads((out / "benchmark.json").read_text())
    results = online_agents.run_benchmark(out=out, tasks=["learn-randomized"], seeds=1, steps=1000)
    assert results == stored | {"format_version": 2}


def test_families_keep_their_row_and_point_order():
    digests = json.loads((STORED / "families.json").read_text())
    assert {spec: og.hypothesis_class(spec).digest for spec in digests} == digests
