"""Each baseline keeps the bound that the manual states, by a search that takes no theorem on trust."""

import math

import pytest

import naive
import online_games as og
from online_games.core.baselines.catalogue import baselines_of

LN3 = math.log(3)
INTERVALS = og.ClassificationGame("intervals:7", horizon=12)  # 29 hypotheses
LDIM = naive.littlestone(naive.rows_of(INTERVALS.hypotheses.table))
NOISY = og.ClassificationGame("thresholds:3", horizon=12, noise=1)
AGNOSTIC = og.ClassificationGame("thresholds:2", horizon=6, mode="mixed", noise="any")
THREE = og.ExpertsGame(3, 10, losses="binary")
SHIFTING = og.ExpertsGame(2, 7, losses="binary", switches=1)

THEOREMS = [
    (og.ClassificationGame("thresholds:6", horizon=9), "consistent", 6),
    (INTERVALS, "halving", math.log2(29)),
    (INTERVALS, "halving:tie=1", math.log2(29)),
    (INTERVALS, "soa", LDIM),
    (INTERVALS, "conservative:soa", LDIM),
    (INTERVALS, "minimax", LDIM),
    (NOISY, "binomial-weights", max(q for q in range(30) if 2**q <= 4 * (1 + q))),
    (AGNOSTIC, "agnostic-soa", math.sqrt(6 * math.log(1 + 6) / 2)),
    (AGNOSTIC, "mwu", math.sqrt(2 * 6 * LN3)),
    (og.ClassificationGame("disjunctions:3", horizon=14), "winnow", 2 + 3 * 3 * (1 + math.log2(3))),
    (THREE, "mwu", math.sqrt(2 * 10 * LN3)),
    (THREE, "mwu:learning_rate=tuned", math.sqrt(10 * LN3 / 2)),
    (THREE, "mwu:learning_rate=anytime", lambda t, best: math.sqrt(t * LN3)),
    (THREE, "mwu:learning_rate=0.7", lambda t, best: LN3 / 0.7 + 0.7 * t / 8),
    (THREE, "mwu:learning_rate=0.7", lambda t, best: (0.7 * best + LN3) / (1 - math.exp(-0.7)) - best),
    (THREE, "ftl", lambda t, best: t - t // 3),
    (THREE.replace(horizon=6), "adahedge", lambda t, best: math.sqrt(t * LN3) + 4 / 3 * LN3 + 2),
    (THREE.replace(horizon=6), "regret-matching", lambda t, best: math.sqrt(3 * t)),
    (SHIFTING, "fixed-share:learning_rate=1,share=0.2", math.log(2 * 2 / 0.2) - 5 * math.log(0.9) + 7 / 8),
    (THREE, "fixed-share", math.sqrt(10 * LN3 / 2)),
    (THREE, "minimax", 1.722657),
]


@pytest.mark.parametrize(("game", "learner", "bound"), THEOREMS)
def test_a_theorem_is_proved(game, learner, bound):
    verdict = og.check(game, learner, bound).require(proof=True)
    assert verdict.method == "exhaustive search"


def test_the_perceptron_bound_is_not_refuted():
    game = og.ClassificationGame("real-halfspaces:1,margin=0.4", horizon=20)
    assert og.check(game, "perceptron", 2 / 0.4**2, budget=300_000).require().slack < 2 / 0.4**2


def test_every_baseline_has_a_theorem_here():
    checked = {learner.partition(":")[0] for _, learner, _ in THEOREMS} | {"perceptron"}
    games = (INTERVALS, NOISY, AGNOSTIC, THREE, SHIFTING)
    assert {name for game in games for name in baselines_of(game, "learner").usual()} <= checked
