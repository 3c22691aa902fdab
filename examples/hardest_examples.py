"""The sequence of iris flowers, with repeats, on which the Perceptron errs most: setosa against the rest."""

from sklearn.datasets import load_iris

import online_games as og

features, species = load_iris(return_X_y=True)
# A labelled data set is a class of one row, so the adversary chooses only which example comes next, and may repeat one.
flowers = og.hypothesis_class([species == 0], features=features)
game = og.ClassificationGame(flowers, horizon=150)

by_chance = [og.play(game, "perceptron", "random", seed=seed).score for seed in range(100)]
print(f"100 random sequences force {sum(by_chance) / 100:.1f} mistakes on average, and at most {max(by_chance):g}")

found = og.attack(game, "perceptron")
print(f"{found.method} forces {found.score:g} mistakes")
transcript = found.transcript
print("the rows on which it errs:", *transcript.instances[transcript.predictions != transcript.labels])
