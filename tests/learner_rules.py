"""Learners as plain functions of the history, a search over every history, and models as users write them."""

import functools

import numpy as np

import online_games as og


def worst_over_histories(game, predict):
    """The worst case of `predict(history, point)`, where a history is a tuple of (point, label)."""
    table = game.hypotheses.table

    def value(history, errors):
        if len(history) == game.horizon:
            return -errors.min() if game.noise == "any" else 0
        best = -np.inf
        for point in range(table.shape[1]):
            prediction = predict(history, point)
            for label in (0, 1):
                after = errors + (table[:, point] != label)
                if game.noise == "any" or after.min() <= game.noise:
                    best = max(best, abs(prediction - label) + value((*history, (point, label)), after))
        return best

    return value((), np.zeros(len(table), int))


def longest_run_of_mistakes(game, predict):
    """The most rounds in a row in which the label can contradict `predict`, rounded."""
    table = game.hypotheses.table

    def longest(history, errors):
        runs = [0]
        for point in range(table.shape[1]) if len(history) < game.horizon else ():
            label = int(predict(history, point) <= 0.5)
            after = errors + (table[:, point] != label)
            if game.noise == "any" or after.min() <= game.noise:
                runs.append(1 + longest((*history, (point, label)), after))
        return max(runs)

    return longest((), np.zeros(len(table), int))


def shown_only_mistakes(predict):
    def conservative(history, point):
        shown = ()
        for asked, label in history:
            if predict(shown, asked) != label:
                shown += ((asked, label),)
        return predict(shown, point)

    return conservative


def perceptron(features):
    def predict(history, point):
        weights = np.zeros(features.shape[1] + 1)
        for asked, label in history:
            x = np.append(features[asked], 1)
            weights += (label - (weights @ x > 0)) * x
        return int(weights @ np.append(features[point], 1) > 0)

    return predict


def winnow(features):
    def predict(history, point):
        weights = np.ones(features.shape[1])
        for asked, label in history:
            weights *= 2.0 ** ((label - (weights @ features[asked] >= len(weights))) * features[asked])
        return int(weights @ features[point] >= len(weights))

    return predict


def halving(table):
    def predict(history, point):
        rows = [row for row in table if all(row[asked] == label for asked, label in history)]
        return int(2 * sum(row[point] for row in rows) > len(rows))

    return predict


class PlainPerceptron:
    """Has River's methods, and needs no River."""

    def __init__(self):
        self.weights, self.bias = {}, 0

    def predict_one(self, x):
        return sum(self.weights.get(name, 0) * value for name, value in x.items()) + self.bias > 0

    def learn_one(self, x, y):
        if error := int(y) - int(PlainPerceptron.predict_one(self, x)):
            self.weights = {name: self.weights.get(name, 0) + error * value for name, value in x.items()}
            self.bias += error


class MarginPerceptron(PlainPerceptron):
    """Learns from some rounds that it gets right."""

    def learn_one(self, x, y):
        sign = 1 if y else -1
        if sign * (sum(self.weights.get(name, 0) * value for name, value in x.items()) + self.bias) <= 1:
            self.weights = {name: self.weights.get(name, 0) + sign * value for name, value in x.items()}
            self.bias += sign


class Automaton:
    """A random machine with a few states. It learns from right answers too, and may err for ever."""

    def __init__(self, seed, n_points, mode):
        rng = np.random.default_rng(seed)
        self.state, n_states = 0, rng.integers(1, 9)
        self.says = rng.choice([0, 1] if mode == "pure" else [0, 0.25, 1], (n_states, n_points))
        self.moves = rng.integers(n_states, size=(n_states, n_points, 2))

    def predict(self, one_hot):
        return self.says[self.state, one_hot.argmax()]

    def update(self, one_hot, label):
        self.state = int(self.moves[self.state, one_hot.argmax(), label])

    def after(self, history, point):
        state = 0
        for asked, label in history:
            state = self.moves[state, asked, label]
        return self.says[state, point]

    def worst_case(self, game):
        """As `worst_over_histories`, but by its states, so that the game may be long."""
        table = game.hypotheses.table

        @functools.cache
        def value(state, errors, left):
            if not left:
                return -min(errors) if game.noise == "any" else 0
            best = -np.inf
            for point, label in np.ndindex(table.shape[1], 2):
                after = tuple(int(count + (row[point] != label)) for count, row in zip(errors, table, strict=True))
                if game.noise == "any" or min(after) <= game.noise:
                    if game.noise != "any":
                        after = tuple(min(count, game.noise + 1) for count in after)
                    later = value(self.moves[state, point, label], after, left - 1)
                    best = max(best, abs(self.says[state, point] - label) + later)
            return best

        return value(0, (0,) * len(table), game.horizon)


class LastLabel(og.Learner):
    """Repeats the last label at each point. It scribbles on its memory as it predicts."""

    def start(self, game, size, rng):
        return (np.zeros((size, game.hypotheses.n_points)),)

    def act(self, game, state, instances, memory, rng):
        rows = np.arange(len(instances))
        predictions, memory[0][rows, instances] = memory[0][rows, instances], 7
        return predictions, memory

    def remember(self, game, state, played, memory):
        memory[0][np.arange(len(played.instances)), played.instances] = played.outcomes
        return memory


class LastLabelInDict(LastLabel):
    def start(self, game, size, rng):
        return dict(enumerate(super().start(game, size, rng)))
