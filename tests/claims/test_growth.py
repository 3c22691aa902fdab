"""Attacks at several sizes, and the commands for claims."""

import math
import sys

import pytest
from matplotlib.figure import Figure

import online_games as og


def test_a_budget_that_is_no_whole_number_is_refused():
    with pytest.raises(og.InputError, match="budget"):
        og.growth(og.ExpertsGame(2, 4), "mwu", [2], budget="many")


def test_horizons_give_the_published_values():
    game = og.ExpertsGame(2, losses="binary")
    grown = og.growth(game, "mwu", [100, 10], lambda t, best: math.sqrt(t * math.log(2) / 2))
    frame = grown.to_frame()
    assert frame["size"].tolist() == [10, 100]
    assert frame["worst_case"].tolist() == pytest.approx([2.052565, 6.951443])
    assert frame["value"].tolist() == pytest.approx([1.230469, 3.979462])
    assert frame["bound"].tolist() == pytest.approx([1.861649, 5.887050])
    assert frame["broken"].all()
    assert frame["worst_case_exact"].all()


@pytest.mark.parametrize(
    ("make", "learner", "sizes"),
    [
        (lambda n: og.ClassificationGame(f"conjunctions:{n}", 60), "perceptron", [3, 7]),
        (lambda d: og.ExpertsGame(d, 8, losses="binary"), "mwu:learning_rate=1", [2, 12]),
    ],
)
def test_each_attack_starts_from_the_last(make, learner, sizes):
    small, large = og.growth(make, learner, sizes, budget=200_000).grades.values()
    carried = next(score for name, score in large.beside.items() if name == "Replay")
    assert large.score >= carried >= small.score > 0


def test_the_plot_tells_exact_points_from_bounds(tmp_path):
    grown = og.growth(
        lambda n: og.ClassificationGame(f"conjunctions:{n}", 300), "perceptron", [2, 5], 40, budget=100_000
    )
    axes = Figure().add_subplot()
    grown.plot(tmp_path / "growth.svg", ax=axes)
    lines = {line.get_label(): line.get_xydata().tolist() for line in axes.lines}
    assert lines["forced, exact"] == [[2, 12]]
    assert lines["forced, a lower bound"] == [[5, grown.grades[5].score]]
    assert lines["the game's value, exact"] == [[2, 3], [5, 6]]
    assert lines["claimed bound"] == [[2, 40], [5, 40]]


def test_a_random_learner_is_drawn_as_an_estimate():
    grown = og.growth(og.ExpertsGame(2, mode="pure", losses="binary"), "mwu", [2, 3], budget=100_000)
    labels = grown.plot().axes[0].get_legend_handles_labels()[1]
    assert [label for label in labels if "value" not in label] == ["estimated mean, with its 95% interval"]


def test_each_size_may_have_its_own_learner():
    grown = og.growth(og.ClassificationGame("thresholds:7"), {5: "soa", 6: "consistent"}, [5, 6])
    assert [grade.score for grade in grown.grades.values()] == [3, 6]
    with pytest.raises(og.InputError, match="no learner for the size 7"):
        og.growth(og.ClassificationGame("thresholds:7"), {5: "soa"}, [5, 7])


def test_the_growth_command(cli, tmp_path):
    found = cli("growth --sizes 2,3 --horizon 10 --losses binary --learner mwu --plot a.png --out a.json --json")
    assert [size["worst_case"] for size in found["sizes"]] == pytest.approx([2.052565, 2.680211])
    assert (tmp_path / "a.png").exists()
    assert "12" in cli("growth --hypotheses real-thresholds --horizons 4,12 --learner consistent --budget 1000")
    assert "exists" in cli("growth --sizes 2 --learner mwu --out a.json", status=1)
    assert "without its size" in cli("growth --hypotheses intervals:5 --sizes 2 --learner soa", status=1)


def test_the_check_command_exits_with_1_on_a_refuted_claim(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "claimed", raising=False)
    (tmp_path / "claimed.py").write_text("def bound(t, best):\n    return (0.7 * t) ** 0.5\n")
    command = "check --experts 2 --horizon 20 --losses binary --bound python:claimed:bound --learner"
    assert cli(f"{command} mwu:learning_rate=anytime --json")["status"] == "proved"
    assert cli(f"{command} ftl --out witness.json", status=1) == ""
    assert og.Transcript.load(tmp_path / "witness.json").losses.tolist() == [[1, 0]]
    assert "a number" in cli("check --experts 2 --learner mwu --bound sqrt(t)", status=1)


def test_the_attack_command_takes_a_rival_a_limit_and_a_random_learner(cli, tmp_path, monkeypatch):
    assert cli("attack --hypotheses intervals:5 --horizon 12 --learner soa --versus halving --json")["worst_case"] == 2
    found = cli("attack --experts 2 --horizon 4 --mode pure --learner mwu --budget 100000 --out found --json")
    assert found["interval"][0] < found["estimate"] < found["interval"][1]
    assert found["worst_case"] is None
    limited = cli("attack --data blobs:20 --learner python:river.linear_model:PAClassifier --max-calls 90 --json")
    assert 40 <= limited["calls"] <= 90


def test_an_order_goes_on_from_a_transcript():
    game = og.OrderGame("blobs:12")
    grades = og.growth(lambda window: game.replace(window=window), "perceptron", [1, 3], budget=20_000).grades
    assert grades[3].score >= grades[1].score
    assert og.attack(game, "perceptron", 1, start=grades[3]).score >= grades[3].score
