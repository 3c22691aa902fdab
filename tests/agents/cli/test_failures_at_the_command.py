"""A command whose user's learner breaks says how, where and when, and saves the sequence."""

import json
import sys
import tempfile
from pathlib import Path

import pytest

import online_games as og
from online_agents.cli import main

MODULE = """\
import fractions
import numpy as np

class Brittle:
    ones = 0
    def predict_one(self, x):
        return 0
    def learn_one(self, x, y):
        self.ones += y
        fractions.Fraction(1, 2 - int(self.ones))

def nan(seen):
    return np.where(seen[:, -2] == 0.5, np.nan, 0.5)

def wordy(seen):
    raise ValueError("first\\n\\x1b[2J" + "and more\\n" * 1000)

def method(task, seed):
    return Brittle()
"""
PLACE = "brittle.py, line 10, in learn_one"
GAME = "--hypotheses thresholds:3 --horizon 4"
COMPARE = f"compare python:brittle:Brittle {GAME}"


@pytest.fixture(autouse=True)
def module(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "brittle.py").write_text(MODULE)
    yield
    sys.modules.pop("brittle", None)


@pytest.mark.parametrize(
    "command",
    [
        COMPARE,
        f"{COMPARE} --no-search",
        f"train adversary {GAME} --opponent python:brittle:Brittle --steps 1",
        "benchmark --algorithm brittle:method --task learn-intervals --seeds 1 --jobs 1",
        pytest.param("benchmark --algorithm brittle:method --task learn-intervals --jobs 2", marks=pytest.mark.slow),
    ],
)
def test_a_crash_is_reported_and_its_sequence_breaks_the_learner_again(command, cli):
    error, place, saved = cli(command, status=1).splitlines()[-3:]
    sequence = og.Transcript.load("runs/failure-1.json")
    assert sequence.labels.sum() == 2 and sequence.labels[-1] == 1
    assert f"round {len(sequence)}: ZeroDivisionError" in error and place.endswith(PLACE)
    again = cli(f"compare python:brittle:Brittle --no-search {saved.partition('Replay it with ')[2]}", status=1)
    assert "ZeroDivisionError" in again and "runs/failure-2.json" in again


def test_a_person_who_breaks_the_learner_keeps_the_game(cli, monkeypatch):
    answers = iter("0101")
    monkeypatch.setattr("typer.prompt", lambda _: next(answers))
    assert PLACE in cli(f"play --as adversary {GAME} --opponent python:brittle:Brittle", status=1)
    assert og.Transcript.load("runs/failure-1.json").instances.tolist() == [0, 0]


def test_nan_has_no_line_to_name(cli):
    error, place, _ = cli(f"compare python:brittle:nan {GAME} --mode mixed", status=1).splitlines()
    assert "failed in round 3" in error and "NaN" in error and place == "  in what it returned"


def test_a_long_error_stays_a_few_lines_of_text(cli):
    text = cli(f"compare python:brittle:wordy {GAME}", status=1)
    assert len(text.splitlines()) == 3 and len(text) < 1000 and "\x1b" not in text


def test_json_is_one_object_and_no_file_is_replaced(cli, monkeypatch, capsys):
    Path("runs").mkdir()
    Path("runs/failure-1.json").write_text("mine")
    monkeypatch.setattr(sys, "argv", ["online-games", *COMPARE.split(), "--json"])
    with pytest.raises(SystemExit, match="1"):
        main()
    fields = json.loads(capsys.readouterr().out)
    saved = og.Transcript.load(fields["out"])
    assert (fields["format"], fields["learner"]) == ("online-games/failure", "python:brittle:Brittle")
    assert fields["round"] == len(saved) and fields["sequence"] == saved.to_dict() and fields["place"].endswith(PLACE)
    assert Path("runs/failure-1.json").read_text() == "mine"


def test_the_sequence_goes_elsewhere_if_runs_cannot_be_written(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Path("runs").write_text("mine")
    text = cli(COMPARE, status=1)
    (path,) = tmp_path.glob("online-games-*/failure-1.json")
    assert str(path) in text and og.Transcript.load(path).labels.sum() == 2
