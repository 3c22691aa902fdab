"""What counts in a game. The adversary wants the score high, and the learner wants it low."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from online_games.core import limits
from online_games.core.errors import Refusal
from online_games.core.numeric.arrays import Array
from online_games.core.registry import SCORES
from online_games.core.rounds import Memory, Round, State

_FINEST_STEPS = 2.0**38  # a search rounds the comparators' losses to multiples of 1 / this


class Score(ABC):
    """A running total, with a memory of its own. Define `update` and `bounds`, and `start` if it needs memory.

    A stored transcript names its score by `kind`, and holds the score's attributes as its constructor's arguments.
    """

    kind: ClassVar[str]  # by default, the name of the class
    name = "score"  # what reports call it
    ignores_round = False  # True if `update` never reads `state.round`, so that a search may merge rounds
    counts_every_round = False  # True if a sequence may end after any round, so that its highest total is what counts

    def __init_subclass__(cls) -> None:
        cls.kind, cls.ignores_round = vars(cls).get("kind", cls.__name__), vars(cls).get("ignores_round", False)
        SCORES.add(cls.kind, cls)

    def start(self, game: Any, size: int) -> Memory:
        """The memory for `size` new games: a tuple of arrays with a row for each game."""
        return ()

    @abstractmethod
    def update(self, game: Any, state: State, played: Round, memory: Memory) -> tuple[Array, Memory]:
        """What the round that was played from `state` adds to each game's score [batch], and the new memory."""

    @abstractmethod
    def bounds(self, game: Any, rounds: int) -> tuple[float, float]:
        """The least and the most that any run of this many rounds can add. Grades rely on them."""

    def merged(self, memory: Memory) -> Memory:
        """The memory as a search compares it."""
        return memory

    def require_within_bounds(self, game: Any, rounds: int, totals: Array) -> None:
        least, most = self.bounds(game, rounds)
        if not (is_within := (totals >= least - 1e-9 * rounds) & (totals <= most + 1e-9 * rounds)).all():
            raise Refusal(
                f"{self.kind} must stay within its bounds, which for {rounds} round(s) are {least:g} and {most:g}, "
                f"but it added {totals[~is_within][0]:g}. Mend its `bounds`, since grades rely on them"
            )

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.kind)


class Mistakes(Score):
    """The learner's total loss."""

    name, ignores_round = "mistakes", True

    def update(self, game: Any, state: State, played: Round, memory: Memory) -> tuple[Array, Memory]:
        return game.learner_loss(played), memory

    def bounds(self, game: Any, rounds: int) -> tuple[float, float]:
        return 0, rounds


class Regret(Score):
    """The learner's total loss less the best comparator's. The comparators are the fixed actions, or the hypotheses.

    Args:
        switches: How often the comparator may change during the game.
    """

    name, ignores_round = "regret", True

    def __init__(self, switches: int = 0) -> None:
        self.switches = limits.whole_number("switches", switches, 0, limits.SWITCHES)

    def start(self, game: Any, size: int) -> Memory:
        """[batch, j, i]: the least loss of a path that is at comparator i after at most j switches, less the best's."""
        return (np.zeros((size, self.switches + 1, game.n_comparators)),)

    def update(self, game: Any, state: State, played: Round, memory: Memory) -> tuple[Array, Memory]:
        best_loss, memory = self.best_loss(game, played, memory)
        return game.learner_loss(played) - best_loss, memory

    def best_loss(self, game: Any, played: Round, memory: Memory) -> tuple[Array, Memory]:
        """What the round adds to the best comparator's loss, and the new memory."""
        totals = memory[0] + np.asarray(game.comparator_losses(played.instances, played.outcomes))[:, None]
        totals[:, 1:] = np.minimum(totals[:, 1:], totals[:, :-1].min(axis=2, keepdims=True))
        best = totals[:, -1].min(axis=1)
        return best, (totals - best[:, None, None],)

    def merged(self, memory: Memory) -> Memory:
        """Sums of the same losses differ in their last bits. A subclass may be sensitive even to those."""
        return (np.rint(memory[0] * _FINEST_STEPS) + 0.0,) if type(self) is Regret else memory

    def bounds(self, game: Any, rounds: int) -> tuple[float, float]:
        return -rounds, rounds


class Gap(Score):
    """The learner's total loss less that of a rival, which sees the same sequence. Both losses are expected ones."""

    kind, name, ignores_round = "gap", "gap", True

    def update(self, game: Any, state: State, played: Round, memory: Memory) -> tuple[Array, Memory]:
        if played.rival is None:
            raise Refusal("the score of this game is the gap between two learners; name the second with `versus`")
        own, rivals = (played._replace(predictions=each, draws=None) for each in (played.predictions, played.rival))
        return game.learner_loss(own) - game.learner_loss(rivals), memory

    def bounds(self, game: Any, rounds: int) -> tuple[float, float]:
        return -rounds, rounds
