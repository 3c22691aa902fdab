"""The searches for a hard order, against plain loops over the models."""

import itertools
import math

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier

import online_games as og
from order_models import MODELS, blobs, mistakes


def fits_window(order, window):
    return all(row < round + window for round, row in enumerate(order))


def plain_greedy(model, x, y):
    left, order = list(range(len(y))), []
    while left:
        features = {row: dict(enumerate(x[row].tolist())) for row in left}
        wrong = [row for row in left if model.predict_one(features[row]) != y[row]]
        order.append(max(wrong or left, key=lambda row: model.predict_proba_one(features[row]).get(y[row], 0)))
        left.remove(order[-1])
        model.learn_one(dict(enumerate(x[order[-1]].tolist())), y[order[-1]].item())
    return order


@pytest.mark.parametrize(("seed", "name"), list(enumerate(MODELS)))
@pytest.mark.parametrize("window", [None, 2])
def test_the_worst_order_of_a_few_rows_is_that_of_brute_force(name, window, seed):
    x, y = blobs(6, seed)
    orders = [order for order in itertools.permutations(range(6)) if fits_window(order, window or 6)]
    found = og.worst_case(og.OrderGame((x, y), window), MODELS[name]())
    assert found.exact
    assert found.score == max(mistakes(MODELS[name](), x, y, order) for order in orders)
    assert tuple(found.transcript.instances) in orders
    assert found.score == mistakes(MODELS[name](), x, y, found.transcript.instances)


def test_the_exact_search_finds_what_greedy_misses():
    x, y = blobs(6, 7)
    game, model = og.OrderGame((x, y)), MODELS["passive-aggressive"]
    every = max(mistakes(model(), x, y, order) for order in itertools.permutations(range(6)))
    assert og.worst_case(game, model()).score == every > og.play(game, model(), "greedy").score


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("first", [False, True])
def test_greedy_is_the_plain_loop_even_where_the_model_has_a_tie(name, first):
    x, y = blobs(30, 3)
    x, y = x.round(), y == (y[0] == first)
    played = og.play(og.OrderGame((x, y)), MODELS[name](), "greedy")
    assert played.score == mistakes(MODELS[name](), x, y, plain_greedy(MODELS[name](), x, y))


@pytest.mark.parametrize("name", ["logistic", "passive-aggressive"])
def test_an_attack_beats_a_plain_greedy_loop_which_beats_shuffles(name):
    x, y = blobs(60, 1)
    found = og.attack(og.OrderGame((x, y)), MODELS[name](), budget=1_000_000)
    order = found.transcript.instances
    assert sorted(order) == list(range(60))
    assert found.score == mistakes(MODELS[name](), x, y, order)
    greedy = mistakes(MODELS[name](), x, y, plain_greedy(MODELS[name](), x, y))
    assert found.score > found.beside["a greedy rule"] >= greedy > max(found.random_scores)
    assert found.upper == 60
    assert not found.exact


@pytest.mark.slow
def test_the_baseline_is_the_mean_of_shuffles():
    x, y = blobs(40, 2)
    rng = np.random.default_rng(1)
    scores = [mistakes(MODELS["bayes"](), x, y, rng.permutation(40)) for _ in range(100)]
    found = og.attack(og.OrderGame((x, y)), MODELS["bayes"](), budget=150_000)
    error = np.std(scores) / math.sqrt(len(found.random_scores))
    assert found.baseline == pytest.approx(np.mean(scores), abs=4 * error)


def test_an_order_keeps_to_its_window():
    x, y = blobs(60, 4, classes=3)
    found = og.attack(og.OrderGame((x, y), window=8), MODELS["bayes"](), budget=60_000)
    order = found.transcript.instances
    assert sorted(order) == list(range(60))
    assert fits_window(order, 8)
    assert found.score == mistakes(MODELS["bayes"](), x, y, order) > max(found.random_scores)


def test_a_scikit_learn_model_scores_as_in_a_plain_loop():
    x, y = blobs(24, 5, classes=3)
    found = og.attack(og.OrderGame((x, y)), SGDClassifier(random_state=0), budget=500_000)
    model, count = SGDClassifier(random_state=0), 0
    for round, row in enumerate(found.transcript.instances):
        count += round == 0 or model.predict(x[[row]])[0] != y[row]
        model.partial_fit(x[[row]], y[[row]], classes=[0, 1, 2])
    assert found.score == count > found.baseline


def test_a_counted_budget_repeats_and_more_of_it_never_does_worse():
    game = og.OrderGame(blobs(50, 6))
    runs = [og.attack(game, "perceptron", budget) for budget in (1, 10_000, 150_000, 150_000, 300_000)]
    assert [run.score for run in runs] == sorted(run.score for run in runs)
    assert runs[0].score < runs[-1].score
    assert runs[2].transcript == runs[3].transcript


@pytest.mark.slow
def test_data_too_long_for_a_whole_greedy_pass_still_beats_shuffles():
    found = og.attack(og.OrderGame(blobs(1500, 7)), MODELS["passive-aggressive"](), budget=1_000_000)
    assert found.score > 1.2 * max(found.random_scores)
