"""Whatever prints a bound rounds it outward."""

import math
import re

import numpy as np
import pytest

import online_games as og
from online_agents.grading.cells import estimate_cell
from online_agents.grading.reports import benchmark_text
from online_agents.grading.seeds import Spread
from online_games.core.records.grades import Grade
from online_games.core.rounding import outward


@pytest.mark.parametrize("digits", [1, 4, 7])
def test_printed_bounds_hold_the_number_and_are_one_step_apart(digits):
    for value in np.random.default_rng(0).normal(size=300) * np.logspace(-8, 12, 300):
        low, high = map(float, outward(value, value, digits).split(" to "))
        assert low <= value <= high and high - low <= 1.001 * abs(value) * 10.0 ** (1 - digits)


def test_noise_and_the_ends_of_the_range_are_left_alone():
    assert outward(5 - 1e-12, 0.1 + 0.2, 7) == "5 to 0.3"
    assert outward(-math.inf, -0.0) == "-inf to 0"
    assert outward(5e-324, math.inf) == "4.941e-324 to inf"


def test_grades_intervals_and_errors_print_bounds_that_hold():
    low, high = 2 / 3, 7 / 3  # the nearest digits would move both inward
    estimated = Grade(low, high, "", of_random_learner=True, estimate=1.5, interval=(low, high))
    assert "≥ 0.6666666, ≤ 2.333334" in str(estimated)
    for text in (str(estimated), estimate_cell(Spread([estimated])).text):
        assert "interval 0.6666 to 2.334" in text
    assert "between 0.666666 and 2.33334." in str(og.BudgetExceeded("it", 1, low, high))


@pytest.mark.parametrize(
    ("kind", "printed"),
    [({}, "0.667 0.333"), ({"solved": False}, "≥ 0.666 ≥ 0.333"), ({"score_is_upper_bound": True}, "≤ 0.667 ≤ 0.334")],
)
def test_a_benchmarks_scores_are_rounded_as_the_bounds_that_they_are(kind, printed):
    task = {"name": "task", "scores": [2 / 3, 1 / 3], "raw_scores": [2, 1], "mean": 0.5} | kind
    text = benchmark_text({"algorithm": "mine", "suite": 1, "seeds": [0, 1], "tasks": [task]})
    assert printed in re.sub(" +", " ", text)
