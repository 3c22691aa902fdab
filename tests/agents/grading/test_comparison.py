import csv
import json

import numpy as np
import pytest
from pytest import approx

import naive
import online_games as og
from catalogue import every_game, game_of, random_table
from online_agents import compare


def players(*arguments, **options):
    return {player["name"]: player for player in compare(*arguments, **options).to_dict()["players"]}


@every_game
def test_every_game_compares_its_baselines(settings, monkeypatch):
    monkeypatch.setattr("online_games.search.cross_entropy._GENERATIONS", 1)
    monkeypatch.setattr("online_games.search.cross_entropy._POPULATION", 16)
    comparison = compare(game_of(settings), episodes=4)
    for player in json.loads(json.dumps(comparison.to_dict(), allow_nan=False))["players"]:
        lower, upper = player["worst_case_bounds"]
        assert lower <= upper and player["name"] in str(comparison)
        assert player["hardest"] is None or player["hardest"]["score"] <= lower + 1e-6


def test_worst_cases_distances_and_means(trained_learner):
    spec = f"trained:{trained_learner}"
    result = players(og.ClassificationGame("intervals:5"), ["soa", "halving", spec])
    assert [(p["worst_case"], p["distance"]) for p in result.values()] == [(3, 0), (4, 1), (3, 0)]
    assert result["soa"]["first_slip"] is None
    assert result[spec]["means"]["tree"] == {"mean": 3, "low": 3, "high": 3}


@pytest.mark.parametrize("seed", range(25))
def test_the_first_slip_is_the_first_mistake_that_costs_no_dimension(seed):
    game = og.ClassificationGame(random_table(seed, rows=20), horizon=12)
    result = players(game, ["consistent"], [])["consistent"]
    rows, slips = naive.rows_of(game.hypotheses.table), []
    for t, (x, said, y) in enumerate(
        zip(*map(result["hardest"].get, ("instances", "predictions", "labels")), strict=True)
    ):
        before, rows = rows, naive.side(rows, x, y)
        slips += [t + 1] * (said != y and naive.littlestone(rows) == naive.littlestone(before))
    assert (result["first_slip"] or {}).get("round") == (slips[0] if result["distance"] else None)


def test_the_interval_covers_the_true_mean_about_as_often_as_it_claims():
    game = og.ExpertsGame(2, 10)  # the comb's expected regret is the game's value
    means = [players(game, ["ftl"], ["comb"], seed=seed, episodes=100)["ftl"]["means"]["comb"] for seed in range(100)]
    assert 88 <= sum(mean["low"] <= 1.230469 <= mean["high"] for mean in means) < 100


def test_losses_on_a_grid_are_not_called_exact():
    result = players(og.ExpertsGame(2, 10), ["mwu"], [], loss_levels=3)["mwu"]
    assert (result["worst_case_exact"], result["worst_case_method"]) == (False, "3 loss levels")
    assert result["distance"] == approx(result["worst_case"] - 1.230469, abs=1e-6)
    assert result["first_slip"]["value_given_up"] > 0


def test_past_the_search_soa_is_exact_by_theorem_and_others_have_bounds():
    result = players(og.ClassificationGame("intervals:40"), ["soa", "halving:tie=1"], budget=200_000)
    assert (result["soa"]["worst_case"], result["soa"]["hardest"]["score"]) == (9, 9)
    game = og.ClassificationGame("intervals:48", 100)  # Ldim is 9, and Consistent errs at most once on each point
    result = players(game, ["consistent"], [], budget=1)["consistent"]
    lower, upper = result["worst_case_bounds"]
    assert 9 <= lower <= 48 < upper and (result["worst_case"], result["worst_case_exact"]) == (None, False)
    hardest = og.replay(np.c_[result["hardest"]["instances"], result["hardest"]["labels"]], game.hypotheses)
    assert og.play(game, "consistent", hardest).score == lower


def test_a_worst_case_that_equals_the_horizon_says_so(tmp_path):
    comparison = compare(og.ClassificationGame("thresholds:9", horizon=5), ["consistent", "soa"], [])
    assert [player["worst_case_capped"] for player in comparison.to_dict()["players"]] == [True, False]
    assert str(comparison).count("capped by the horizon") == 1
    comparison.save(tmp_path / "result.csv")
    assert [row["worst_case_capped"] for row in csv.DictReader((tmp_path / "result.csv").read_text().splitlines())] == [
        "True",
        "False",
    ]


def test_a_learner_that_draws_in_secret_gets_bounds_and_no_sequence():
    result = players(og.ExpertsGame(2, 10, "pure"), ["mwu"], ["cover"])["mwu"]
    assert (result["worst_case"], result["worst_case_bounds"], result["hardest"]) == (None, [5, 10], None)


def test_files_are_versioned_and_names_stay_text(tmp_path):
    name = "=1+1 [bold]$\\x$"
    comparison = compare(og.ExpertsGame(2, 4), {name: "mwu"}, {"@" + name: og.replay(np.eye(2)[[0, 1, 0, 1]])})
    for suffix in ("json", "csv", "png", "svg"):
        comparison.save(tmp_path / f"result.{suffix}")
    assert json.loads((tmp_path / "result.json").read_text()) == json.loads(json.dumps(comparison.to_dict()))
    (row,) = csv.DictReader((tmp_path / "result.csv").read_text().splitlines())
    assert (row["format_version"], row["name"], row["adversary"]) == ("1", "'" + name, "'@" + name)
    assert name in str(comparison) and name in (tmp_path / "result.svg").read_text()


def test_an_adversary_that_beats_the_grid_raises_the_worst_case():
    game, learner = og.ExpertsGame(2, 10), "mwu:learning_rate=20"
    result = players(game, [learner], [og.worst_case(game, learner, loss_levels=3).transcript])[learner]
    assert result["worst_case"] is None and result["worst_case_bounds"][0] == approx(4.75, abs=5e-3)


def test_no_game_behind_the_means_is_harder_than_the_hardest_sequence(monkeypatch):
    monkeypatch.setattr("online_agents.grading.episodes._CELLS_PER_BATCH", 600)  # several batches
    game = og.ClassificationGame("conjunctions:3", horizon=40)
    result = compare(game, ["perceptron"], ["contrarian"], search=False)
    (player,) = result.to_dict()["players"]
    assert player["worst_case_bounds"][0] == player["hardest"]["score"] == result.to_frame("episodes")["score"].max()
    assert player["worst_case_method"] == "one of the games against contrarian"


def test_a_printed_sequence_ends_with_its_last_mistake():
    text = str(compare(og.ClassificationGame("thresholds:3", horizon=30), ["soa"], []))
    assert text.endswith("The score does not change after round 2.") and "\n3 " not in text
