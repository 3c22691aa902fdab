"""Game values and worst cases, against reference values and naive searches."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

import naive
import online_games as og
from catalogue import MODES, random_table


@pytest.mark.parametrize(
    ("spec", "horizon", "learner", "mistakes"),
    [
        ("intervals:11", None, "soa", 5),
        ("intervals:11", None, "halving", 6),
        ("intervals:5", None, "halving", 4),
        ("intervals:5", None, "halving:tie=1", 3),
        ("thresholds:9", 12, "consistent", 9),
    ],
)
def test_reference_worst_cases_come_with_their_sequence(spec, horizon, learner, mistakes):
    game = og.ClassificationGame(spec, horizon)
    worst = og.worst_case(game, learner)
    assert (worst.score, worst.exact) == (mistakes, True)
    assert og.play(game, learner, worst.transcript).score == mistakes
    assert (
        game.hypotheses.table[worst.transcript.witness, worst.transcript.instances] == worst.transcript.labels
    ).all()


@pytest.mark.parametrize(
    ("spec", "horizon", "mode", "noise", "value"),
    [
        *((f"thresholds:{n}", 8, "mixed", 0, v) for n, v in enumerate([1 / 2, 3 / 4, 1, 9 / 8], 1)),
        ("intervals:4", 10, "mixed", 0, 27 / 16),
        ("intervals:4", 14, "sampled", 0, 27 / 16),
        *(("thresholds:1", 2 * k + 3, "pure", k, 2 * k + 1) for k in range(4)),
        ("thresholds:1", 12, "mixed", 1, 1.749512),
        ("thresholds:1", 40, "mixed", 1, 7 / 4),
        ("intervals:11", 3, "pure", 0, 3),
    ],
)
def test_reference_classification_values(spec, horizon, mode, noise, value):
    assert og.minimax_value(og.ClassificationGame(spec, horizon, mode, noise)) == approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("d", "horizon", "value", "default", "tuned"),
    [
        (2, 10, 1.230469, 2.052565, 1.636792),
        (2, 100, 3.979462, 6.951443, 5.550906),
        (3, 10, 1.722656, 2.680211, 2.131224),
        (3, 20, 2.408026, 3.853211, 3.077184),
        (3, 100, 5.332479, None, None),
        (4, 20, 2.834498, 4.378317, 3.506112),
        (5, 12, 2.444477, None, None),
    ],
)
def test_reference_regrets(d, horizon, value, default, tuned):
    game = og.ExpertsGame(d, horizon)
    assert og.minimax_value(game) == approx(value, abs=1e-6)
    if default:
        assert og.worst_case(game, "mwu").score == approx(default, abs=1e-6)
        assert og.worst_case(game, "mwu:learning_rate=tuned").score == approx(tuned, abs=1e-6)


@pytest.mark.parametrize("horizon", range(1, 16))
def test_two_experts_follow_covers_formula(horizon):
    value = horizon * math.comb(horizon - 1, (horizon - 1) // 2) / 2**horizon
    assert og.minimax_value(og.ExpertsGame(2, horizon)) == approx(value)


def test_finer_losses_can_hurt_more_and_exact_says_so():
    game, learner = og.ExpertsGame(2, 10), "mwu:learning_rate=20"
    coarse, fine = og.worst_case(game, learner), og.worst_case(game, learner, loss_levels=3)
    assert (coarse.score, fine.score) == approx((2.5, 4.75), abs=5e-3)
    assert not coarse.exact and not fine.exact
    assert og.worst_case(og.ExpertsGame(2, 10, losses="binary"), learner).exact


@pytest.mark.parametrize("levels", [2, 3, 4])
def test_mwus_worst_case_equals_trying_every_sequence(levels):
    vectors = list(itertools.product(np.linspace(0, 1, levels), repeat=2))
    most = max(naive.hedge_regret(losses, 3) for losses in itertools.product(vectors, repeat=3))
    assert og.worst_case(og.ExpertsGame(2, 3), "mwu:learning_rate=3", levels).score == approx(most)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("learner", ["soa", "halving", "consistent"])
def test_worst_mistakes_equal_the_naive_search(seed, learner):
    table, horizon = random_table(seed), 2 + seed % 6
    expected = naive.worst_mistakes(naive.rows_of(table), horizon, getattr(naive, learner))
    assert og.worst_case(og.ClassificationGame(table, horizon), learner).score == expected


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("noise", [0, 1, 2, "any"])
def test_classification_value_equals_naive_search_and_minimax_players_attain_it(seed, mode, noise):
    table, horizon = random_table(seed, rows=6, points=3), 3 + seed % 4
    game = og.ClassificationGame(table, horizon, mode, noise)
    value = naive.classification_value(naive.rows_of(table), horizon, mode == "pure", noise)
    assert og.minimax_value(game) == approx(value)
    assert og.worst_case(game, "minimax").score == approx(value)
    if mode != "sampled":
        assert og.play(game, "mwu", "minimax").score >= value - 1e-9


@pytest.mark.parametrize(("d", "horizon"), [(1, 3), (2, 1), (2, 6), (3, 4), (4, 3)])
@pytest.mark.parametrize("mode", MODES)
def test_experts_value_equals_naive_search_and_minimax_players_attain_it(d, horizon, mode):
    game, value = og.ExpertsGame(d, horizon, mode), naive.experts_value(d, horizon, mode == "pure")
    assert og.minimax_value(game) == approx(value)
    assert og.worst_case(game, "minimax").score == approx(value)
    if mode != "sampled":
        assert og.play(game, "ftl" if mode == "pure" else "mwu", "minimax").score >= value - 1e-9


def test_the_minimax_learner_holds_on_fractional_losses():
    game = og.ExpertsGame(2, 5)
    assert og.worst_case(game, "minimax", loss_levels=3).score == approx(og.minimax_value(game))


def test_a_settled_point_counts_against_a_bad_learner():
    game = og.ClassificationGame([[0, 0], [0, 1]], horizon=4)
    assert og.worst_case(game, lambda seen: np.ones(len(seen), int)).score == 4


def test_secret_randomness_is_refused():
    rng, game = np.random.default_rng(0), og.ClassificationGame("thresholds:3")
    for learner in (lambda seen: rng.integers(2, size=len(seen)), og.simple_learner(lambda at: at.rng.integers(2))):
        with pytest.raises(og.InputError, match="different answers"):
            og.worst_case(game, learner)


def test_spent_budgets_carry_true_bounds():
    game = og.ExpertsGame(3, 17)
    for solve in (og.minimax_value, lambda game, **options: og.worst_case(game, "mwu", **options).score):
        with pytest.raises(og.BudgetExceeded) as stop:
            solve(game, budget=500)
        assert stop.value.lower <= solve(game) <= stop.value.upper
