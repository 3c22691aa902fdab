"""Greedy orders, which show the row that the model gets wrong most narrowly, since that teaches it least.

If no row is wrong, the first pass shows the row that the model is surest of. A second shows the least sure row in that
case, and a third always does. A whole pass takes time in the square of the number of rows, so cheaper ones come first,
which look at only 8, 32, 128, … rows in each round.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.orders.margins import GREEDY_RULES
from online_games.orders.rules import OrderGame
from online_games.orders.search.passes import Look, ladder, one_pass
from online_games.search.attempt import Attempt, Search

_FEWEST_LOOKS = 8


@Search
def greedy_orders(game: OrderGame, attempt: Attempt) -> None:
    """Tries the first greedy rule on ever larger samples of the rows, and then each rule on all of them."""
    rungs = ladder(game, _FEWEST_LOOKS)[:-1]
    cheap = rungs[:1] + [looks for looks in rungs[1:] if 8 * looks <= game.n_slots]  # leaving time for a whole pass
    plan = [(GREEDY_RULES[0], looks) for looks in cheap] + [(rule, game.n_slots) for rule in GREEDY_RULES]
    work, best = attempt.budget, -np.inf
    units = seconds = last_looks = 0.0
    for rule, looks in plan:
        # A pass that cannot end would take time from the tuning. The guess is low, so that any that fits is tried.
        growth = max(0.8, looks / last_looks / 3) if last_looks > _FEWEST_LOOKS else 0
        work.expect(growth * units)
        if work.seconds_left < growth * seconds:
            return
        spent, began = work.spent, time.monotonic()
        order = one_pass(game, attempt, partial(_by_leanings, rule), looks, np.random.default_rng(attempt.seed))
        units, seconds, last_looks = work.spent - spent, time.monotonic() - began, looks
        if order.score > best:
            best = attempt.try_sequence(order.rows, game.data.labels[order.rows], order.score, "a greedy rule")
        if attempt.best.exact:
            return


def _by_leanings(rule: Callable[[Array, Array], Array], look: Look) -> Array:
    return rule(look.leanings, look.labels)


@Search
def whole_greedy_passes(game: OrderGame, attempt: Attempt) -> None:
    """Each rule once, with all the rows on offer looked at."""
    for rule in GREEDY_RULES:
        order = one_pass(game, attempt, partial(_by_leanings, rule), game.n_slots, np.random.default_rng(0))
        if order.score > attempt.best.lower:
            attempt.try_sequence(order.rows, game.data.labels[order.rows], order.score, "a greedy rule")
