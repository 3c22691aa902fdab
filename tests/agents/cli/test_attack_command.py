"""`online-games attack`, and the other commands on labelled data."""

import csv
import itertools
import json
import re
import sys
from pathlib import Path

import pytest

import online_games as og
from naive_orders import Perceptron, examples_of, is_legal, mistakes

MODULE = """\
import random
from naive_orders import Perceptron

class Brittle(Perceptron):
    run = 0
    def learn_one(self, x, y):
        self.run = self.run + 1 if y else 0
        1 / (3 - self.run)

class Coin(Perceptron):
    def predict_one(self, x):
        return random.random() < 0.5
    def learn_one(self, x, y):
        pass
"""
BLOBS = og.labelled_data("blobs:24,features=2")
EXAMPLES = examples_of(BLOBS)
ROWS = [[f"=bird{n}", ("gull", "tern")[y], f"{x['x0']:.3f}", f"{x['x1']:.4f}"] for n, (x, y) in enumerate(EXAMPLES)]
DATA = "--data birds.csv --label kind --ignore name"
ATTACK = f"attack {DATA} --learner python:mine:Perceptron --budget 200000"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    sys.modules.pop("mine", None)
    (tmp_path / "mine.py").write_text(MODULE)
    (tmp_path / "birds.csv").write_text("".join(";".join(row) + "\n" for row in [["name", "Kind", "a", "b"], *ROWS]))
    yield
    sys.modules.pop("mine", None)


@pytest.mark.parametrize("window", [None, 4])
def test_it_says_what_was_read_and_saves_the_order(cli, window):
    text = cli(f"{ATTACK} --out found" + f" --window {window}" * bool(window))
    transcript = og.Transcript.load("found/transcript.json")
    order = transcript.instances.tolist()
    assert "birds.csv: 24 rows, 2 features\nlabel: column 'Kind', with 2 classes: 'gull' (12), 'tern' (12)" in text
    filed, shuffled, found = map(
        float, re.findall(r"^(?:the file's order|shuffles|the order found) +(\S+)", text, re.M)
    )
    assert filed == mistakes(Perceptron(), EXAMPLES) and shuffled == round(transcript.shuffles[1, -1], 2)
    assert found == mistakes(Perceptron(), EXAMPLES, order) > max(filed, shuffled) and is_legal(order, 24, window)
    header, *rows = csv.reader(Path("found/rows.csv").read_text().splitlines())
    assert header == ["name", "Kind", "a", "b"] and rows == [["'" + ROWS[n][0], *ROWS[n][1:]] for n in order]
    assert Path("found/picture.png").read_bytes().startswith(b"\x89PNG")
    assert cli(f"{ATTACK.replace('birds.csv', 'found/rows.csv')} --window 1 --json")["file_order"] == found


def test_libsvm_rows_are_saved_as_libsvm(cli):
    lines = ["+1 1:0.5", "-1 2:2", "+1 1:1 2:3", "-1 1:-4"]
    Path("sparse").write_text("\n".join(lines))
    fields = cli("attack --data sparse --learner perceptron --out found --json")
    assert Path("found/rows.libsvm").read_text().splitlines() == [lines[n] for n in fields["hardest"]["instances"]]


def test_json_repeats_under_a_budget_and_a_seed(cli):
    fields = cli(f"{ATTACK} --json")
    assert (
        fields == cli(f"{ATTACK} --json")
        and fields["random_scores"] != cli(f"{ATTACK} --seed 1 --json")["random_scores"]
    )
    assert (
        fields["score"]
        == fields["worst_case_bounds"][0]
        == mistakes(Perceptron(), EXAMPLES, fields["hardest"]["instances"])
    )
    assert fields["data"] == {
        "name": "birds.csv",
        "rows": 24,
        "features": ["a", "b"],
        "label": "Kind",
        "classes": ["gull", "tern"],
    }


@pytest.mark.parametrize(
    ("game", "learner", "worst"),
    [
        ("--hypotheses intervals:11", "halving", 6),
        ("--hypotheses real-thresholds --horizon 5", "consistent", 5),
        ("--experts 2 --horizon 10 --mode pure --losses binary", "ftl", 5),
    ],
)
def test_every_game_has_its_baseline_and_its_files(cli, game, learner, worst):
    text = cli(f"attack {game} --learner {learner} --budget 1000000 --out found")
    assert re.search(rf"random play +\S+ +an estimate.*\nthe sequence found +{worst} ", text)
    assert sorted(path.name for path in Path("found").iterdir()) == ["picture.png", "transcript.json"]
    assert cli(f"attack --start found/transcript.json --learner {learner} --budget 1 --json")["score"] == worst


@pytest.mark.parametrize(
    ("flags", "expected"),
    [("", (None, 60, 1)), ("--budget 9", (9, None, 1)), ("--budget 9 --seconds 2 --jobs 3", (9, 2, 3))],
)
def test_the_clock_is_the_default_limit(cli, monkeypatch, flags, expected):
    given, attack = [], og.attack

    def noting(game, learner, budget, seed, seconds, jobs, start, **others):
        given.append((budget, seconds, jobs))
        return attack(game, learner, 1)

    monkeypatch.setattr(og, "attack", noting)
    cli(f"attack {DATA} --learner majority {flags}")
    assert given == [expected]


def test_it_goes_on_from_a_saved_order(cli):
    first = cli(f"{ATTACK} --out found --json")
    for data in (DATA, ""):
        again = cli(f"attack {data} --start found/transcript.json --learner python:mine:Perceptron --budget 1 --json")
        assert again["score"] >= first["score"] > cli(f"{ATTACK} --budget 1 --json")["score"]


def test_no_file_is_replaced_unasked(cli):
    Path("found").mkdir()
    Path("found/rows.csv").write_text("mine")
    assert "--overwrite" in cli(f"{ATTACK} --out found", status=1) and Path("found/rows.csv").read_text() == "mine"
    cli(f"{ATTACK} --budget 1 --out found --overwrite")
    assert "reads" in cli(f"{ATTACK.replace('birds.csv', 'found/rows.csv')} --out found --overwrite", status=1)
    assert "not a directory" in cli(f"{ATTACK} --out birds.csv", status=1)


def test_ctrl_c_saves_the_best_so_far(cli, monkeypatch):
    calls, learn_one = itertools.count(), Perceptron.learn_one

    def until_stopped(model, x, y):
        if next(calls) == 3000:
            raise KeyboardInterrupt  # a real signal is ignored where the tests run in the background
        learn_one(model, x, y)

    monkeypatch.setattr(Perceptron, "learn_one", until_stopped)
    cli(f"attack {DATA} --learner python:mine:Perceptron --seconds 20 --out found", status=130)
    transcript = og.Transcript.load("found/transcript.json")
    assert transcript.score == mistakes(Perceptron(), EXAMPLES, transcript.instances) > transcript.shuffles[1, -1]
    assert len(Path("found/rows.csv").read_text().splitlines()) == 25


def test_a_crash_is_reported_and_its_order_breaks_the_learner_again(cli):
    error, place, saved = cli(f"attack {DATA} --learner python:mine:Brittle", status=1).splitlines()
    sequence = og.Transcript.load("runs/failure-1.json")
    assert f"round {len(sequence)}: ZeroDivisionError" in error and "mine.py" in place
    assert sequence.labels[-3:].tolist() == [1, 1, 1]
    replay = saved.partition("Replay it with ")[2]
    assert error in cli(f"attack --learner python:mine:Brittle {replay}", status=1)


def test_a_random_learner_gets_an_order_and_an_estimate(cli):
    text = cli(f"attack {DATA} --learner python:mine:Coin --budget 1000 --out found")
    assert "is random" in text and "fresh games" in text and Path("found/rows.csv").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--hypotheses birds.csv", "--data"),
        ("", "--data PATH"),
        ("--data birds.csv", "--label"),
        ("--data birds.csv --label kin", "Kind"),
        ("--data nothing.csv", "nothing.csv"),
        (f"{DATA} --experts 2", "not both"),
        (f"{DATA} --horizon 5", "--horizon does not apply"),
        (f"{DATA} --window 0", "window"),
        (f"{DATA} --seconds 0", "seconds"),
        (f"{DATA} --jobs 0", "jobs"),
        (f"{DATA} --start birds.csv", "transcript"),
        (f"{DATA} --learner soa", "majority"),
        ("--experts 2 --window 2", "--window does not apply"),
        ("--experts 2 --label 2", "--data"),
    ],
)
def test_a_bad_flag_is_one_line(cli, flags, message):
    (line,) = cli(f"attack --learner perceptron {flags}", status=1).splitlines()
    assert message in line


def test_compare_replays_a_saved_order(cli):
    found = cli(f"{ATTACK} --out found --json")
    (player,) = cli("compare python:mine:Perceptron --adversary replay:found/transcript.json --no-search --json")[
        "players"
    ]
    assert player["means"]["replay:found/transcript.json"]["mean"] == found["score"]


@pytest.mark.parametrize(
    ("role", "opponent", "typed", "order", "score"),
    [
        ("adversary", "majority", ["1", "1", "x", "9", "2", "0"], [1, 2, 0], 2),
        ("learner", "file-order", ["crow", "gull", "gull", "?", "tern"], [0, 1, 2], 1),
    ],
)
def test_a_person_plays_either_seat(cli, monkeypatch, role, opponent, typed, order, score):
    Path("few.csv").write_text("mass,kind\n0.9,gull\n0.2,tern\n0.3,tern\n")
    answers = iter(typed)
    monkeypatch.setattr("typer.prompt", lambda _: next(answers))
    text = cli(f"play --data few.csv --as {role} --opponent {opponent} --out game.json")
    fields = json.loads(Path("game.json").read_text())
    assert (fields["instances"], fields["score"]) == (order, score) and "label tern" in text and not list(answers)
