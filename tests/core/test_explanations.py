"""Names, summaries, frames and pictures of a transcript."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import online_games as og
from catalogue import every_game, game_of
from multiclass import Staircase
from online_games.drawing import paint

_PYTHON = {"∧": "and", "∨": "or", "⊕": "^", "¬": "not ", "·": "*", "−": "-", "≥": ">=", "≤": "<="}


def meaning(name, point, features):
    """The label that a reader would give, from the hypothesis's name alone."""
    if name in ("∅", "false", "true"):
        return name == "true"
    if "[" in name:
        spans = [(int(low), int(high)) for low, high in re.findall(r"\[(\d+), (\d+)\]", name)]
        if "×" in name:
            return all(low <= x <= high for x, (low, high) in zip(eval(point), spans, strict=True))
        return any(low <= int(point) <= high for low, high in spans)
    if "{" in name:
        return int(point) in eval(name)
    bits = {f"bit{place}": int(digit) for place, digit in enumerate(reversed(point))}
    assert "bit" not in name or bits == features
    return bool(eval(name.translate(str.maketrans(_PYTHON)), {"x": int(point), **bits}))


@pytest.mark.parametrize(
    "spec",
    [
        "thresholds:12",
        "intervals:6",
        "unions:7,3",
        "singletons:4",
        "at-most:6,k=3",
        "all:4",
        "conjunctions:4",
        "disjunctions:bits=4",
        "parities:4",
        "halfspaces:3",
        "halfspaces:5",
        "rectangles:4,2",
        "rectangles:3",
        "random:20,7",
        "conjunctions:1",
    ],
)
def test_a_name_means_its_row(spec):
    hypotheses = og.hypothesis_class(spec)
    points = list(map(hypotheses.point_name, range(hypotheses.n_points)))
    features = [dict(zip(hypotheses.feature_names, row, strict=True)) for row in hypotheses.features]
    for row in range(0, len(hypotheses), 1 + len(hypotheses) // 150):
        name = hypotheses.hypothesis_name(row)
        assert [meaning(name, *each) for each in zip(points, features, strict=True)] == hypotheses.table[row].tolist()
    assert (hypotheses.point_names, hypotheses.hypothesis_names, hypotheses.spec) == (None, None, spec)


def test_a_real_target_is_written_as_a_formula():
    played = og.play(og.ClassificationGame("real-halfspaces:3", 30), "perceptron", "random")
    formula = str(played.witness).translate(str.maketrans(_PYTHON))
    probes = np.random.default_rng(0).uniform(-1, 1, (50, 3))
    assert [eval(formula, dict(zip(["x0", "x1", "x2"], x, strict=True))) for x in probes] == list(
        map(played.witness, probes)
    )


def test_files_give_points_by_number_and_a_frame_has_names_and_features(saved):
    game = og.ClassificationGame("conjunctions:4", 2)
    played = og.play(game, "halving", og.replay(saved("point,label\n10,1\n1,0\n"), game.hypotheses))
    frame = played.to_frame()
    assert frame[["instance", "point_name"]].to_numpy().tolist() == [[10, "1010"], [1, "0001"]]
    assert frame.filter(like="x:").to_dict("list") == {
        "x:bit0": [0, 1],
        "x:bit1": [1, 0],
        "x:bit2": [0, 0],
        "x:bit3": [1, 0],
    }
    own = og.hypothesis_class([[0, 1]], features=pd.DataFrame({"label": [2.5, 7.0]}))
    frame = og.play(og.ClassificationGame(own, 1), "halving", og.replay([[1, 1]], own)).to_frame()
    assert (frame["label"][0], frame["x:label"][0]) == (1, 7)


def test_a_person_may_type_a_name_or_a_number(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("(1, 2)\n1\n7\n1\n"))
    cli("play --as adversary --hypotheses rectangles:3 --horizon 2 --out game.json")
    assert og.Transcript.load(tmp_path / "game.json").instances.tolist() == [7, 7]


def test_a_long_transcript_prints_as_a_summary():
    game = og.ClassificationGame("intervals:11", 60)
    examples = [[3, 1], [7, 1], [2, 0], [8, 0], [7, 1]] + [[0, 0]] * 55
    played = og.play(game, og.simple_learner(lambda position: 0), og.replay(examples, game.hypotheses))
    assert [" ".join(line.split()) for line in str(played).splitlines()[1:]] == [
        "Mistakes after 60 rounds: 3.",
        "The target is [3, 7], which fits every label.",
        "The last mistake was in round 5.",
        "Of 5 points seen, those below carry every mistake.",
        "point label rounds mistakes last in round",
        "7 1 2 2 5",
        "3 1 1 1 1",
    ]
    assert "The target is [3, 7]" in played._repr_html_() and played._repr_html_().count("<tr>") == 3
    assert len(str(played[:40]).splitlines()) == 43


def test_the_command_sums_up_a_long_sequence(cli):
    shown = cli("attack --hypotheses conjunctions:4 --horizon 400 --learner perceptron --budget 200000")
    assert "The target is" in shown and "The last mistake was in round" in shown and not re.search(r"\bh\d", shown)


def test_the_summary_of_experts_follows_the_best_path():
    losses = 1 - np.eye(3)[[2] * 20 + [0] * 30]
    played = og.play(og.ExpertsGame(3, 50, switches=2), "ftl", og.replay(losses))
    assert played.witness.tolist() == [2] * 20 + [0] * 30
    assert "follows expert 2, then 0 from round 21. It loses 0, and the learner 21." in str(played)
    assert str(played).splitlines()[-1].split() == ["21", "to", "50", "0", "0", "20"]


def test_the_summary_of_a_gap_gives_the_rivals_loss():
    game = og.ExpertsGame(2, 50, switches=1)
    found = og.attack(game, "mwu", 100_000, versus="fixed-share").transcript
    alone = og.play(game, "fixed-share", og.replay(found.losses))
    assert f"The rival loses {round((alone.weights * alone.losses).sum(), 4):g}." in str(found)


@every_game
def test_every_game_is_summed_up(settings):
    game = game_of(settings | {"horizon": 41})
    shown = str(og.play(game, "consistent" if game.is_real else "mwu", "mixture"))
    assert "after 41 rounds" in shown and len(shown.splitlines()) <= 16


def test_orders_and_users_games_are_summed_up():
    for game, learner in [(og.OrderGame("blobs:50"), "perceptron"), (Staircase(4, 50), "constant")]:
        played = og.play(game, learner, "random" if isinstance(game, Staircase) else "by-class")
        assert f"The last mistake was in round {np.flatnonzero(played.rounds.gains)[-1] + 1}." in str(played)


@pytest.mark.parametrize("horizon", [3, 50])
def test_users_names_stay_text(horizon, tmp_path):
    names = ["$\\bad{$", "<script>", "\x1b[31m"]
    table = pd.DataFrame([[1, 1, 1], [0, 0, 0]], columns=names, index=["<b>\x1b$\\x{$", "none"])
    game = og.ClassificationGame(table, horizon)
    examples = [[point % 3, 1] for point in range(horizon)]
    played = og.play(game, og.simple_learner(lambda position: 0), og.replay(examples, game.hypotheses))
    og.draw(played, tmp_path / "picture.svg")
    for text in (played._repr_html_(), (tmp_path / "picture.svg").read_text()):
        assert "<script" not in text and "<b>" not in text and "$\\x{$" in text
    assert "\x1b" not in str(played) + played._repr_html_() and "<script>" in str(played)


def test_the_picture_marks_each_round_in_the_row_of_its_point():
    played = og.play(og.ClassificationGame("conjunctions:3", 400), "perceptron", "contrarian")
    paint(played.game, figure := Figure(), played)
    axes = figure.axes[1]
    names = {row: label.get_text() for row, label in zip(axes.get_yticks(), axes.get_yticklabels(), strict=True)}
    right, wrong = ({(round, names[row]) for round, row in marks.get_offsets()} for marks in axes.collections)
    assert right | wrong == {(t + 1, f"{point:03b}") for t, point in enumerate(played.instances)}
    assert len(wrong) == played.score
