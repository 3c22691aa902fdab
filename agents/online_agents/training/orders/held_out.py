"""The data and the kind of learner that the order adversary is scored on. None takes part in training or tuning."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from online_agents.training.orders.tasks import best_greedy_score
from online_games import OrderGame, labelled_data, play

_ROWS = 200


def _models() -> dict[str, list[Callable[[], Any]]]:
    from river import linear_model, naive_bayes, neighbors, preprocessing, tree

    return {
        "linear models": [
            lambda: preprocessing.StandardScaler() | linear_model.LogisticRegression(),
            lambda: preprocessing.StandardScaler() | linear_model.PAClassifier(),
        ],
        "Bayes and trees": [naive_bayes.GaussianNB, lambda: tree.HoeffdingTreeClassifier(grace_period=50)],
        "nearest neighbours": [lambda: neighbors.KNNClassifier(engine=neighbors.LazySearch(window_size=50))],
    }


def _games() -> Iterator[OrderGame]:
    """The held-out data sets, each with two classes, as River's linear models need."""
    from river.datasets import Bananas, ImageSegments
    from sklearn.datasets import load_digits, load_wine

    bananas, segments = labelled_data(Bananas()), labelled_data(ImageSegments())
    wine, digits = load_wine(), load_digits()
    for features, labels in (
        (bananas.matrix(), bananas.labels),
        (segments.matrix(), segments.labels < 3),
        (wine.data, wine.target == 1),
        (digits.data.reshape(-1, 4, 2, 4, 2).sum(axis=(2, 4)).reshape(-1, 16), digits.target % 2),
    ):
        rows = np.random.RandomState(0).permutation(len(labels))[:_ROWS]
        yield OrderGame((features[rows], labels[rows]))


@cache
def _tasks() -> list[tuple[str, OrderGame, Any, float]]:
    each = ((kind, game, model) for game in _games() for kind, models in _models().items() for model in models)
    return [(kind, game, model, best_greedy_score(game, model)) for kind, game, model in each]


def over_greedy(adversary: Any) -> dict[str, float]:
    """For each kind of model, the geometric mean of one pass's mistakes over those of the best greedy rule."""
    logs = defaultdict(list)
    for kind, game, model, greedy in _tasks():
        logs[kind].append(math.log(max(play(game, model, adversary).score, 1) / greedy))
    return {kind: math.exp(sum(each) / len(each)) for kind, each in logs.items()}
