"""Greedy orders, and then a rule that is tuned on the learner itself."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Rng
from online_games.core.transcript import Transcript
from online_games.orders.margins import GREEDY_RULES
from online_games.orders.rules import OrderGame
from online_games.orders.search.passes import NO_ROWS, Look, Order, Rule, one_pass
from online_games.orders.search.traits import TRAITS, fixed_traits, traits
from online_games.search.attempt import Attempt
from online_games.search.improvers import Improver

_LOOKS = 64  # rows looked at in each round while the rule is tuned
_WARM_UP, _SUFFIX_SHARE = 20, 0.5
_STEP, _MEAN_CHANGES = 0.3, 2


def _greedy_weights() -> Array:
    """[rules, right or wrong, TRAITS]: the weights that make the choices of each greedy rule."""
    weights = np.zeros((len(GREEDY_RULES), 2, len(TRAITS)))
    weights[:, 1, 0], weights[:, 1, 1], weights[:, 0, 1] = (1, 1, 0), -1, (1, -1, -1)
    weights[0, 0, 0] = -1
    return weights


class TunedRule(Improver):
    def __init__(self, game: OrderGame) -> None:
        self._game, self._fixed = game, fixed_traits(game)
        ladder = [looks for power in range(10) if 2 * (looks := 8 * 4**power) <= game.n_slots]
        self._plan = [(0, looks) for looks in ladder] + [(rule, game.n_slots) for rule in range(len(GREEDY_RULES))]
        self._best = Order(NO_ROWS, -np.inf)
        self._weights, self._score = _greedy_weights()[0], -np.inf
        self._late = self._weights

    @property
    def is_greedy(self) -> bool:  # type: ignore[override]
        return self.steps < len(self._plan)

    def step(self, attempt: Attempt, rng: Rng) -> None:
        game = self._game
        if self.is_greedy:
            number, looks = self._plan[self.steps]
            order = one_pass(game, attempt, lambda look: GREEDY_RULES[number](look.margins), looks, rng)
            if order.score > self._best.score:
                self._weights = self._late = _greedy_weights()[number]
            self._offer(attempt, order, "a greedy rule")
            return
        is_suffix = self.steps > _WARM_UP and rng.random() < _SUFFIX_SHARE
        weights = (self._late if is_suffix and rng.random() < 0.5 else self._weights).copy()
        if self._score > -np.inf:
            changed = rng.choice(weights.size, min(weights.size, rng.geometric(1 / _MEAN_CHANGES)), replace=False)
            weights.flat[changed] += _STEP * np.exp(rng.normal()) * rng.normal(size=len(changed))
        opening = self._best.rows[: rng.integers(game.horizon)] if is_suffix else NO_ROWS
        looks = _LOOKS
        order = one_pass(
            game, attempt, self._rule(weights), looks, np.random.default_rng(0) if not is_suffix else rng, opening
        )
        if not is_suffix and order.score >= self._score:
            self._weights, self._score = weights, order.score
        if order.score >= self._best.score:
            self._late = weights
        self._offer(attempt, order, "a tuned rule")

    def go_on_from(self, transcript: Transcript) -> None:
        if transcript.score > self._best.score:
            self._best = Order(transcript.instances, transcript.score)

    def _rule(self, weights: Array) -> Rule:
        labels, fixed = self._game.data.labels, self._fixed

        def worths(look: Look) -> Array:
            both = traits(look.margins, labels[look.rows], fixed[look.rows], *look[2:]) @ weights.T
            return np.where(look.margins <= 0, both[:, 1], both[:, 0])

        return worths

    def _offer(self, attempt: Attempt, order: Order, method: str) -> None:
        if order.score > self._best.score:
            attempt.try_sequence(order.rows, self._game.data.labels[order.rows], order.score, method)
        if order.score >= self._best.score:
            self._best = order
