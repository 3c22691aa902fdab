"""Shorter and plainer witnesses, and parts of transcripts."""

import numpy as np
import pytest

import naive
import online_games as og
from learner_rules import PlainPerceptron


def test_idle_rounds_go_and_the_mistakes_stay():
    game = og.ClassificationGame("intervals:11", horizon=200)
    played = og.play(game, "halving", "random", seed=3)
    plain = og.shrink(game, "halving", played)
    assert plain.score == played.score > 2
    assert len(plain) <= 2 * played.score
    assert og.play(game, "halving", plain).score == plain.score
    for round in range(len(plain)):
        rest = og.fixed_sequence(np.delete(plain.labels, round), np.delete(plain.instances, round))
        assert og.play(game, "halving", rest).score < plain.score


def test_a_conservative_learner_keeps_only_its_mistakes_on_fewer_points():
    game = og.ClassificationGame("conjunctions:4", horizon=150)
    played = og.play(game, PlainPerceptron(), "random", seed=1)
    plain = og.shrink(game, PlainPerceptron(), played)
    assert len(plain) == plain.score == played.score
    assert len(set(plain.instances)) < len(set(played.instances))


def test_losses_become_0_and_1():
    game = og.ExpertsGame(3, 40)
    played = og.play(game, "mwu", og.fixed_sequence(np.random.default_rng(0).random((40, 3)) * [0.6, 1, 1]))
    plain = og.shrink(game, "mwu", played)
    assert set(plain.losses.ravel()) == {0, 1}
    assert len(plain) < 15
    assert naive.hedge_regret(plain.losses, np.sqrt(2 * np.log(3) / 40)) == pytest.approx(plain.score)
    assert plain.score >= played.score


def test_keep_says_what_must_stay_true():
    game = og.ClassificationGame("thresholds:9", horizon=30)
    played = og.attack(game, "consistent").transcript
    assert len(og.shrink(game, "consistent", played, keep=4)) == 4
    point = played.instances[3]
    plain = og.shrink(game, "consistent", played, keep=lambda each: each.score >= 2 and point in each.instances)
    assert (len(plain), plain.score, point in plain.instances) == (2, 2, True)
    with pytest.raises(og.InputError, match="does not meet"):
        og.shrink(game, "consistent", played, keep=10)


@pytest.mark.parametrize(
    ("game", "learner"),
    [
        (og.ClassificationGame("real-halfspaces:2", horizon=25), "perceptron"),
        (og.ClassificationGame("intervals:4", horizon=25, mode="sampled", noise="any"), "mwu"),
        (og.OrderGame((np.arange(24.0).reshape(12, 2), [0, 1, 1] * 4), window=3), "majority"),
    ],
)
def test_any_game_shrinks(game, learner):
    played = og.play(game.in_expectation(), learner, "random")
    plain = og.shrink(game, learner, played)
    assert len(plain) < len(played)
    assert og.play(game.in_expectation(), learner, plain).score == pytest.approx(plain.score)
    assert plain.score >= played.score - 1e-9


def test_a_gap_shrinks():
    game = og.ClassificationGame("intervals:11", horizon=12)
    found = og.attack(game, "halving", versus="soa")
    plain = og.shrink(game, "halving", found.transcript, versus="soa")
    assert (plain.score, len(plain) < 12) == (3, True)
    with pytest.raises(og.InputError, match="versus"):
        og.shrink(game, "halving", found.transcript)


def fragile():
    """It breaks once the second expert has lost three times."""
    return og.stateful_learner(np.zeros(3), lambda totals: [1, 0, 0 / int(totals[1] < 3)], np.ndarray.__iadd__)


def test_a_failure_is_shrunk():
    game = og.ExpertsGame(3, 60)
    for run in (lambda: og.attack(game, fragile()), lambda: og.attack(game, "mwu", versus=fragile())):
        with pytest.raises(og.LearnerFailed, match="round 4") as caught:
            run()
        assert isinstance(caught.value.__cause__, ZeroDivisionError)
        assert "mwu" not in str(caught.value)
        assert caught.value.transcript.losses[:3].tolist() == [[0, 1, 0]] * 3
    with pytest.raises(og.LearnerFailed) as caught:
        og.play(game, fragile(), og.fixed_sequence(np.random.default_rng(0).random((60, 3)) / 4))
    assert len(caught.value.transcript) > 15
    assert len(og.shrink(game, fragile(), caught.value.transcript)) == 4


def test_a_slice_is_a_game_of_its_own(tmp_path):
    game = og.ExpertsGame(3, 12)
    played = og.play(game, "mwu", "bernoulli")
    assert played[:5].scores.tolist() == played.scores[:5].tolist()
    late = played[4:]
    assert late.score == pytest.approx((late.weights * late.losses).sum() - played.losses[4:].sum(axis=0).min())
    late.save(tmp_path / "late.json")
    assert og.Transcript.load(tmp_path / "late.json") == late
    assert og.play(game.replace(horizon=100), "ftl", played[:5]).losses.tolist() == played.losses[:5].tolist()
    with pytest.raises(og.InputError, match="none of"):
        played[20:]
    with pytest.raises(TypeError, match="slice"):
        played[3]
    order = og.play(og.OrderGame((np.eye(6), [0, 1] * 3), window=2), "majority", "file-order")
    with pytest.raises(og.InputError, match="rules"):
        order[3:]


def test_a_fixed_sequence_is_checked():
    with pytest.raises(og.InputError, match="`instances` and `outcomes`"):
        og.play(og.ClassificationGame("thresholds:3"), "soa", og.fixed_sequence([1, 0]))
    with pytest.raises(og.InputError, match="round 2"):
        og.play(og.ClassificationGame("thresholds:3"), "soa", og.fixed_sequence([1, 0], [1, 1]))
