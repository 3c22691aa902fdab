"""`compare` with slow models, whose calls are limited, and with random ones, which get an estimate."""

import csv
import json
import random

import numpy as np
import pytest
from river import linear_model

import online_games as og
from online_agents import compare

GAME = og.ClassificationGame("thresholds:7", horizon=8)


def nearest(log, flips=0.0):
    """It copies the label of the nearest example."""

    def predict(history, x):
        log.append(1)
        label = min(history, key=lambda example: np.abs(example[0] - x).sum(), default=(0, 0))[1]
        return label ^ (random.random() < flips) if flips else label

    return og.stateful_learner(list, predict, lambda history, x, y: history.append((x, y)))


def policy(log):
    return lambda seen: (log.extend([1] * len(seen)), (seen[:, 0] > 0.4).astype(int))[1]


def language_model(log):
    return og.text_learner(lambda prompts: (log.extend(prompts), [str(len(each) % 2) for each in prompts])[1])


def river_model(log):
    class Counted(linear_model.Perceptron):
        def predict_proba_one(self, x):
            log.append(1)
            return super().predict_proba_one(x)

    return Counted


@pytest.mark.parametrize("make", [nearest, policy, language_model, lambda log: nearest(log, 0.1)])
@pytest.mark.parametrize(
    "options",
    [
        {"max_calls": 30},
        {"max_calls": 70, "versus": "soa"},
        {"max_calls": 90, "adversaries": ["random", "contrarian"]},
        {"max_calls": 200, "adversaries": ["random"], "versus": "soa", "search": False},
        {"max_calls": 1500, "adversaries": ["random"], "versus": "soa"},
    ],
    ids=str,
)
def test_every_call_is_counted_and_the_limit_holds(make, options):
    logs = [], []
    result = compare(GAME, {"mine": list(map(make, logs)), "soa": "soa"}, budget=500_000, **options)
    *seeds, soa = result.to_dict()["players"]
    assert [seed["calls"] for seed in seeds] == list(map(len, logs)) and soa["calls"] is None
    assert 0 < max(map(len, logs)) == result.to_frame().loc[0, "calls"] <= options["max_calls"]
    assert soa["worst_case"] == 3 and list(soa["means"]) == options.get("adversaries", [])


def test_a_model_of_ordered_data_keeps_the_limit():
    log = []
    result = compare(og.OrderGame("blobs:20"), {"mine": river_model(log)}, ["file-order"], max_calls=300)
    assert len(log) <= result.to_dict()["players"][0]["calls"] <= 300 and len(result.grade("mine").transcript) == 20


@pytest.mark.parametrize("is_compared", [True, False])
def test_two_models_in_one_gap_each_have_their_own_count(is_compared):
    logs = [], [], []
    first, second, rival = nearest(logs[0]), policy(logs[1]), nearest(logs[2])
    learners = {"first": first, "second": second} | ({"rival": rival} if is_compared else {})
    stored = compare(GAME, learners, versus=rival, max_calls=400).to_dict()
    assert [*(player["calls"] for player in stored["players"][:2]), stored["versus_calls"]] == list(map(len, logs))
    assert max(map(len, logs)) <= 400 and stored["players"][0]["gap_sequence"]["score"] == 0


def test_alone_a_model_is_attacked_as_attack_would():
    found = og.attack(GAME, nearest([]), max_calls=60)
    grade = compare(GAME, {"mine": nearest([])}, max_calls=60).grade("mine")
    assert grade.score == found.score == og.play(GAME, nearest([]), grade.transcript).score


def test_the_episodes_fit_in_half_the_calls_and_the_hardest_counts():
    result = compare(GAME, {"mine": nearest([])}, ["random", "contrarian"], max_calls=170)
    assert result.to_dict()["episodes"] == 5
    assert result.grade("mine").score >= result.to_frame("episodes")["score"].max()
    assert " calls\n" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adversaries": ["random"], "max_calls": 31}, "raise it to 32"),
        ({"adversaries": ["random"], "episodes": 50, "max_calls": 100}, "raise it to 800, or use fewer episodes"),
        ({"versus": "soa", "max_calls": 63}, "raise it to 64"),
        ({"max_calls": 0}, "max_calls"),
    ],
)
def test_what_cannot_fit_is_refused_before_any_call(options, message):
    log = []
    with pytest.raises(og.InputError, match=message):
        compare(GAME, [nearest(log)], **options)
    assert not log


def test_the_limits_that_refusals_name_are_enough():
    assert compare(GAME, {"mine": nearest([])}, ["random"], max_calls=32).grade("mine").transcript
    assert all(gap.transcript for gap in compare(GAME, {"m": nearest([])}, versus="soa", max_calls=64).gaps("m"))


def test_the_command_takes_max_calls(cli):
    command = "compare --hypotheses conjunctions:2 python:river.linear_model:Perceptron soa --max-calls 50 --json"
    mine, soa = cli(command)["players"]
    assert 0 < mine["calls"] <= 50 and soa["means"] == {}


def test_a_random_learners_estimate_is_in_every_form_and_is_no_bound(tmp_path):
    game = og.ExpertsGame(2, 6, "pure", "binary")
    result = compare(game, ["mwu", "ftl"], [], versus="ftl")
    grade, (stored, _) = result.grade("mwu"), result.to_dict()["players"]
    truth = og.play(game.replace(mode="mixed"), "mwu", grade.transcript).score
    assert (
        grade.interval[0] < truth < grade.interval[1]
        and truth > 0.9 * og.attack(game.replace(mode="mixed"), "mwu").score
    )
    assert (stored["worst_case"], stored["worst_case_bounds"], stored["hardest"]) == (None, [3, 6], None)
    for suffix in ("csv", "tex", "md", "svg"):
        result.save(tmp_path / f"result.{suffix}")
    row = next(csv.DictReader((tmp_path / "result.csv").read_text().splitlines()))
    for form in (stored, row, result.to_frame().iloc[0]):
        assert [float(form[f"estimate{part}"]) for part in ("", "_low", "_high")] == [grade.estimate, *grade.interval]
        assert float(form["gap_estimate"]) == result.gaps("mwu")[0].estimate and str(form["gap_exact"]) == "False"
    assert json.loads(row["estimate_sequence"])["losses"] == stored["estimate_sequence"]["losses"]
    marked = f"{grade.estimate:.4g} (estimate; 95"
    for text in (str(result), result._repr_html_()):
        assert marked in text and "Hardest sequence found for mwu" not in text
    for suffix, mark in (("tex", r"\textsuperscript{c}"), ("md", "<sup>c</sup>")):
        text, figure = (tmp_path / f"result.{suffix}").read_text(), f"{grade.estimate:.3f}"
        assert figure + mark in text and f"{mark} Estimated mean on one sequence: {figure}, with 95" in text
    assert "Sequence with the highest mean found for mwu" in str(result)
    assert "estimate, with 95% interval" in (tmp_path / "result.svg").read_text()


@pytest.mark.slow
def test_seeds_have_an_estimate_only_if_each_has_one():
    result = compare(og.ExpertsGame(2, 4, "pure"), {"all": ["mwu", "mwu:learning_rate=2"], "some": ["mwu", "ftl"]}, [])
    estimates = result.to_frame()["estimate"]
    assert estimates[0] == pytest.approx(result.to_frame("seeds")["estimate"][:2].mean()) and np.isnan(estimates[1])
