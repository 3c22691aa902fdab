"""Game values and worst cases: exact where a theorem or a search gives them, and marked as bounds elsewhere."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from online_games.adapters.players import make_player
from online_games.adapters.specs import fitting_names
from online_games.classification.learners import SOA
from online_games.classification.values import minimax_value
from online_games.core.errors import BudgetExceeded
from online_games.core.players import AnyGame, Learner
from online_games.core.theorems import value_bounds
from online_games.core.transcript import Transcript
from online_games.matches import in_expectation, play, worst_case
from online_games.search.cross_entropy import cross_entropy_search
from online_games.search.exhaustive import SecretRandomness, check_repeatable

TOLERANCE = 1e-9
ROUNDING = 1e-6  # scores this close may differ only by the rounding of float32 actions
_QUICK_TREE_CELLS = 2**16
_RANDOM = "theorem; the learner is random"


@dataclass(frozen=True)
class Figure:
    """A number that is proved to lie in [lower, upper]."""

    lower: float
    upper: float
    method: str
    on_grid: bool = False  # `lower` is the exact maximum over a grid of losses

    @property
    def exact(self) -> bool:
        return self.upper - self.lower <= TOLERANCE

    @property
    def number(self) -> float | None:
        """The one number to quote, if there is one."""
        return self.lower if self.exact or self.on_grid else None

    @property
    def is_of_random_learner(self) -> bool:
        return self.method == _RANDOM

    @classmethod
    def from_fields(cls, fields: dict[str, Any], key: str) -> "Figure":
        lower, upper = fields[f"{key}_bounds"]
        return cls(lower, upper, fields[f"{key}_method"], fields[key] is not None and not fields[f"{key}_exact"])

    def fields(self, key: str) -> dict[str, Any]:
        return {
            key: self.number,
            f"{key}_exact": self.exact,
            f"{key}_bounds": [self.lower, max(self.lower, self.upper)],
            f"{key}_method": self.method,
        }

    def __str__(self) -> str:
        if self.exact:
            return f"{self.lower:.7g}"
        return (
            f"{self.lower:.7g} ({self.method})" if self.on_grid else f"≥ {self.lower:.7g}, ≤ {self.upper:.7g} (bounds)"
        )


@dataclass(frozen=True)
class Grade:
    score: Figure
    transcript: Transcript | None  # the hardest sequence found
    beside: dict[str, float] = field(default_factory=dict)  # what other players or searches reached


def game_value(game: AnyGame, budget: int | None = None) -> Figure:
    if game.is_real:
        return Figure(*value_bounds(game), "theorem")
    try:
        value = minimax_value(game, budget=budget)
    except BudgetExceeded as error:
        return Figure(error.lower, error.upper, "theorem")
    return Figure(value, value, "minimax solver")


def searched(game: AnyGame, learner: Learner, score: float, loss_levels: int = 2) -> Figure:
    """The figure for a score that `worst_case` found."""
    if game.kind == "classification" or game.losses == "binary":
        return Figure(score, score, "exhaustive search")
    method = "0/1 losses" if loss_levels == 2 else f"{loss_levels} loss levels"
    return Figure(score, learner.guarantee(game), method, on_grid=True)


def grade_learner(
    game: AnyGame, learner: Any, loss_levels: int = 2, budget: int | None = None, attackers: Sequence[Any] = ()
) -> Grade:
    """The learner's worst case, and the hardest sequence found. `attackers` help where no search covers all."""
    player = make_player(learner, game, "learner")
    try:
        if isinstance(player, SOA):
            return _grade_soa(game, player, budget)
        if not game.is_real:
            with contextlib.suppress(BudgetExceeded):
                worst = worst_case(game, player, loss_levels, budget=budget)
                grade = Grade(searched(game, player, worst.score, loss_levels), worst.transcript)
                if attackers and not grade.score.exact:  # they may use losses off the grid
                    attacked = attack(game, player, attackers, search=False)
                    return attacked if attacked.score.lower > worst.score + ROUNDING else grade
                return grade
        check_repeatable(in_expectation(game), player)
        return attack(game, player, attackers, search=True)
    except SecretRandomness:  # a lucky sequence proves nothing about an expected score
        return Grade(Figure(value_bounds(game)[0], game.horizon, _RANDOM), None)


def attack(game: AnyGame, learner: Learner, attackers: Sequence[Any], search: bool) -> Grade:
    """The bounds from one game by each scripted adversary and attacker, a cross-entropy search, and the theorems."""
    expected, ceiling = in_expectation(game), learner.guarantee(game)
    transcripts = [play(expected, learner, adversary) for adversary in (*scripted_adversaries(game), *attackers)]
    if search and max(transcript.score for transcript in transcripts) < ceiling:
        transcripts.append(cross_entropy_search(expected, learner, np.random.default_rng(0)))
    hardest, floor = max(transcripts, key=lambda transcript: transcript.score), value_bounds(game)[0]
    source = f"attack by {hardest.adversary}" if hardest.score >= floor else "theorem"
    reached = {transcript.adversary: transcript.score for transcript in sorted(transcripts, key=lambda t: t.score)}
    return Grade(Figure(max(hardest.score, floor), ceiling, source), hardest, reached)


def scripted_adversaries(game: AnyGame) -> list[str]:
    """Those that fit the game and need no long solve."""
    is_finite = game.kind == "classification" and not game.is_real
    with_tree = is_finite and game.hypotheses.table.size <= _QUICK_TREE_CELLS
    left_out = ("minimax", "mixture") if with_tree else ("minimax", "mixture", "tree")
    return [name for name in fitting_names(game, "adversary") if name not in left_out]


def _grade_soa(game: AnyGame, soa: SOA, budget: int | None) -> Grade:
    value = game_value(game.replace(mode="pure"), budget)
    figure = Figure(value.lower, value.upper, "theorem: min(Ldim, T)")
    if value.exact:
        with contextlib.suppress(BudgetExceeded):
            return Grade(figure, play(in_expectation(game), soa, "tree"))
    return Grade(figure, None)
