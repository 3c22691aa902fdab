"""How far each exact search reaches in the default budget, and how `attack` gains with its budget."""

import time
from collections.abc import Iterator

import online_games as og
from measure import Row, isolated
from online_games.classification.search.beams import by_pruning
from online_games.classification.search.mistakes import over_mistakes
from online_games.classification.search.targets import by_targets
from online_games.core.limits import DEFAULT_BUDGET
from online_games.search.exact.exhaustive import exhaustive

_INTERVALS = (11, 16, 23, 36, 51, 72, 114, 161)  # 11 is the default class; 36 has ten times its rows
# Each search, with a learner for which it is sound, a horizon that does not bind, and ever larger classes.
LADDERS = {
    "exhaustive": (exhaustive, "halving", 16, "intervals", _INTERVALS),
    "over mistakes": (over_mistakes, "conservative:halving", 16, "intervals", _INTERVALS),
    "pruned by a guarantee": (by_pruning, "halving", 16, "intervals", _INTERVALS),
    "one target at a time": (by_targets, "perceptron", 400, "conjunctions", (2, 3, 4, 5)),
}
ATTACKS = {
    "perceptron, conjunctions:5": ("perceptron", og.ClassificationGame, "conjunctions:5", 400),
    "perceptron, conjunctions:7 (9× rows, 4× points)": ("perceptron", og.ClassificationGame, "conjunctions:7", 1000),
    "tuned MWU, 8 × 30": ("mwu:learning_rate=tuned", og.ExpertsGame, 8, 30),
    "tuned MWU, 24 × 100 (10× losses)": ("mwu:learning_rate=tuned", og.ExpertsGame, 24, 100),
}
BUDGETS = (DEFAULT_BUDGET // 100, DEFAULT_BUDGET // 10, DEFAULT_BUDGET)


def _searched(name: str, size: int) -> tuple[int, float | None, float]:
    search, spec, horizon, family, _ = LADDERS[name]
    for each in (2, size):  # the first loads the compiled code
        game = og.ClassificationGame(f"{family}:{each}", horizon)
        learner, began = og.make_player(spec, game, "learner"), time.process_time()
        grade = search.alone(game, learner)
    return len(game.hypotheses), grade.number, time.process_time() - began


def exact_searches() -> Iterator[Row]:
    """Each ladder ends at the first class that the search gives up on."""
    yield ["exact search", "learner", "class", "rows", "worst case", "CPU s", "peak MB"]
    for name, (_, learner, _, family, sizes) in LADDERS.items():
        for size in sizes:
            (rows, worst, seconds), peak = isolated(_searched, name, size)
            found = "gives up" if worst is None else f"{worst:g}"
            yield [name, learner, f"{family}:{size}", str(rows), found, f"{seconds:.2f}", peak]
            if worst is None:
                break


def _attacked(name: str) -> list[tuple[float, float]]:
    learner, game_type, *settings = ATTACKS[name]
    game, results = game_type(*settings), []
    for budget in (1, *BUDGETS):  # the first loads the compiled code
        began = time.process_time()
        results.append((og.attack(game, learner, budget).score, time.process_time() - began))
    return results[1:]


def attack_strength() -> Iterator[Row]:
    yield ["forced by attack (CPU s)", *(f"budget {budget:,}" for budget in BUDGETS), "peak MB"]
    for name in ATTACKS:
        results, peak = isolated(_attacked, name)
        yield [name, *(f"{score:.4g} ({seconds:.1f})" for score, seconds in results), peak]
