"""The benchmark's tasks. Any change to them, or to their scoring, makes a new version of the suite."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.adapters.players import make_player
from online_games.catalogue import make_game
from online_games.core.game import Game
from online_games.envs.seat import make_seat
from online_games.matches import play, worst_case
from online_games.search.values import minimax_value

SUITE_VERSION = 1
_RANDOM_GAMES = 1000


@dataclass(frozen=True)
class Task:
    """What a training function is given. An adversary faces `opponent`; a learner may train against anyone."""

    name: str
    role: str
    settings: dict[str, Any]
    opponent: str | None
    steps: int
    solved: bool = True  # if not, a theorem's bound stands in for the optimum, and the score is a lower bound

    @property
    def game(self) -> Game:
        return make_game(self.settings)

    @property
    def env_id(self) -> str:
        return f"online_games:OnlineGames/{self.game.kind.title()}{self.role.title()}-v0"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return self.settings | {"opponent": self.opponent}


def _classes(hypotheses: str, **settings: Any) -> dict[str, Any]:
    return {"hypotheses": hypotheses, **settings}


def _experts(n_experts: int, horizon: int) -> dict[str, Any]:
    return {"n_experts": n_experts, "horizon": horizon, "losses": "binary"}


TASKS = (
    Task("attack-soa-intervals", "adversary", _classes("intervals:11"), "soa", 50_000),
    Task("attack-soa-thresholds", "adversary", _classes("thresholds:255"), "soa", 50_000),
    Task("attack-real-line", "adversary", _classes("real-thresholds", horizon=50), "consistent", 50_000),
    Task("attack-consistent", "adversary", _classes("thresholds:31", horizon=31), "consistent", 100_000),
    Task("attack-noisy", "adversary", _classes("thresholds:7", horizon=10, noise=1), "binomial-weights", 100_000),
    Task("attack-mwu", "adversary", _experts(4, 20), "mwu", 200_000),
    Task("learn-intervals", "learner", _classes("intervals:11"), None, 100_000),
    Task("learn-randomized", "learner", _classes("intervals:4", horizon=10, mode="mixed"), None, 100_000),
    Task("learn-agnostic", "learner", _classes("thresholds:3", horizon=8, mode="mixed", noise="any"), None, 100_000),
    Task("learn-experts", "learner", _experts(3, 20), None, 200_000),
    Task("attack-halving-large", "adversary", _classes("intervals:100"), "halving", 50_000, solved=False),
    Task("attack-mwu-large", "adversary", _experts(10, 50), "mwu", 200_000, solved=False),
)


def raw_score(task: Task, player: Any) -> float:
    """An adversary's one deterministic episode, or a learner's exact worst case."""
    return (play(task.game, task.opponent, player) if task.role == "adversary" else worst_case(task.game, player)).score


def optimum(task: Task) -> float:
    game = task.game
    if task.role == "learner":
        return minimax_value(game)
    opponent = make_player(task.opponent, game, "learner")
    if game.is_real:
        return minimax_value(game)
    if (known := opponent.grade_by_theorem(game, None)) is not None:
        return known.score
    return worst_case(game, opponent).score if task.solved else opponent.guarantee(game)


def random_play(task: Task) -> float:
    """The worst case of a learner that guesses evenly, or the mean score of uniformly random adversary actions."""
    game = task.game
    if task.role == "learner":
        mixed = game.replace(mode="mixed")
        shape = mixed.learner_actions().shape
        return worst_case(mixed, lambda seen: np.full((len(seen), *shape), 0.5)).score
    seat, rng = make_seat(game, "adversary", task.opponent, _RANDOM_GAMES), np.random.default_rng(0)
    space, actions = seat.encoding.actions.space, np.random.RandomState(0)  # whose stream never changes
    shape = (_RANDOM_GAMES, *seat.encoding.actions.shape)
    seat.reset(rng)
    while seat.running:
        is_box = isinstance(space, spaces.Box)
        seat.step(actions.uniform(-1, 1, shape) if is_box else actions.randint(getattr(space, "n", 2), size=shape), rng)
    return float(seat.scores.mean())
