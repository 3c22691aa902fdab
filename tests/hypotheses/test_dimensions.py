import math

import numpy as np
import pytest

import naive
import online_games as og
from catalogue import random_table

# Daga and Ramu, "How many mistakes does it take to learn an interval?": the first n with each dimension.
FIRST_INTERVALS = [1, 2, 4, 6, 9, 13, 19, 27, 39, 55, 79, 111, 159]


@pytest.mark.parametrize("n", [*range(1, 40), 54, 55, 78, 79, 110, 111, 158, 159])
def test_intervals_have_their_published_dimension(n):
    bare = np.array(og.hypothesis_class(f"intervals:{n}").table)
    assert og.littlestone_dimension(bare) == sum(first <= n for first in FIRST_INTERVALS)


@pytest.mark.parametrize(
    ("spec", "dimension"),
    [
        *((f"thresholds:{n}", int(math.log2(n + 1))) for n in (1, 2, 3, 6, 7, 62, 63, 255)),
        *((f"singletons:{n}", 1) for n in (2, 9)),
        *((f"at-most:9,{k}", k) for k in range(5)),
        *((f"parities:{n}", n) for n in range(1, 7)),
        *((f"conjunctions:{n}", n + 1) for n in range(1, 6)),
        *((f"unions:{n}", d) for n, d in enumerate([1, 2, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8], 1)),
        *((f"halfspaces:{p}", d) for p, d in enumerate([2, 3, 6, 9], 1)),
    ],
)
def test_reference_dimensions_come_with_a_valid_tree(spec, dimension):
    tree = og.shattered_tree(spec)
    assert og.littlestone_dimension(spec) == tree.depth == dimension
    assert og.shatters(spec, tree)


@pytest.mark.parametrize("seed", range(60))
def test_dimensions_equal_the_naive_ones(seed):
    table = random_table(seed, rows=70, points=8)
    rows, ldim, vc = naive.rows_of(table), og.littlestone_dimension(table), og.vc_dimension(table)
    assert (ldim, vc) == (naive.littlestone(rows), naive.vc(rows))
    assert vc <= ldim <= math.log2(len(rows))
    assert og.shatters(table, og.shattered_tree(table))
    assert og.shatters(table, og.shattered_set(table))


def test_the_checker_rejects_false_certificates():
    assert og.shatters("thresholds:3", og.StrategyTree([1, 0, 2]))
    assert not og.shatters("thresholds:3", og.StrategyTree([1, 2, 0]))
    assert not og.shatters("intervals:5", [0, 2, 4])
    assert not og.shatters("all:3", [1, 1])
    with pytest.raises(og.InputError, match="complete tree"):
        og.StrategyTree([0, 1])


def test_a_spent_budget_carries_true_bounds():
    spec = "random:3000,40,0.15,seed=5"
    with pytest.raises(og.BudgetExceeded, match="budget") as stop:
        og.littlestone_dimension(spec, budget=100)
    assert 1 <= stop.value.lower <= og.littlestone_dimension(spec) <= stop.value.upper


def test_full_caches_change_no_answer(monkeypatch):
    monkeypatch.setattr("online_games.hypotheses.littlestone._CACHE_BYTES", 300)
    table = np.random.default_rng(99).random((90, 9)) < 0.3
    assert og.worst_case(og.ClassificationGame(table), "soa").score == naive.littlestone(naive.rows_of(table))
