"""A model as a user would write it, with River's two methods, which scripts/targets.py trains against."""


class Model:
    """A Perceptron that also learns from the rounds that it gets right by a margin of 1 or less."""

    def __init__(self):
        self.weights, self.bias = {}, 0

    def predict_one(self, x):
        return self._sum(x) > 0

    def learn_one(self, x, y):
        sign = 1 if y else -1
        if sign * self._sum(x) <= 1:
            self.weights = {name: self.weights.get(name, 0) + sign * value for name, value in x.items()}
            self.bias += sign

    def _sum(self, x):
        return sum(self.weights.get(name, 0) * value for name, value in x.items()) + self.bias
