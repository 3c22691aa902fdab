"""The first suite: small games, scored from random play to the optimum. Its tasks and their scoring never change."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from online_agents.benchmark.task import (
    ROUNDING,
    Fields,
    Task,
    check_agreement,
    is_skipped,
    random_adversary_score,
    scaled,
)
from online_agents.store import is_number
from online_agents.training.api import train
from online_agents.training.runs import Run
from online_games import InputError, make_player, minimax_value, play, worst_case
from online_games.interface.spaces import learner_actions

_RANDOM_GAMES = 1000


@dataclass(frozen=True)
class _Task(Task):
    suite = 1

    solved: bool = True  # if not, a theorem's bound stands in for the optimum, and the score is a lower bound

    def train(self, seed: int) -> Run:
        network = "experts" if self.name == "learn-experts" else None  # suite 1 measures PPO, here as everywhere
        return train(
            self.game, self.role, self.opponent, seed=seed, steps=self.steps, network=network, search=self.solved
        )

    def scored(self, player: Any) -> tuple[Fields, None]:
        raw = None if player is None else raw_score(self, player)
        floor, best = random_play(self), optimum(self)
        return {"score": scaled(raw, floor, best), "raw_score": raw, "random_play": floor, "optimum": best}, None

    def check(self, run: Fields) -> None:
        horizon = self.game.horizon
        for key in ("random_play", "optimum") if is_skipped(run) else ("random_play", "optimum", "raw_score"):
            if not is_number(run[key]) or abs(run[key]) > horizon + ROUNDING:
                raise InputError(f"its {key} must be a score of a game of {horizon} rounds; got {run[key]!r:.80}")
        if is_skipped(run):
            return
        if not is_number(run["score"]) or not 0 <= run["score"] <= 1 + ROUNDING:
            raise InputError(f"a score lies between 0 and 1; got {run['score']!r:.80} for {self.name}")
        check_agreement(run, run["random_play"], run["optimum"])

    def summary(self, first_run: Fields) -> Fields:
        fields = {"name": self.name, "solved": self.solved, "steps": self.steps}
        return fields | {key: first_run[key] for key in ("random_play", "optimum")}


def _classes(hypotheses: str, **settings: Any) -> dict[str, Any]:
    return {"hypotheses": hypotheses, **settings}


def _experts(n_experts: int, horizon: int) -> dict[str, Any]:
    return {"n_experts": n_experts, "horizon": horizon, "losses": "binary"}


TASKS = (
    _Task("attack-soa-intervals", "adversary", _classes("intervals:11"), "soa", 50_000),
    _Task("attack-soa-thresholds", "adversary", _classes("thresholds:255"), "soa", 50_000),
    _Task("attack-real-line", "adversary", _classes("real-thresholds", horizon=50), "consistent", 50_000),
    _Task("attack-consistent", "adversary", _classes("thresholds:31", horizon=31), "consistent", 100_000),
    _Task("attack-noisy", "adversary", _classes("thresholds:7", horizon=10, noise=1), "binomial-weights", 100_000),
    _Task("attack-mwu", "adversary", _experts(4, 20), "mwu", 200_000),
    _Task("learn-intervals", "learner", _classes("intervals:11"), None, 100_000),
    _Task("learn-randomized", "learner", _classes("intervals:4", horizon=10, mode="mixed"), None, 100_000),
    _Task("learn-agnostic", "learner", _classes("thresholds:3", horizon=8, mode="mixed", noise="any"), None, 100_000),
    _Task("learn-experts", "learner", _experts(3, 20), None, 200_000),
    _Task("attack-halving-large", "adversary", _classes("intervals:100"), "halving", 50_000, solved=False),
    _Task("attack-mwu-large", "adversary", _experts(10, 50), "mwu", 200_000, solved=False),
)


def raw_score(task: _Task, player: Any) -> float:
    """An adversary's one deterministic episode, or a learner's exact worst case."""
    return (play(task.game, task.opponent, player) if task.role == "adversary" else worst_case(task.game, player)).score


def optimum(task: _Task) -> float:
    game = task.game
    if task.role == "learner" or game.is_real:
        return minimax_value(game)
    opponent = make_player(task.opponent, game, "learner")
    if (known := opponent.grade_by_theorem(game, None)) is not None:
        return known.score
    return worst_case(game, opponent).score if task.solved else opponent.guarantee(game)


def random_play(task: _Task) -> float:
    """The worst case of a learner that guesses evenly, or the mean score of uniformly random adversary actions."""
    if task.role == "adversary":
        return random_adversary_score(task.game, task.opponent, _RANDOM_GAMES)
    mixed = task.game.replace(mode="mixed")
    shape = learner_actions(mixed).shape
    return worst_case(mixed, lambda seen: np.full((len(seen), *shape), 0.5)).score
