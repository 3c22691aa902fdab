import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

import online_games as og

CLASSES = {"real-thresholds": 1, "real-intervals": 2, "real-halfspaces:1": 2, "real-halfspaces:3": 4}
COIN = og.simple_learner(lambda position: position.rng.integers(2))


@pytest.mark.parametrize("spec", CLASSES)
def test_dimensions_and_certificates(spec):
    assert og.vc_dimension(spec) == CLASSES[spec]
    assert og.littlestone_dimension(spec) == math.inf
    assert og.shatters(spec, og.shattered_set(spec))
    assert og.shatters(spec, og.shattered_tree(spec, 6))
    deep = og.shattered_tree(spec, 5000)
    assert deep.point([1] * 4999) != deep.point([1] * 4998)


def test_one_point_more_is_not_shattered():
    assert not og.shatters("real-thresholds", [0.2, 0.7])
    assert not og.shatters("real-intervals", [0.2, 0.5, 0.7])
    assert not og.shatters("real-halfspaces:2", [(0, 0), (0, 1), (1, 0), (1, 1)])


@pytest.mark.parametrize("spec", ["real-thresholds", "real-intervals", "real-halfspaces:2"])
@pytest.mark.parametrize("learner", ["consistent", "perceptron", COIN])
@pytest.mark.slow
def test_bisection_forces_a_thousand_mistakes_and_has_an_exact_witness(spec, learner):
    transcript = og.play(og.ClassificationGame(spec, 1000), learner, "bisection")
    assert transcript.score == 1000
    witness = transcript.witness
    for x, label in zip(transcript.instances, transcript.labels, strict=True):
        if spec == "real-thresholds":
            assert isinstance(x, Fraction) and (x <= witness.theta) == label
        elif spec == "real-intervals":
            assert (witness.low <= x <= witness.high) == label
        else:
            assert (witness.weights[0] * x[0] + witness.weights[1] * x[1] + witness.bias >= 0) == label


@pytest.mark.parametrize("seed", range(30))
def test_halfspace_realizability_agrees_with_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    points, labels = rng.integers(-3, 4, (6, 2)), rng.integers(2, size=6)
    signed = (1 - 2 * labels)[:, None] * np.column_stack([points, np.ones(6)])
    separable = linprog(np.zeros(3), signed, -np.ones(6), bounds=(None, None)).success
    game = og.ClassificationGame("real-halfspaces:2", 6)
    adversary = og.replay(np.column_stack([points, labels]), game.hypotheses)
    if separable:
        assert (og.play(game, "consistent", adversary).labels == labels).all()
    else:
        with pytest.raises(og.InputError, match="breaks realizability"):
            og.play(game, "consistent", adversary)


@pytest.mark.parametrize("adversary", ["bisection", "contrarian", "random"])
@pytest.mark.parametrize(("p", "margin"), [(1, 0.3), (2, 0.25), (3, 0.4)])
def test_perceptrons_margin_bound(adversary, p, margin):
    transcript = og.play(og.ClassificationGame(f"real-halfspaces:{p},margin={margin}", 150), "perceptron", adversary)
    assert 0 < transcript.score <= (p + 1) / margin**2 < 150
    normal = np.array([*transcript.witness.weights, transcript.witness.bias])
    normal = (normal / max(abs(normal))).astype(float)
    heights = np.array([[*x, 1] for x in transcript.instances], float) @ normal / np.linalg.norm(normal)
    assert ((2 * transcript.labels - 1) * heights >= margin - 1e-9).all()


@pytest.mark.parametrize("spec", ["real-thresholds", "real-intervals"])
def test_float32_actions_never_run_out_on_the_line(spec):
    def middle(seen):
        return np.tile(np.float32([0.25, 1]), (len(seen), 1))

    assert og.play(og.ClassificationGame(spec, 300), COIN, middle).score == 300


def test_refusals_give_reasons():
    with pytest.raises(og.InputError, match="needs a horizon"):
        og.ClassificationGame("real-thresholds")
    with pytest.raises(og.InputError, match=r"infinite.*intervals:n"):
        og.play(og.ClassificationGame("real-intervals", 5), "soa", "bisection")
    with pytest.raises(og.InputError, match="bisection"):
        og.worst_case(og.ClassificationGame("real-intervals", 5), "consistent")
