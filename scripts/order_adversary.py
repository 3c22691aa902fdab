"""Prints the order adversary's table in docs/results.md, given the directories of `train order-generalist`.

None of these data sets takes part in training. Training meets our own copies of the linear and Bayes models and of a
tree's leaf, and nothing like nearest neighbours.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from river import datasets, linear_model, naive_bayes, neighbors, preprocessing, tree
from scipy.stats import gmean
from sklearn.datasets import load_digits, load_wine

import online_games as og
from online_agents.training.orders.generalist import OrderGeneralist
from online_agents.training.orders.tasks import best_greedy_score

ROWS = 200
MODELS = {
    "logistic regression": lambda: preprocessing.StandardScaler() | linear_model.LogisticRegression(),
    "passive-aggressive": lambda: preprocessing.StandardScaler() | linear_model.PAClassifier(),
    "passive-aggressive, unscaled": linear_model.PAClassifier,
    "naive Bayes": naive_bayes.GaussianNB,
    "Hoeffding tree": lambda: tree.HoeffdingTreeClassifier(grace_period=50),
    "nearest neighbours": lambda: neighbors.KNNClassifier(engine=neighbors.LazySearch(window_size=50)),
}
LINEAR = list(MODELS)[:3]


def numbers_of(stream):
    """The numeric features of a River stream, and its targets."""
    features, targets = zip(*stream, strict=True)
    return pd.DataFrame(features).select_dtypes("number").to_numpy(float), pd.DataFrame(targets).to_numpy()[:, 0]


def data_sets():
    """Each has two classes, as River's linear models need."""
    yield "Bananas", *numbers_of(datasets.Bananas())
    segments = og.labelled_data(datasets.ImageSegments())
    yield "ImageSegments", segments.matrix(), segments.labels < 3
    wine, digits = load_wine(), load_digits()
    yield "wine", wine.data, wine.target == 1
    yield "digits", digits.data.reshape(-1, 4, 2, 4, 2).sum(axis=(2, 4)).reshape(-1, 16), digits.target % 2
    for stream in (datasets.Shuttle(), datasets.Yeast(), datasets.SolarFlare(), datasets.SP500Stocks()):
        features, targets = numbers_of(stream)
        yield type(stream).__name__, features[:, :24], targets > 0
    for stream, quantile in ((datasets.TrumpApproval(), 0.5), (datasets.ChickWeights(), 0.75)):
        features, targets = numbers_of(stream)
        yield type(stream).__name__, features, targets > np.quantile(targets, quantile)
    for stream in (datasets.synth.Agrawal(seed=0), datasets.synth.SEA(noise=0.1, seed=0)):
        yield type(stream).__name__, *numbers_of(stream.take(ROWS))


def games():
    for name, features, labels in data_sets():
        rows = np.random.RandomState(0).permutation(len(labels))[:ROWS]
        yield name, og.OrderGame((features[rows], labels[rows]))


def over_greedy(adversaries, games, models):
    """A row for each game and model, with each adversary's mistakes over those of the best greedy rule."""
    rows = []
    for name, game in games:
        for model in models:
            greedy = best_greedy_score(game, MODELS[model])
            ratios = {
                key: max(og.play(game, MODELS[model], each).score, 1) / greedy for key, each in adversaries.items()
            }
            rows.append({"data": name, "model": model, "greedy's share": greedy / game.horizon} | ratios)
    return pd.DataFrame(rows)


def main(directories):
    torch.set_num_threads(1)
    seeds = {json.loads(Path(each, "agent.json").read_text())["seed"]: each for each in directories}
    trained = {f"seed {seed}": f"trained:{directory}" for seed, directory in seeds.items()}
    untrained = {f"untrained {seed}": OrderGeneralist(seed).trainee.frozen() for seed in seeds}
    scaled = {"scaled only": "trained:order-adversary"}
    frame = over_greedy(trained | untrained | scaled, games(), MODELS)
    print(frame.round(2).to_string(), file=sys.stderr)
    linear, share = frame[frame.model.isin(LINEAR)], "greedy's share"
    groups = {model: frame[frame.model == model] for model in MODELS} | {"all linear": linear}
    groups["linear, greedy forces under half the rows"] = linear[linear[share] < 0.5]
    groups["linear, greedy forces more"] = linear[linear[share] >= 0.5]
    print("| Model | Games | Means | Range | Untrained | Scaled only |\n" + "| --- " * 6 + "|")
    for name, rows in groups.items():
        means, *others = (", ".join(f"{gmean(rows[k]):.2f}" for k in keys) for keys in (trained, untrained, scaled))
        ratios = rows[list(trained)].to_numpy()
        print(f"| {name} | {len(rows)} | {means} | {ratios.min():.2f} to {ratios.max():.2f} | {' | '.join(others)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
