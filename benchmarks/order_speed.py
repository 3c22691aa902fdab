"""What an attack on labelled data costs: its growth with the rows, and a greedy pass beside a plain loop."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from river import linear_model, preprocessing, tree

import online_games as og
from measure import Row, cpu_seconds, in_turns, isolated, peak_megabytes
from online_games.core.budget import UNLIMITED
from online_games.orders.margins import narrowest_mistake
from online_games.orders.search.passes import one_pass
from online_games.search.attempt import attempting

MODELS: dict[str, Callable[[], Any]] = {
    "scaled logistic regression": lambda: preprocessing.StandardScaler() | linear_model.LogisticRegression(),
    "passive-aggressive": linear_model.PAClassifier,
    "Hoeffding tree": partial(tree.HoeffdingTreeClassifier, grace_period=50),
}
UNITS_PER_ROW = 900  # enough for a greedy pass and for one of the tuned rule


def _game(rows: int, window: int | None) -> og.OrderGame:
    rng = np.random.default_rng(0)
    labels = rng.random(rows) < 0.5
    return og.OrderGame((rng.normal(size=(rows, 8)) + 0.5 * labels[:, None], labels), window)


def _our_pass(game: og.OrderGame, learner: Any) -> list[int]:
    with attempting(game, learner, UNLIMITED) as attempt:
        rng = np.random.default_rng(0)
        order = one_pass(game, attempt, lambda look: narrowest_mistake(look.leanings, look.labels), game.n_slots, rng)
    return list(order.rows)


def _plain_pass(game: og.OrderGame, make: Callable[[], Any]) -> list[int]:
    model, rows, labels = make(), game.data.rows, game.data.labels.astype(bool).tolist()
    offered, order = list(range(game.n_slots)), []
    while offered:
        answers = {row: model.predict_proba_one(rows[row]) for row in offered}
        wrong = [row for row, answer in answers.items() if not answer or max(answer, key=answer.get) != labels[row]]
        row = max(wrong or offered, key=lambda row: answers[row].get(labels[row], 0))
        model.predict_one(rows[row])
        model.learn_one(rows[row], labels[row])
        order.append(row)
        offered.remove(row)
        if len(order) + len(offered) < len(rows):
            offered.append(len(order) + len(offered))
    return order


def greedy_pass() -> Iterator[Row]:
    yield ["model", "rows", "window", "s", "× a plain loop"]
    for name, make in MODELS.items():
        for rows, window in ((300, None), (2000, 32)):
            game = _game(rows, window)
            learner = og.make_player(make, game, "learner")
            assert _our_pass(game, learner) == _plain_pass(game, make)
            ours, plain = in_turns(partial(_our_pass, game, learner), partial(_plain_pass, game, make), turns=5)
            yield [name, f"{rows:,}", str(window or "none"), f"{ours:.2f}", f"{ours / plain:.2f}"]


def _attack(rows: int) -> None:
    og.attack(_game(rows, 32), MODELS["passive-aggressive"], UNITS_PER_ROW * rows)


def _cost(rows: int) -> tuple[float, float]:
    _attack(100)  # loads the compiled code
    before = peak_megabytes()
    return cpu_seconds(partial(_attack, rows)), peak_megabytes() - before


def long_orders() -> Iterator[Row]:
    """The budget grows with the rows, so that each attack makes the same passes."""
    yield ["rows, with window 32", "s", "× the first", "MB added", "× the first"]
    first = None
    for rows in (5000, 50_000):
        took, added = isolated(_cost, rows)[0]
        first = first or (took, added)
        yield [f"{rows:,}", f"{took:.1f}", f"{took / first[0]:.1f}", f"{added:.0f}", f"{added / first[1]:.1f}"]
