"""The data and the learners that the order adversary trains on, drawn anew for each episode."""

from functools import cache
from typing import Any

import numpy as np

from online_agents.training.orders.learners import random_learner
from online_games import Learner, OrderGame, labelled_data, make_player
from online_games.interface.games import UNLIMITED, Array, Rng
from online_games.interface.orders import whole_greedy_passes

_FEWEST_ROWS, MOST_ROWS, _MOST_FEATURES = 70, 240, 32
_REAL_SHARE, _WINDOW_SHARE = 0.25, 0.08
_CLASS_SHARES = {2: 0.8, 3: 0.12, 5: 0.08}


def random_task(rng: Rng) -> tuple[OrderGame, Learner]:
    rows, labels = _log_uniform(_FEWEST_ROWS, MOST_ROWS, rng), np.zeros(1)
    while len(np.unique(labels)) < 2:
        features, labels = (_real if rng.random() < _REAL_SHARE else _synthetic)(rows, rng)
    game = OrderGame((features, labels), _log_uniform(8, 64, rng) if rng.random() < _WINDOW_SHARE else None)
    return game, random_learner(game, rng)


def best_greedy_score(game: OrderGame, learner: Any) -> float:
    """The mistakes that the best of the three greedy rules forces."""
    return whole_greedy_passes.alone(game, make_player(learner, game, "learner"), UNLIMITED, None).lower


def _log_uniform(least: int, most: int, rng: Rng) -> int:
    return round(least * (most / least) ** rng.random())


def _synthetic(rows: int, rng: Rng) -> tuple[Array, Array]:
    """Classes of up to four Gaussian clusters, whose features may be correlated, skewed, coarse or of unlike units."""
    width = _log_uniform(2, _MOST_FEATURES, rng)
    classes = rng.choice(list(_CLASS_SHARES), p=list(_CLASS_SHARES.values()))
    labels = rng.choice(classes, rows, p=rng.dirichlet(np.full(classes, 7.0)))
    per_class = rng.choice([1, 2, 4], p=[0.55, 0.25, 0.2])
    clusters = labels + classes * rng.integers(per_class, size=rows)
    centres = rng.normal(size=(per_class * classes, width)) * 0.3 * 15 ** rng.random() / np.sqrt(width)
    spreads = np.exp(rng.normal(size=centres.shape) * rng.uniform(0, 0.7) ** 2)
    features = centres[clusters] + spreads[clusters] * rng.normal(size=(rows, width))
    features += features @ rng.normal(size=(width, width)) * rng.uniform(0, 1.5) ** 2 / np.sqrt(width)
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    shapes = rng.choice(4, width, p=rng.dirichlet([2, 0.6, 0.6, 0.6]))
    coarse = np.maximum(features + rng.normal(size=width), 0)
    features = np.choose(shapes, [features, np.exp(features / 1.5), (2 * coarse).round(), coarse > 0])
    labels = np.where(rng.random(rows) < rng.choice([0, 0, 0.05, 0.15]), rng.permutation(labels), labels)
    offsets, units = rng.exponential(rng.choice([0, 1, 3]), width), 10 ** rng.normal(0, rng.choice([0, 0.3, 1]), width)
    return (features + offsets) * units * 10 ** rng.uniform(-1, 1), labels


def _real(rows: int, rng: Rng) -> tuple[Array, Array]:
    features, labels = _real_sets()[rng.integers(len(_real_sets()))]
    chosen = rng.permutation(len(labels))[:rows]
    columns = rng.permutation(features.shape[1])[: rng.integers(2, features.shape[1] + 1)]
    return features[chosen][:, columns], labels[chosen]


@cache
def _real_sets() -> list[tuple[Array, Array]]:
    from river.datasets import Phishing
    from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris

    phishing, (features, progress) = labelled_data(Phishing()), load_diabetes(return_X_y=True, scaled=False)
    of_diabetes = [(features, progress > np.quantile(progress, share)) for share in (0.5, 0.75)]
    of_scikit = [load(return_X_y=True) for load in (load_breast_cancer, load_iris)]
    return [(phishing.matrix(), phishing.labels), *of_diabetes, *of_scikit]
