"""A rule that scores each row by a weighted sum of twelve traits, and whose weights are tuned on the learner itself.

It starts from the greedy rule. Each step changes some weights at random, makes a pass, and keeps the change if it does
no worse. The passes look at few rows while the weights are rough, and at more as the work that has been spent grows.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Rng
from online_games.orders.geometry import row_ranks
from online_games.orders.margins import margins
from online_games.orders.rules import OrderGame
from online_games.orders.search.passes import NO_ROWS, Look, Order, ladder, one_pass
from online_games.search.attempt import Attempt
from online_games.search.improvers import Improver

# The numbers that describe a row on offer. None depends on which data set or which model it is.
TRAITS = (
    "1",
    "how sure the learner is, beside how sure it is of the other rows",
    "the square of that",
    "how sure it is",
    "its class's share of the rows left",
    "its class's share of the rows shown, less that",
    "the share of its class that the learner gets wrong",
    "whether its class was shown last",
    "its class's number",
    "its length",
    "how much nearer it lies to its own class's mean than to another's",
    "the share of the game that has been played",
)
_FEWEST_LOOKS = 32
_PASSES_PER_RUNG, _CHEAP_PASS = 24, 60_000  # after a cheaper pass, the next rung of the ladder begins at once
_STEP, _MEAN_CHANGES = 0.35, 9
_ENDINGS_SHARE = 0.3  # of the steps keep the best order's opening, once the rule is behind it or has stalled
_STALLED, _GIVE_UP = 60, 40  # steps without a gain; the second is for each row of the data


def _greedy_weights(when_right: float) -> Array:
    """[right or wrong, TRAITS]: the narrowest mistake, or else the surest row (1) or the least sure (-1)."""
    weights = np.zeros((2, len(TRAITS)))
    weights[:, :2] = [-max(when_right, 0), when_right], [1, -1]
    return weights


class _Rule(NamedTuple):
    weights: Array
    score: float = -np.inf


class TunedRule(Improver):
    def __init__(self, game: OrderGame) -> None:
        self._game, self._rungs = game, ladder(game, _FEWEST_LOOKS)
        self._fixed: Array | None = None
        self._best, self._rule = Order(NO_ROWS, -np.inf), _Rule(_greedy_weights(1))
        self._untried = [_greedy_weights(1), _greedy_weights(-1)]
        self._passes = self._since_gain = 0

    def step(self, attempt: Attempt, rng: Rng) -> None:
        game, spent = self._game, attempt.budget.spent
        self._fixed = fixed_traits(game) if self._fixed is None else self._fixed
        weights = self._untried[0] if self._untried else _changed(self._rule.weights, rng)
        is_behind = self._rule.score < self._best.score or self._since_gain > _STALLED
        is_ending = is_behind and not self._untried and len(self._rungs) == 1 and rng.random() < _ENDINGS_SHARE
        opening = self._best.rows[: rng.integers(game.horizon)] if is_ending else NO_ROWS
        rule = partial(_worths, weights, self._fixed)
        order = one_pass(game, attempt, rule, self._rungs[0], np.random.default_rng(self.seed[0]), opening)
        if order.score > self._best.score:
            attempt.try_sequence(order.rows, game.data.labels[order.rows], order.score, "a tuned rule")

        self._since_gain = 0 if order.score > self._best.score else self._since_gain + 1
        self._best = max(order, self._best, key=lambda order: order.score)
        self.is_done = self._since_gain > _GIVE_UP * game.horizon
        if not is_ending and order.score >= self._rule.score:
            self._rule = _Rule(weights, order.score)
        self._untried, self._passes = self._untried[1:], self._passes + 1
        is_cheap = attempt.budget.spent - spent < _CHEAP_PASS and not self._untried
        if len(self._rungs) > 1 and (self._passes >= _PASSES_PER_RUNG or is_cheap):
            # Weights that were tuned on fewer rows may do worse than greedy on more.
            self._untried = [self._rule.weights, _greedy_weights(1)]
            self._rungs, self._rule, self._passes = self._rungs[1:], _Rule(self._rule.weights), 0

    def go_on_from(self, transcript: Transcript) -> None:
        if transcript.score > self._best.score:
            self._best = Order(transcript.instances, transcript.score)


def _changed(weights: Array, rng: Rng) -> Array:
    changed = rng.permutation(weights.size)[: rng.geometric(1 / _MEAN_CHANGES)]
    weights = weights.copy()
    weights.flat[changed] += _STEP * rng.lognormal() * rng.normal(size=len(changed))
    return weights


def _worths(weights: Array, fixed: Array, look: Look) -> Array:
    sureness = margins(look.leanings, look.labels)
    described = traits(sureness, look.labels, fixed[look.rows], look.totals - look.shown, look.shown, look.last)
    if_right, if_wrong = weights @ described.T
    return np.asarray(np.where(sureness <= 0, if_wrong, if_right))


def fixed_traits(game: OrderGame) -> Array:
    """[rows, 3]: the traits that never change during a game."""
    return np.column_stack([game.data.labels / max(1, game.n_outcomes - 1), row_ranks(game)])


@compiled
def traits(margins: Array, labels: Array, fixed: Array, left: Array, shown: Array, last: int) -> Array:
    """[rows, TRAITS]. `left` and `shown` count the rows of each class, and `last` is the label shown last."""
    looked, wrong, n_left, n_shown = np.zeros(len(left)), np.zeros(len(left)), left.sum(), shown.sum()
    for row in range(len(labels)):
        looked[labels[row]] += 1
        wrong[labels[row]] += margins[row] <= 0
    typical, found = np.median(np.abs(margins)) + 1e-12, np.empty((len(labels), len(TRAITS)))
    for row in range(len(labels)):
        label, size = labels[row], abs(margins[row])
        sureness, share = size / (size + typical), left[label] / n_left
        found[row, :4] = 1.0, sureness, sureness**2, size / (size + 2)
        found[row, 4:8] = share, (shown[label] + share) / (n_shown + 1) - share, wrong[label] / looked[label], 0.0
        found[row, 7] = label == last
        found[row, 8:11] = fixed[row]
        found[row, 11] = n_shown / (n_shown + n_left)
    return found
