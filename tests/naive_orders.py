"""Orders of labelled data by their definition, in plain Python."""

import itertools


class Perceptron:
    """A user's model of any number of classes, which has no answer before it has learned."""

    def __init__(self):
        self.weights = {}

    def predict_one(self, x):
        totals = {y: sum(a * b for a, b in zip(w, [*x.values(), 1], strict=True)) for y, w in self.weights.items()}
        return max(totals, key=totals.get, default=None)

    def learn_one(self, x, y):
        guess, example = self.predict_one(x), [*x.values(), 1]
        self.weights.setdefault(y, [0] * len(example))
        for label, sign in [] if guess == y else [(y, 1), (guess, -1)]:
            if label is not None:
                self.weights[label] = [w + sign * v for w, v in zip(self.weights[label], example, strict=True)]


class Majority:
    def __init__(self, classes):
        self.counts = dict.fromkeys(classes, 0)

    def predict_one(self, x):
        return max(self.counts, key=self.counts.get)

    def learn_one(self, x, y):
        self.counts[y] += 1


def examples_of(data):
    """As River's models get them: two classes are False and True."""
    labels = (False, True) if len(data.classes) == 2 else data.classes
    return [(dict(row), labels[label]) for row, label in zip(data.rows, data.labels, strict=True)]


def mistakes(model, examples, order=None):
    count = 0
    for row in range(len(examples)) if order is None else order:
        x, y = examples[row]
        count += model.predict_one(x) != y
        model.learn_one(x, y)
    return count


def on_offer(rows, window, shown):
    return [row for row in range(rows) if row not in shown][:window]


def is_legal(order, rows, window):
    return len(order) == rows and all(row in on_offer(rows, window, order[:t]) for t, row in enumerate(order))


def legal_orders(rows, window):
    return [order for order in itertools.permutations(range(rows)) if is_legal(order, rows, window)]
