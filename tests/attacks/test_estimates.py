"""Grades in expectation, for learners that are random."""

import itertools
import random

import numpy as np
import pytest
from river import forest

import online_games as og

GAME = og.ClassificationGame("thresholds:7", horizon=12)


def flipping(chance, draw):
    return og.simple_learner(lambda p: (p.version_space[:, p.instance].mean() > 0.5) != (draw(p) < chance))


def expectation(game, transcript, chance):
    halving = og.play(game, "halving", transcript).score
    return halving * (1 - chance) + (len(transcript) - halving) * chance


@pytest.mark.parametrize("at", [300, 3000])
def test_ctrl_c_keeps_a_random_learners_sequence_and_estimates_its_mean(at):
    calls = itertools.count(1)

    def draw(position):
        if next(calls) == at:
            raise KeyboardInterrupt
        return position.rng.random()

    found = og.attack(GAME, flipping(0.05, draw), budget=1_000_000)
    assert found.interrupted and found.runs >= 2 and found.interval[0] <= found.estimate <= found.interval[1]


@pytest.mark.parametrize("source", ["ours", "global", "its own"])
@pytest.mark.slow
def test_a_learner_that_flips_some_answers_gets_a_sequence_and_an_estimate(source):
    own = np.random.default_rng(0)
    random.seed(0)
    draw = {"ours": lambda p: p.rng.random(), "global": lambda p: random.random(), "its own": lambda p: own.random()}
    found = og.attack(GAME, flipping(0.05, draw[source]), budget=3_000_000)
    assert expectation(GAME, found.transcript, 0.05) == pytest.approx(3 * 0.95 + 9 * 0.05)
    low, high = found.interval
    assert low < found.estimate < high < low + 0.25
    assert abs(found.estimate - 3.3) < high - low
    assert (found.lower, found.upper, found.exact, found.number) == (3, 12, False, None)
    assert "estimate" in str(found)


def test_a_fixed_learner_has_no_estimate():
    found = og.attack(GAME, "halving")
    assert (found.estimate, found.interval) == (None, None)


def test_drawing_mwu_has_the_mean_of_mixed_mwu():
    game = og.ExpertsGame(2, 10, mode="pure", losses="binary")
    found = og.attack(game, "mwu")
    mean = og.play(game.replace(mode="mixed"), "mwu", found.transcript).score
    assert 0.97 * 2.052565 < mean < 2.052566
    assert found.interval[0] < mean < found.interval[1]
    assert og.attack(game, "mwu").interval == found.interval != og.attack(game, "mwu", seed=1).interval


def test_the_luck_of_the_search_does_not_enter_the_estimate():
    coin = og.simple_learner(lambda p: p.rng.random() < 0.5)
    found = [og.attack(GAME.replace(horizon=4), coin, 300_000, seed) for seed in range(5)]
    assert np.mean([each.estimate for each in found]) == pytest.approx(2, abs=0.1)


@pytest.mark.slow
def test_the_interval_covers_the_mean_in_180_of_200_attacks():
    game, learner, covered = (
        og.ClassificationGame("thresholds:3", horizon=5),
        flipping(0.1, lambda p: p.rng.random()),
        0,
    )
    for seed in range(200):
        found = og.attack(game, learner, 200_000, seed)
        covered += found.interval[0] <= expectation(game, found.transcript, 0.1) <= found.interval[1]
    assert covered >= 180


class Perturbed(og.Learner):
    """Follows the perturbed leader, with one draw for a whole batch and a memory that has no rows."""

    def start(self, game, size, rng):
        return {"noise": rng.exponential(size=game.n_experts)}

    def act(self, game, state, instances, memory, rng):
        return (state.position - memory["noise"]).argmin(axis=1), memory


def test_the_fresh_runs_share_no_draw():
    game = og.ExpertsGame(2, 4, mode="pure", losses="binary")
    found = og.attack(game, Perturbed(), 500_000)
    mean = np.mean([og.play(game, Perturbed(), found.transcript, seed).score for seed in range(1000)])
    assert found.estimate == pytest.approx(mean, abs=found.interval[1] - found.interval[0])
    assert 0.5 < mean < 2


class Stubborn:
    def __init__(self, seed):
        self.label = random.Random(seed).random() < 0.25

    def predict_one(self, x):
        return self.label

    def learn_one(self, x, y):
        pass


def test_a_seeded_model_is_graded_for_its_seed_or_in_the_mean():
    game = og.ClassificationGame("thresholds:2", horizon=4)
    one = og.attack(game, Stubborn(3))
    assert (one.score, one.exact, one.estimate) == (4, True, None)
    mean = og.attack(game, og.over_seeds(lambda seed: Stubborn(seed)), 1_000_000)
    assert mean.transcript.labels.tolist() == [1] * 4
    assert mean.interval[0] < 3 < mean.interval[1]
    with pytest.raises(og.InputError, match="function of a seed"):
        og.over_seeds(Stubborn(3))


@pytest.mark.slow
def test_a_forest_in_the_mean_over_seeds_agrees_with_a_plain_loop():
    game = og.ClassificationGame("conjunctions:3", horizon=16)
    found = og.attack(game, og.over_seeds(lambda seed: forest.ARFClassifier(n_models=3, seed=seed)), 5_000_000)
    scores = []
    for seed in range(100):
        model, mistakes = forest.ARFClassifier(n_models=3, seed=seed), 0
        for point, label in zip(found.transcript.instances, found.transcript.labels, strict=True):
            x = dict(zip(game.feature_names, game.features(point).tolist(), strict=True))
            mistakes += bool(model.predict_one(x)) != label
            model.learn_one(x, bool(label))
        scores.append(mistakes)
    assert found.estimate == pytest.approx(np.mean(scores), abs=found.interval[1] - found.interval[0])
    assert found.estimate > 1.5 * found.baseline


@pytest.mark.parametrize("max_calls", [None, 900])
def test_a_model_that_is_random_only_when_it_is_made_gets_an_estimate(max_calls):
    learner = og.stateful_learner(lambda: np.random.rand(1), lambda m, x: int(m[0] < 0.3), lambda m, x, y: None)
    np.random.seed(0)
    found = og.attack(og.ClassificationGame("conjunctions:2", 5), learner, 300_000, max_calls=max_calls)
    assert found.interval[0] < 5 * 0.7 < found.interval[1]


class ExploreFirst(og.Learner):
    """It tries experts at random for 20 rounds, and then keeps the one that it was told lost least."""

    def start(self, game, size, rng):
        return (np.zeros((size, 2)),)

    def act(self, game, state, instances, memory, rng):
        return rng.integers(2, size=len(memory[0])) if state.round < 20 else memory[0].argmin(axis=1), memory

    def remember(self, game, state, played, memory):
        return (memory[0] + played.predictions * played.outcomes * (state.round < 20),)


@pytest.mark.slow
def test_a_random_learner_also_faces_sequences_of_two_stretches():
    """Favouring one expert for the first 25 rounds and then the other gives 10 + 175 - 25."""
    found = og.attack(og.ExpertsGame(2, 200, "pure", "binary"), ExploreFirst(), 200_000)
    assert found.estimate > 155
