"""River's models, data for them, and a plain loop that counts their mistakes on an order."""

import numpy as np
from river import linear_model, naive_bayes, preprocessing, tree

MODELS = {
    "logistic": lambda: preprocessing.StandardScaler() | linear_model.LogisticRegression(),
    "passive-aggressive": lambda: linear_model.PAClassifier(),
    "bayes": naive_bayes.GaussianNB,
    "tree": lambda: tree.HoeffdingTreeClassifier(grace_period=3),
}


def blobs(rows, seed=0, classes=2):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes)
    return rng.normal(size=(rows, 3)) + rng.normal(size=(classes, 3))[y], y.astype(bool) if classes == 2 else y


def mistakes(model, x, y, order):
    count = 0
    for row in order:
        features = dict(enumerate(x[row].tolist()))
        count += model.predict_one(features) != y[row]
        model.learn_one(features, y[row].item())
    return count
