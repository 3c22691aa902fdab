"""Claimed bounds, against planted bugs, the baselines' theorems and a naive search."""

import itertools
import json
import math

import numpy as np
import pytest

import naive
import online_games as og
from learner_rules import PlainPerceptron

TWO_EXPERTS = og.ExpertsGame(2, 200, losses="binary")


def anytime_bound(t, best):
    return math.sqrt(t * math.log(2))


def hedge(rate=lambda t: 2 * math.sqrt(math.log(2) / t), lead=lambda before, added: before + added):
    def predict(model):
        first = 1 / (1 + math.exp(rate(model["t"]) * model["lead"]))
        return [first, 1 - first]

    def update(model, losses):
        model.update(t=model["t"] + 1, lead=lead(model["lead"], float(losses[0] - losses[1])))

    return og.stateful_learner({"t": 1, "lead": 0.0}, predict, update)


BUGS = {
    "wrong sign": (hedge(rate=lambda t: -2 * math.sqrt(math.log(2) / t)), 2),
    "last loss only": (hedge(lead=lambda before, added: added), 7),
    "no square root": (hedge(rate=lambda t: 2 * math.log(2) / t), 8),
    "clipped": (hedge(lead=lambda before, added: max(-3, min(3, before + added))), 17),
    "stopped clock": (hedge(rate=lambda t: 2 * math.sqrt(math.log(2))), 20),
    "halved rate": (hedge(rate=lambda t: math.sqrt(math.log(2) / t)), 38),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_refuted_by_a_shortest_witness(bug):
    learner, shortest = BUGS[bug]
    verdict = og.check(TWO_EXPERTS, learner, anytime_bound)
    assert (verdict.status, len(verdict.transcript), bool(verdict)) == ("refuted", shortest, False)
    slack = anytime_bound(shortest, 0) - og.play(TWO_EXPERTS, learner, verdict.transcript).score
    assert verdict.slack == pytest.approx(slack)
    assert slack < 0
    assert verdict.proved_rounds < shortest


@pytest.mark.parametrize("horizon", [25, pytest.param(200, marks=pytest.mark.slow)])
def test_the_correct_hedge_is_proved(horizon):
    verdict = og.check(TWO_EXPERTS.replace(horizon=horizon), hedge(), anytime_bound).require(proof=True)
    assert (verdict.status, verdict.moves, verdict.proved_rounds) == ("proved", "0/1 losses", horizon)
    assert verdict.slack == pytest.approx(math.sqrt(math.log(2)) - 0.5)


def naive_slacks(experts, horizon, rate, bound):
    """The least slack after each round."""
    least = np.full(horizon, np.inf)
    for cells in itertools.product((0, 1), repeat=experts * horizon):
        losses = np.reshape(cells, (horizon, experts))
        for t in range(1, horizon + 1):
            slack = bound(t, losses[:t].sum(axis=0).min()) - naive.hedge_regret(losses[:t], rate)
            least[t - 1] = min(least[t - 1], slack)
    return least


@pytest.mark.parametrize("seed", range(8))
def test_verdicts_are_those_of_a_naive_search(seed):
    rate, base, per_round, per_loss = np.random.default_rng(seed).uniform([0.3, 0.6, 0, -0.3], [3, 1.2, 0.2, 0.3])
    experts, horizon = (2, 5) if seed % 2 else (3, 3)

    def bound(t, best):
        return base + per_round * t + per_loss * best * (t > 2)

    verdict = og.check(og.ExpertsGame(experts, horizon, losses="binary"), f"mwu:learning_rate={rate}", bound)
    least = naive_slacks(experts, horizon, rate, bound)
    if least.min() < 0:
        assert (verdict.status, len(verdict.transcript)) == ("refuted", 1 + (least < 0).argmax())
    else:
        assert (verdict.status, verdict.slack) == ("proved", pytest.approx(least.min()))


@pytest.mark.parametrize("seed", range(4))
def test_a_number_is_kept_just_up_to_the_naive_worst_case(seed):
    game = og.ClassificationGame(np.random.default_rng(seed).random((12, 5)) < 0.4, horizon=6)
    worst = naive.worst_mistakes(naive.rows_of(game.hypotheses.table), 6, naive.consistent)
    assert og.check(game, "consistent", worst).status == "proved"
    assert len(og.check(game, "consistent", worst - 1).transcript) == worst


def test_a_bound_counts_after_every_round_and_not_only_the_last():
    game = og.ExpertsGame(2, 10, losses="binary")
    verdict = og.check(game, "mwu", lambda t: 0.9 if t == 3 else math.inf)
    assert (verdict.status, len(verdict.transcript)) == ("refuted", 3)
    assert json.loads(json.dumps(verdict.to_dict(), allow_nan=False))["bounds"] == [None, None, 0.9]


def test_best_is_the_loss_of_the_best_hypothesis():
    game = og.ClassificationGame("thresholds:1", horizon=9, noise=2)
    assert og.check(game, "binomial-weights", lambda t, best: 2 * best + 1).status == "proved"
    verdict = og.check(game, "binomial-weights", lambda t, best: best + 1)
    labels = verdict.transcript.labels
    assert (verdict.transcript.score, min(labels.sum(), (1 - labels).sum())) == (3, 1)


def test_rounding_alone_never_refutes():
    game = og.ExpertsGame(3, 6, losses="binary")
    worst = og.worst_case(game, "mwu").score
    rate = np.float32(math.sqrt(2 * math.log(3) / 6))

    def in_float32(position):
        weights = np.exp(-rate * position.gaps.astype(np.float32))
        return weights / weights.sum()

    for learner in ("mwu", og.simple_learner(in_float32)):
        verdict = og.check(game, learner, np.float32(worst))
        assert (verdict.status, verdict.slack) == ("proved", pytest.approx(0, abs=1e-6))
        assert verdict.slack >= 0
        assert og.check(game, learner, worst - 1e-5).status == "refuted"


def test_fractional_losses_are_tried_after_a_proof_on_the_grid():
    assert og.check(og.ExpertsGame(2, 10, losses="binary"), "mwu:learning_rate=20", 3).status == "proved"
    verdict = og.check(og.ExpertsGame(2, 10), "mwu:learning_rate=20", 3)
    assert verdict.status == "refuted"
    assert (verdict.transcript.losses % 1).any()


def test_a_game_too_large_to_cover_is_open():
    verdict = og.check(og.ExpertsGame(6, 40), "mwu", 7.2, budget=150_000).require()
    assert verdict.status == "open"
    assert verdict.slack == pytest.approx(7.2 - og.play(verdict.game, "mwu", verdict.transcript).score)
    assert 0 < verdict.slack < 1.5
    assert 0 < verdict.proved_rounds < 40
    with pytest.raises(AssertionError, match="open"):
        verdict.require(proof=True)


def test_the_shortcuts_of_an_attack_prove_what_no_search_of_all_rounds_could():
    verdict = og.check(og.ClassificationGame("intervals:64"), "halving", 10, budget=2_000_000)
    assert (verdict.status, verdict.slack) == ("proved", 0)


@pytest.mark.parametrize(
    ("game", "learner", "bound"),
    [
        (og.ExpertsGame(2, 30), "ftl", 2),
        (og.ClassificationGame("intervals:11"), "halving", 5),
        (og.ClassificationGame("conjunctions:2", horizon=30), PlainPerceptron(), 7),
        (og.ClassificationGame("real-halfspaces:2", horizon=20), "perceptron", 6),
        (og.OrderGame((np.arange(40.0).reshape(20, 2), [0, 1] * 10)), "majority", 6),
    ],
)
def test_require_fails_with_a_table_and_a_program_that_fails_too(game, learner, bound):
    verdict = og.check(game, learner, bound, budget=1_000_000)
    with pytest.raises(AssertionError, match=r"(?s)refuted.*round .* bound\n.*og\.play"):
        verdict.require()
    with pytest.raises(AssertionError, match=str(verdict.transcript.score)):
        exec(verdict.python(), {"game": game, "learner": learner})


@pytest.mark.parametrize(
    ("bound", "message"),
    [
        ("3", "a number"),
        (math.nan, "a number"),
        (lambda: 3, "lambda t, best"),
        (lambda t, best: 1 / best, "t=1, best=0"),
    ],
)
def test_a_bad_bound_is_refused(bound, message):
    with pytest.raises(og.InputError, match=message):
        og.check(TWO_EXPERTS, "mwu", bound)


def test_a_random_learner_is_never_proved():
    seldom = og.simple_learner(lambda position: [1, 0] if np.random.random() < 1e-9 else [0.5, 0.5])
    with pytest.raises(og.InputError, match="random"):
        og.check(og.ExpertsGame(2, 4), seldom, 10)


def test_a_crash_is_reported_with_a_plain_sequence():
    with pytest.raises(og.LearnerFailed) as caught:
        og.check(TWO_EXPERTS, hedge(rate=lambda t: 1 / (5 - t)), 100)
    assert caught.value.transcript.losses.tolist() == [[0, 0]] * 5


def test_with_switches_best_is_the_loss_of_the_best_path():
    game = og.ExpertsGame(2, 8, losses="binary", switches=1)
    assert og.check(game, "mwu", 4.340924).status == "proved"
    assert og.check(game, "mwu", 4.3409).status == "refuted"
    verdict = og.check(game, "mwu", lambda t, best: 100 if best else 3)
    first, second = verdict.transcript.losses.T
    paths = [a[:t].sum() + b[t:].sum() for a, b in ((first, second), (second, first)) for t in range(8)]
    assert (verdict.status, min(paths)) == ("refuted", 0)


class LooselyBounded(og.Score):
    def __init__(self, most, unit=1):
        self.most, self.unit = most, unit

    def update(self, game, state, played, memory):
        return self.unit * game.learner_loss(played), memory

    def bounds(self, game, rounds):
        return 0, self.most


@pytest.mark.parametrize("most", [100, 1e18, math.inf])
def test_a_verdict_does_not_depend_on_how_loose_a_scores_bounds_are(most):
    game = og.ClassificationGame("intervals:5").with_score(LooselyBounded(most))
    assert og.check(game, "halving", 4).status == "proved"
    assert og.check(game, "halving", lambda t: 3.5 if t > 5 else math.inf).slack == -0.5


def test_a_score_too_large_for_the_allowance_is_refused():
    with pytest.raises(og.InputError, match="scale LooselyBounded"):
        og.check(og.ClassificationGame("intervals:5").with_score(LooselyBounded(math.inf, 1e12)), "halving", 4e12)


def test_a_default_argument_of_a_bound_is_not_taken_for_best():
    game = og.ClassificationGame("intervals:5")
    assert og.check(game, "halving", lambda t, most=4: most).status == "proved"
    assert og.check(game, "halving", lambda t, best=4: best).status == "refuted"


def test_the_program_of_an_infinite_bound_runs():
    with pytest.raises(AssertionError):
        exec(og.check(og.ClassificationGame("intervals:5"), "halving", -math.inf).python(), {})


def test_an_open_verdict_names_a_memory_that_cannot_be_searched():
    class Memorizer(og.Learner):
        def start(self, game, size, rng):
            return [{} for _ in range(size)]

        def act(self, game, state, instances, memory, rng):
            return np.array([seen.get(x, 0) for seen, x in zip(memory, instances, strict=True)]), memory

        def remember(self, game, state, played, memory):
            return [seen | {x: y} for seen, x, y in zip(memory, played.instances, played.outcomes, strict=True)]

    verdict = og.check(og.ClassificationGame("intervals:3", 5), Memorizer(), 3, 50_000)
    assert verdict.status == "open" and "Nothing is proved, since Memorizer's memory" in str(verdict)
