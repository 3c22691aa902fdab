"""The race of targets: each of its methods alone beats chance, and together they reach the reference figures."""

import copy
import math
import pickle
import threading

import numpy as np
import pytest
from river import forest, linear_model
from sklearn.linear_model import SGDClassifier

import online_games as og
from learner_rules import MarginPerceptron, PlainPerceptron
from online_games.classification.search.rollouts import race
from online_games.classification.search.rollouts.drift import drifted
from online_games.classification.search.rollouts.rollout import RolloutGame
from online_games.classification.search.rollouts.rules import GREEDY_RULES
from online_games.classification.search.rollouts.traits import Points
from online_games.core.match import rounds
from online_games.core.players import Purpose
from online_games.core.probes import probe_of
from online_games.search.attempt import attempting
from online_games.search.improvers import improve

every_seed = pytest.mark.parametrize("seed", range(3))
CLOSE_CALLS = GREEDY_RULES[0]._replace(patience=0)


def by_plain_loop(game, model, found):
    """The mistakes of a River-style model on the sequence, which some hypothesis must label."""
    hypotheses, points, labels = game.hypotheses, found.transcript.instances, found.transcript.labels
    assert (hypotheses.table[:, points] == labels).all(axis=1).any()
    mistakes = 0
    for point, label in zip(points, labels, strict=True):
        x = dict(zip(hypotheses.feature_names, hypotheses.features[point].tolist(), strict=True))
        mistakes += bool(model.predict_one(x)) != label
        model.learn_one(x, bool(label))
    return mistakes


def by_chance(game, learner, games, seed):
    """The best of this many games of random points, labelled by a random target or against the prediction."""
    learner, rng = og.make_player(learner, game, "learner"), np.random.default_rng(seed)
    adversaries = (og.make_player(name, game, "adversary") for name in ("random", "contrarian"))
    return max(sum(each.gains for each in rounds(game, learner, other, games, rng)).max() for other in adversaries)


def raced(game, learner, budget, seed=0, only_greedy=False):
    improver = race.TargetRace(game)
    improver.seed = (seed,)
    return improve.alone(
        game, og.make_player(learner, game, "learner"), budget, improver=improver, only_greedy=only_greedy
    ), improver


def one_target(spec, number, horizon):
    hypotheses = og.hypothesis_class(spec)
    return og.ClassificationGame(og.hypothesis_class(hypotheses.table[[number]], features=hypotheses.features), horizon)


def rolled_out(attempt, number, rule):
    points = Points(attempt.game.hypotheses, 0)
    return list(RolloutGame(attempt, points, points.target(number), rule).roll_out())[-1]


def attempt_on(game, learner):
    return attempting(game, og.make_player(learner, game, "learner"), None)


@every_seed
def test_one_greedy_pass(seed):
    game = og.ClassificationGame("halfspaces:4", 300)
    with attempt_on(game, "perceptron") as attempt:
        played = rolled_out(attempt, 428, CLOSE_CALLS)
    assert played.score >= 120 > by_chance(game, "perceptron", 200, seed)


@every_seed
def test_scouting_finds_a_rare_hard_target(seed):
    game = og.ClassificationGame("halfspaces:4", 300)
    found, improver = raced(game, "perceptron", None, seed, only_greedy=True)
    assert improver.spent < 1_500_000 and found.score >= 115 > by_chance(game, "perceptron", 200, seed)


@every_seed
def test_tuning(seed, monkeypatch):
    monkeypatch.setattr(race, "_BEAM_SHARE", 0)
    game = one_target("disjunctions:8", 253, 60)
    (greedy, _), (tuned, improver) = (raced(game, "winnow", 1_200_000, seed, only) for only in (True, False))
    assert tuned.score >= 27 > max(greedy.score, by_chance(game, "winnow", improver.steps, seed))


@every_seed
def test_the_beam_that_drifts(seed):
    bits = og.hypothesis_class("parities:6").features
    game = og.ClassificationGame(og.hypothesis_class([bits.sum(axis=1) >= 5], features=bits), 400)
    with attempt_on(game, "perceptron") as attempt:
        points, greedy = Points(game.hypotheses, 0), rolled_out(attempt, 0, CLOSE_CALLS)
        found = drifted(attempt, points, points.target(0), greedy, 32, np.random.default_rng(seed))
    assert found.score >= 300 > max(greedy.score, by_chance(game, "perceptron", 500, seed))


def test_right_rounds_and_wrong_labels_are_used():
    game = og.ClassificationGame("conjunctions:3", 200)
    assert raced(game, MarginPerceptron, None, only_greedy=True)[0].score > 55  # mistakes alone give at most 37
    noisy = raced(game.replace(noise=3), "perceptron", None, only_greedy=True)[0]
    assert (
        noisy.score > 37
        and (noisy.transcript.labels != game.hypotheses.table[:, noisy.transcript.instances]).sum(axis=1).min() <= 3
    )


class Locked(PlainPerceptron):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


class Impressionable(PlainPerceptron):
    """Each question changes it."""

    def predict_one(self, x):
        self.bias += 0.01
        return super().predict_one(x)


@pytest.mark.parametrize(
    "learner",
    [
        Locked,
        Impressionable,
        linear_model.LogisticRegression(),
        SGDClassifier(random_state=0),
        og.stateful_learner(np.zeros(3), lambda w, x: w @ x > 1, lambda w, x, y: w.__iadd__((y - (w @ x > 1)) * x / 4)),
        og.simple_learner(lambda position: position.version_space[0, position.instance]),
    ],
)
def test_any_kind_of_learner(learner):
    game = og.ClassificationGame("halfspaces:3", 40)
    found, _ = raced(game, learner, 400_000)
    assert og.play(game, learner, found.transcript).score == found.score > og.play(game, learner, "random").score


@pytest.mark.parametrize("learner", ["perceptron", PlainPerceptron, linear_model.Perceptron()])
def test_a_probe_finds_the_first_point_that_it_gets_wrong(learner):
    game, points = og.ClassificationGame("halfspaces:3", 9), np.arange(8)
    probe = probe_of(og.make_player(learner, game, "learner").view(Purpose.SEARCH), game)
    probe.step(3, 1)
    assert probe.first_wrong(points, np.ones(8, int)) is None and probe.first_wrong(points, points != 5) == 5


def test_a_model_that_breaks_late_is_reported_with_its_sequence():
    class Brittle(PlainPerceptron):
        def predict_one(self, x):
            return math.nan if self.bias < -5 else super().predict_one(x)

    with pytest.raises(og.LearnerFailed) as caught:
        raced(og.ClassificationGame("halfspaces:4", 300), Brittle, 2_000_000)
    assert len(caught.value.transcript) > 12


def test_the_steps_depend_on_neither_the_budget_nor_a_slack_horizon():
    game = og.ClassificationGame("disjunctions:5", 2000)
    (whole, uncut), (_, longer) = (raced(game.replace(horizon=n), "winnow", 300_000) for n in (2000, 10**6))
    learner, resumed = og.make_player("winnow", game, "learner"), race.TargetRace(game)
    while resumed.steps < uncut.steps:
        before, resumed = resumed.steps, pickle.loads(pickle.dumps(resumed))
        improve.alone(game, learner, 500, improver=resumed)  # which mostly cuts a step short
        if resumed.steps == before:
            improve.alone(game, learner, improver=resumed, leg=1)
    assert whole.score > 0
    for other in (longer, resumed):
        assert (other.steps, other.spent) == (uncut.steps, pytest.approx(uncut.spent))
        assert [each.best for each in other._contenders] == [each.best for each in uncut._contenders]


def test_it_goes_on_from_a_given_sequence():
    game = og.ClassificationGame("thresholds:10", 3000)
    start, _ = raced(game, "perceptron", None, only_greedy=True)
    improver = race.TargetRace(game)
    improver.go_on_from(start.transcript)
    improve.alone(game, og.make_player("perceptron", game, "learner"), improver=improver, leg=1)
    assert improver._contenders[0].best.score == start.score


def test_a_class_with_more_points_than_the_rules_look_at():
    game = og.ClassificationGame("singletons:3000", 30)
    found, _ = raced(game, og.simple_learner(lambda position: position.instance % 2), 1_000_000)
    assert found.score == 30


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hypotheses", "learner", "model", "least", "seed"),
    [
        ("conjunctions:5", "perceptron", PlainPerceptron, 160, 0),
        ("conjunctions:6", "perceptron", PlainPerceptron, 280, 1),
        ("conjunctions:6", PlainPerceptron(), PlainPerceptron, 250, 2),
        ("conjunctions:4", MarginPerceptron(), MarginPerceptron, 125, 0),
    ],
)
def test_reference_attacks(hypotheses, learner, model, least, seed):
    game = og.ClassificationGame(hypotheses, 600)
    found = og.attack(game, learner, seed=seed)
    assert by_plain_loop(game, model(), found) == found.score >= least


@pytest.mark.slow
def test_a_users_margin_perceptron_is_graded_exactly():
    game = og.ClassificationGame("conjunctions:3", 600)
    found = og.attack(game, MarginPerceptron())
    assert found.exact and by_plain_loop(game, MarginPerceptron(), found) == found.score == 68


@pytest.mark.slow
def test_a_seeded_forest():
    game, model = og.ClassificationGame("conjunctions:4", 60), forest.ARFClassifier(seed=0)
    found = og.attack(game, model)
    at_random = max(og.play(game, model, "random", seed=seed).score for seed in range(10))
    assert by_plain_loop(game, copy.deepcopy(model), found) == found.score > at_random
