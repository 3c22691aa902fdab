"""Results as DataFrames, figures and notebook tables."""

from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import naive
import online_games as og
from catalogue import python
from online_agents import compare, train


@pytest.fixture(scope="module")
def comparison():
    return compare(og.ClassificationGame("intervals:5"), ["soa", "halving"], ["random", "contrarian"], episodes=30)


def test_a_classification_transcript_has_a_row_for_each_round():
    game = og.ClassificationGame(pd.DataFrame([[0, 0], [1, 0], [1, 1]], columns=["a", "b"]), horizon=2)
    frame = og.play(game, "consistent", og.replay([[1, 0], [0, 1]], game.hypotheses)).to_frame()
    assert frame.to_dict("list") == {
        "round": [1, 2],
        "instance": [1, 0],
        "point_name": ["b", "a"],
        "prediction": [0, 0],
        "label": [0, 1],
        "gain": [0, 1],
        "score": [0, 1],
    }
    real = og.play(og.ClassificationGame("real-thresholds", 2), "consistent", "bisection").to_frame()
    assert real["instance"].tolist() == [Fraction(1, 2), Fraction(3, 4)]


def test_an_experts_transcript_has_columns_for_each_expert():
    losses = np.random.default_rng(0).random((6, 2))
    frame = og.play(og.ExpertsGame(2, 6), "mwu:learning_rate=1", og.replay(losses)).to_frame()
    assert frame[["loss_0", "loss_1"]].to_numpy() == approx(losses)
    assert frame["score"].tolist() == approx([naive.hedge_regret(losses[:t], 1) for t in range(1, 7)])
    assert "draw" in og.play(og.ExpertsGame(2, 3, "sampled"), "mwu", "cover").to_frame()


def test_the_three_frames_of_a_comparison_agree(comparison):
    players, episodes, rounds = map(comparison.to_frame, ("players", "episodes", "rounds"))
    assert players[["learner", "worst_case", "worst_case_exact"]].to_numpy().tolist() == [
        ["soa", 3, True],
        ["halving", 4, True],
    ]
    keys = ["learner", "adversary", "episode"]
    assert (len(episodes), len(rounds)) == (2 * 2 * 30, 2 * 2 * 30 * 8) and not rounds.duplicated(
        [*keys, "round"]
    ).any()
    assert rounds.groupby(keys, sort=False)["gain"].sum().tolist() == episodes["score"].tolist()
    assert rounds.query("round == 8")["score"].tolist() == episodes["score"].tolist()
    for player in comparison.to_dict()["players"]:
        scores = episodes.query("learner == @player['name'] and adversary == 'random'")["score"]
        interval = naive.interval(scores)
        assert list(player["means"]["random"].values()) == approx([scores.mean(), *interval])
        assert player["episodes"] == 30
    with pytest.raises(og.InputError, match="Did you mean 'rounds'"):
        comparison.to_frame("round")


def test_the_plot_shows_the_means_and_their_bands(comparison, tmp_path, monkeypatch):
    figure = comparison.plot(tmp_path / "rounds.png", kind="rounds")
    scores = (
        comparison.to_frame("rounds").query("learner == 'halving' and adversary == 'random'").groupby("round")["score"]
    )
    hardest, against_random, _ = figure.axes
    assert [line.get_ydata()[-1] for line in hardest.lines] == [3, 4]
    assert against_random.lines[1].get_ydata()[1:] == approx(scores.mean().to_numpy())
    band = against_random.collections[1].get_paths()[0].vertices
    assert band[band[:, 0] == 4, 1].max() == approx(naive.interval(scores.get_group(4))[1])
    assert (tmp_path / "rounds.png").read_bytes()[:4] == figure._repr_png_()[:4] == b"\x89PNG"


def test_batches_and_the_limit_on_rounds_change_no_mean(monkeypatch):
    monkeypatch.setattr("online_agents.grading.episodes._CELLS_PER_BATCH", 14)
    monkeypatch.setattr("online_games.core.limits.COMPARISON_ROUNDS", 10)
    result = compare(og.ExpertsGame(2, 4), ["mwu"], ["bernoulli"], episodes=20)
    scores, mean = result.to_frame("episodes")["score"], result.to_dict()["players"][0]["means"]["bernoulli"]
    assert (mean["low"], mean["high"]) == approx(naive.interval(scores))
    with pytest.raises(og.InputError, match="fewer episodes"):
        result.to_frame("rounds")


def test_a_comparison_without_adversaries_has_empty_episodes():
    result = compare(og.ExpertsGame(2, 4), ["mwu"], [])
    assert [len(result.to_frame(rows)) for rows in ("players", "episodes", "rounds")] == [1, 0, 0]
    assert len(result.plot().axes) == 1


def test_a_runs_frame_is_its_learning_curve():
    run = train(og.ClassificationGame("thresholds:3"), "adversary", "soa", seed=3, steps=1)
    frame = run.to_frame()
    assert list(zip(frame["steps"], frame["score"], strict=True)) == run.curve and set(frame["seed"]) == {3}
    assert "<td>soa</td>" in run._repr_html_() and run.plot().axes[0].lines[0].get_ydata()[0] == run.curve[0][1]


def test_notebook_tables_keep_names_as_text():
    name = "<script>$x$&"
    game = og.ClassificationGame(pd.DataFrame([[0, 0], [1, 0], [1, 1]], columns=[name, "b"]))
    worst = og.worst_case(game, "soa")
    for result in (worst, worst.transcript, compare(game, {name: "soa"}, episodes=2)):
        page = ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")
        assert name in [cell.text for cell in page.iter("td")] and not list(page.iter("script"))


def test_pandas_is_imported_only_for_a_frame():
    script = """
import sys, online_agents, online_games as og
result = online_agents.compare(og.ExpertsGame(2, 2), ["mwu"], episodes=2)
print(result, result._repr_html_())
assert "pandas" not in sys.modules
sys.modules["pandas"] = None
result.to_frame()
"""
    assert 'pip install ".[pandas]"' in python("-c", script, check=False).stderr
