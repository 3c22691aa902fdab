"""Gaps to a rival, in every form of a comparison."""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

import online_games as og
from learner_rules import PlainPerceptron
from online_agents import compare

GAME = og.ClassificationGame("intervals:5", horizon=12)


@pytest.mark.parametrize(
    ("game", "first", "second", "expected"),
    [
        (GAME, "halving", "soa", (1, 2)),
        (og.ClassificationGame("intervals:11", horizon=12), "halving", "soa", (3, 3)),
        (og.ExpertsGame(2, 8, losses="binary"), "ftl", "mwu", (3.589632, 1.820903)),
        (og.ExpertsGame(3, 5, losses="binary"), "ftl", "mwu", (3.045775, 1.859676)),
    ],
)
def test_the_gaps_are_those_of_brute_force(game, first, second, expected):
    over, under = compare(game, [first], [], versus=second).gaps(first)
    assert (over.score, under.score) == approx(expected, abs=1e-6) and over.exact and under.exact
    for gap, sign in ((over, 1), (under, -1)):
        own, rivals = (og.play(game, each, gap.transcript).score for each in (first, second))
        assert sign * (own - rivals) == approx(gap.score)


def test_a_gap_over_a_grid_of_losses_is_not_called_exact():
    result = compare(og.ExpertsGame(2, 8), ["ftl"], [], versus="mwu")
    assert "3.589632 (0/1 losses)" in str(result) and "(exact)" not in str(result)
    assert not result.to_frame().loc[0, "gap_exact"]


def test_every_form_has_both_gaps_with_their_sequences(tmp_path):
    result = compare(GAME, {"<b>": "halving", "best": "soa"}, ["tree"], versus="best", episodes=2)
    for shown in (str(result), "".join(ElementTree.fromstring(f"<p>{result._repr_html_()}</p>").itertext())):
        assert "Gap of <b> over best: 1 (exact)" in shown and "Gap of best over <b>: 2 (exact)" in shown
        assert shown.count("rival prediction") == 2
    result.save(tmp_path / "gaps.csv")
    stored, rivals = result.to_dict()["players"]
    row, rivals_row = csv.DictReader((tmp_path / "gaps.csv").read_text().splitlines())
    assert "gap" not in rivals and rivals_row["gap"] == "" and result.to_dict()["versus"] == row["versus"] == "best"
    for form in (stored, row, result.to_frame(columns="all").iloc[0]):
        for key, gap, sign in (("gap", 1, 1), ("reverse_gap", 2, -1)):
            moves = form[f"{key}_sequence"]
            moves = moves if isinstance(moves, dict) else json.loads(moves)
            replay = og.replay(np.c_[moves["instances"], moves["labels"]], GAME.hypotheses)
            short = GAME.replace(horizon=len(moves["labels"]))
            replayed = sign * (og.play(short, "halving", replay).score - og.play(short, "soa", replay).score)
            assert float(form[key]) == replayed == gap and str(form[f"{key}_exact"]) == "True"
    with pytest.raises(og.InputError, match="no gaps"):
        result.gaps("best")


def test_a_name_comes_before_a_spec_and_a_model_can_be_the_rival():
    named = compare(GAME, {"soa": "halving", "other": "halving"}, [], versus="soa")
    assert [gap.score for gap in named.gaps("other")] == [0, 0]
    game = og.ClassificationGame("conjunctions:2", horizon=5)
    ours, users = (compare(game, ["soa"], [], versus=each).gaps("soa") for each in ("perceptron", PlainPerceptron()))
    assert [gap.score for gap in ours] == [gap.score for gap in users]


@pytest.mark.parametrize("options", [{"budget": 1}, {"search": False}], ids=str)
def test_a_gap_that_was_not_searched_out_is_a_bracket(options):
    game = og.ClassificationGame("intervals:11", horizon=12)
    result = compare(game, ["halving"], [], versus="soa", **options)
    for gap in result.gaps("halving"):
        assert not gap.exact and gap.transcript.score <= 3 < gap.upper and str(gap) in str(result)
    assert result.gaps("halving")[0].upper <= result.grade("halving").upper
    assert result.to_frame()[["gap", "reverse_gap"]].isna().all(axis=None)


def test_the_command_takes_versus(cli):
    (player,) = cli("compare --hypotheses intervals:5 halving --versus soa --episodes 2 --json")["players"]
    assert (player["gap"], player["reverse_gap"]) == (1, 2)


def test_each_learner_faces_the_hardest_sequences_of_the_others():
    game, specs = og.ExpertsGame(6, 40), [f"mwu:learning_rate={rate}" for rate in (0.3, 0.31, 0.32, 0.33)]
    result = compare(game, specs, ["bernoulli"], budget=20_000)
    for spec in specs:
        scores = [og.play(game, spec, result.grade(other).transcript).score for other in specs]
        assert result.grade(spec).lower == approx(max(scores))


def test_a_gaps_sequence_is_shrunk_and_its_picture_shows_both_learners():
    gap, _ = compare(GAME, ["halving"], [], versus="soa").gaps("halving")
    assert gap.transcript.score == gap.score == 1 and len(gap.transcript) == 1
    assert any("predictions" in axes.get_title() for axes in og.draw(gap.transcript).axes)
