"""Every 95% interval of a mean score covers the true mean about that often, or more."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import online_games as og
from online_agents import compare
from online_agents.grading.episodes import play_episodes
from online_agents.grading.tables import _mean_text
from online_games.core.numeric.intervals import interval


@pytest.mark.parametrize("size", [0.05, 1, 20, -20])
@pytest.mark.parametrize("count", [2, 5, 30, 200])
def test_a_score_of_any_size_is_covered_however_rare(count, size):
    """The coverage is summed over every possible sample."""
    hits, chances = np.arange(count + 1), np.geomspace(1e-4, 0.5, 200)[:, None]
    low, high = np.array([interval(size * (np.arange(count) < each), *sorted([0, size])) for each in hits]).T
    covers = (low <= size * chances) & (size * chances <= high)
    coverage = (stats.binom.pmf(hits, count, chances) * covers).sum(axis=1)
    assert coverage.min() > 0.93 and coverage.mean() > 0.95


@pytest.mark.parametrize("count", [5, 30, 400])
@pytest.mark.parametrize(
    ("law", "least", "most"),
    [
        (stats.binom(12, 0.0003), 0, 12),
        (stats.binom(12, 0.003), 0, 12),
        (stats.binom(12, 0.05), 0, 12),
        (stats.binom(12, 0.3), 0, 12),
        (stats.binom(12, 0.5), 0, 12),
        (stats.expon(0, 10), 0, 1000),
        (stats.norm(-20, 10), -1000, 1000),
    ],
)
def test_skewed_and_negative_scores_are_covered(law, least, most, count):
    samples = law.rvs((1000, count), random_state=0).astype(float)
    low, high = np.array([interval(scores, least, most) for scores in samples]).T
    assert ((low <= law.mean()) & (law.mean() <= high)).mean() > 0.935


def test_an_ordinary_score_has_nearly_students_interval():
    scores = np.random.default_rng(0).normal(20, 10, 200)
    student = stats.t.interval(0.95, 199, scores.mean(), stats.sem(scores))
    assert 1 < np.ptp(interval(scores, -1000, 1000)) / np.ptp(student) < 1.15


def test_scores_that_differ_only_by_rounding_are_alike():
    chance = stats.binomtest(0, 10).proportion_ci().high
    assert interval(np.array([0.3, 0.1 + 0.2] * 5), 0, 50) == approx((0.3 - 0.3 * chance, 0.3 + 49.7 * chance))


class SeldomBad(og.Adversary):
    """In one game of 60 the first expert loses every round, and in the others nobody loses."""

    def start(self, game, size, rng):
        return (rng.random(size) < 1 / 60,)

    def answer(self, game, state, instances, predictions, memory, rng):
        return np.outer(memory[0], [1.0, 0.0])


def test_the_band_covers_a_rare_score_in_every_round():
    game, truth = og.ExpertsGame(2, 6, "pure", "binary"), np.arange(1, 7) / 60
    first = og.make_player(lambda seen: np.zeros(len(seen), int), game, "learner")
    plays = [play_episodes(game, first, SeldomBad(), 150, seed, False) for seed in range(200)]
    assert np.mean([(each.lows <= truth) & (truth <= each.highs) for each in plays], axis=0).min() > 0.935


@pytest.mark.parametrize("is_fresh", [False, True])
def test_a_players_own_generator_counts_as_a_draw(is_fresh):
    own = np.random.default_rng(0)
    seldom = og.simple_adversary(lambda position: [(np.random.default_rng() if is_fresh else own).random() < 1e-9, 0])
    result = compare(og.ExpertsGame(2, 1, "pure", "binary"), ["ftl"], {"seldom": seldom}, episodes=10, search=False)
    mean = result.to_dict()["players"][0]["means"]["seldom"]
    assert (mean["mean"], mean["high"]) == approx((0, stats.binomtest(0, 10).proportion_ci().high))


def test_a_printed_margin_is_not_rounded_away():
    assert _mean_text(0.00052, 0.00037, 0.00067) == "0.00052 ± 0.00015"
    assert _mean_text(2.5, 2.25, 2.6) == "2.500 [2.25, 2.6]"
