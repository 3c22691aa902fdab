"""One pass over the rows: in each round a probe is asked about some of those on offer, and a rule shows one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from online_games.core.errors import BudgetExceeded, OutOfWork, Refusal
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.probes import probe_of
from online_games.core.rounds import Rng
from online_games.orders.rules import OrderGame
from online_games.search.attempt import Attempt

_ROUND_COST, _ROW_COST = 25, 0.15
NO_ROWS = np.zeros(0, np.int64)


class Look(NamedTuple):
    rows: Array
    leanings: Array  # [rows, classes]
    labels: Array
    totals: Array  # [classes] the number of rows in the data
    shown: Array  # [classes]
    last: int  # the label shown last, or -1


Rule = Callable[[Look], Array]  # a worth for each row; the first of the highest is shown


class Order(NamedTuple):
    rows: Array
    score: float  # as the probe played it


def ladder(game: OrderGame, fewest: int) -> list[int]:
    """Numbers of rows to look at in each round, up to all that are on offer."""
    return [*(looks for power in range(12) if 2 * (looks := fewest * 4**power) <= game.n_slots), game.n_slots]


def one_pass(game: OrderGame, attempt: Attempt, rule: Rule, looks: int, rng: Rng, opening: Array = NO_ROWS) -> Order:
    """Shows the `opening`, then asks about `looks` rows a round: the last round's better half, and random ones."""
    probe, labels, work = probe_of(attempt.learner, game), game.data.labels, attempt.budget
    order, score = np.append(opening, np.zeros(game.horizon - len(opening), np.int64)), 0.0
    unshown = np.setdiff1d(np.arange(game.horizon), opening)
    offered, entering = unshown[: game.n_slots].copy(), iter(unshown[game.n_slots :].tolist())
    if looks < len(offered):
        rng.shuffle(offered)
    totals, shown, label = np.bincount(labels, minlength=game.n_outcomes), np.zeros(game.n_outcomes, np.int64), -1
    for round in range(game.horizon):
        if round >= len(opening):
            rows = offered[:looks]
            work.charge(_ROUND_COST + _ROW_COST * len(rows))
            worths = rule(Look(rows, probe.look(rows), labels[rows], totals, shown, label))
            chances = rng.random(looks // 2 + 1) if looks < len(offered) else worths[:0]
            order[round] = _take_best(offered, worths, (new := next(entering, -1)), chances)
            offered = offered[:-1] if new < 0 else offered
        row = order.item(round)
        label = labels.item(row)
        shown[label] += 1
        try:
            score += probe.step(row, label)
        except (OutOfWork, BudgetExceeded, Refusal):
            raise
        except Exception:  # a plain loop will raise LearnerFailed, unless the questions were what broke the probe
            attempt.try_sequence(order[: round + 1], labels[order[: round + 1]], score, "")
            return Order(order, -np.inf)
    return Order(order, score)


@compiled
def _take_best(offered: Array, worths: Array, entering: int, chances: Array) -> int:
    """Takes the best row out of `offered`. `entering` goes in at the end, and is -1 if no row is left to enter."""
    size, looks, best = len(offered), len(worths), worths.argmax()
    taken = offered[best]
    if looks == size:  # the rows stay in the order of the file, which breaks ties
        for slot in range(best, size - 1):
            offered[slot] = offered[slot + 1]
    else:
        offered[:looks] = offered[:looks][np.argsort(-worths, kind="mergesort")]
        offered[0] = offered[-1]
    offered[-1] = entering
    size -= entering < 0
    for number in range(1, len(chances) if looks < size else 0):
        here, there = looks - number, looks + int(chances[number] * (size - looks))
        offered[here], offered[there] = offered[there], offered[here]
    return int(taken)
