"""From a bound in a paper to a failing test, and then to the fix. It runs as a script, or under pytest.

With the rate η = 2√(ln d / t) in round t, Hedge's regret is at most √(t ln d) after every round t (Chernov and
Zhdanov 2010, "Prediction with expert advice under discounted loss").
"""

import math

import numpy as np

import online_games as og


class Hedge:
    """It keeps the experts' lags and not their totals, so many sequences lead to one state, and a search can end."""

    def __init__(self):
        self.lags, self.t = np.zeros(2), 1

    def rate(self):
        return 2 * math.sqrt(math.log(2) / self.t)

    def weights(self):
        weights = np.exp(-self.rate() * self.lags)
        return weights / weights.sum()

    def update(self, losses):
        totals = self.lags + losses
        self.lags, self.t = totals - totals.min(), self.t + 1


class HedgeWithoutTheRoot(Hedge):
    def rate(self):
        return 2 * math.log(2) / self.t


def verdict_on(model):
    learner = og.stateful_learner(model, Hedge.weights, Hedge.update)
    return og.check(og.ExpertsGame(2, 50), learner, lambda t: math.sqrt(t * math.log(2)))


def test_hedge_keeps_its_bound():
    verdict_on(Hedge).require(proof=True)


if __name__ == "__main__":
    print(verdict_on(HedgeWithoutTheRoot))
    print(verdict_on(Hedge))
