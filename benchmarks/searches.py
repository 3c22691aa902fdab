"""What the searches find with the default budget, and what it takes."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import online_games as og
from measure import Row, isolated
from online_games.core.rounding import outward

HORIZON = 600  # binds in none of the classification games
TUNED = "mwu:learning_rate=tuned"


class PlainPerceptron:
    def __init__(self) -> None:
        self.weights: dict[str, float] = {}
        self.bias = 0

    def predict_one(self, x: dict[str, float]) -> bool:
        return sum(self.weights.get(name, 0) * value for name, value in x.items()) + self.bias > 0

    def learn_one(self, x: dict[str, float], y: bool) -> None:
        if error := y - self.predict_one(x):
            self.weights = {name: self.weights.get(name, 0) + error * value for name, value in x.items()}
            self.bias += error


def _network() -> Any:
    """Reads the asked point's share of the votes, and predicts 1 above about a half."""
    import torch

    network = torch.nn.Linear(1, 2)
    network.load_state_dict({"weight": torch.tensor([[0.0], [1.0]]), "bias": torch.tensor([0.5001, 0.0])})
    return og.conservative(lambda seen: network(torch.tensor(seen[:, -4:-3])).argmax(1).numpy())


LEARNERS: dict[str, Callable[[], Any]] = {
    "a conservative network that votes": _network,
    "a Perceptron in plain Python": PlainPerceptron,
    "a Perceptron in plain Python, conservative": lambda: og.conservative(PlainPerceptron()),
    "a vote that predicts 1 above 0.3": lambda: lambda seen: (seen[:, -4] > 0.3).astype(int),
}
CASES = {
    "halving": "intervals:19 intervals:40 intervals:48 intervals:64 rectangles:6 unions:16 halfspaces:4",
    "a conservative network that votes": "intervals:40 rectangles:6",
    "perceptron": "conjunctions:3 halfspaces:3 conjunctions:4 conjunctions:5 conjunctions:6 halfspaces:4",
    "winnow": "disjunctions:6",
    "a Perceptron in plain Python": "conjunctions:6",
    "a Perceptron in plain Python, conservative": "conjunctions:3 halfspaces:3",
    "a vote that predicts 1 above 0.3": "intervals:40",
    TUNED: "8×30 16×64",
}


def _attack(name: str, size: str) -> Row:
    game = og.ExpertsGame(*map(int, size.split("×"))) if name == TUNED else og.ClassificationGame(size, HORIZON)
    learner = LEARNERS[name]() if name in LEARNERS else name
    og.attack(game.replace(horizon=2), learner, 1)  # loads most of the compiled code
    began = time.process_time()
    found = og.attack(game, learner)
    bounds = outward(found.lower, found.upper, shape="≥ {}" if found.upper == game.horizon else "{} to {}")
    score = f"{found.score:g}" if found.exact else bounds
    return [score, found.method, f"{time.process_time() - began:.1f}"]


def searches() -> Iterator[Row]:
    yield ["Learner", "Game", "Worst case", "Found by", "CPU s", "Peak MB"]
    for name, sizes in CASES.items():
        for size in sizes.split():
            found, peak = isolated(_attack, name, size)
            yield [name if name in LEARNERS else f"`{name}`", size if name == TUNED else f"`{size}`", *found, peak]
