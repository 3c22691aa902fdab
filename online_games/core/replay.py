"""The adversary that plays a fixed sequence."""

import warnings
from collections.abc import Callable

from online_games.core.arrays import Array
from online_games.core.game import Instances, Rng, State
from online_games.core.players import Adversary, G, Memory

Locate = Callable[[int, int, str], Exception]  # (row, column, problem) → an error that points at a user's cell


class Replay(Adversary[G, Memory], built_in=True):
    """Plays the same points and labels, or the same losses, whatever the learner does."""

    def __init__(self, instances: Instances, outcomes: Array, locate: Locate | None = None) -> None:
        self.instances, self.outcomes, self._locate = instances, outcomes, locate

    @property
    def name(self) -> str:
        return self.spec or "Replay"

    def why_unfit(self, game: G) -> str | None:
        if len(self.outcomes) < game.horizon:
            return f"it has {len(self.outcomes)} rounds, so the horizon cannot be {game.horizon}"
        problem = self._illegal_move(game)
        if problem is None and len(self.outcomes) > game.horizon:
            warnings.warn(f"only the first {game.horizon} of {len(self.outcomes)} rounds are replayed", stacklevel=2)
        return problem

    def ask(self, game: G, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        if self.instances is None:
            return None, memory
        return self.instances[state.round : state.round + 1].repeat(len(state.position)), memory

    def answer(
        self, game: G, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return self.outcomes[state.round : state.round + 1].repeat(len(predictions), axis=0)

    def _illegal_move(self, game: G) -> str | None:
        """A sequence from one of our own searches has none. Each game checks the others."""
        return None

    def _problem_at(self, row: int, column: int, problem: str) -> str:
        return str(self._locate(row, column, problem)) if self._locate else f"round {row + 1} {problem}"
