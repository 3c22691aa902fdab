"""A learner that is shown only what the game's feedback tells it."""

from typing import Any

import numpy as np

from online_games.core.errors import Refusal
from online_games.core.feedback import Feedback
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Cost, Learner, take, with_rows
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.wrappers.base import Wrapper, packed, unpacked


class Told(Wrapper, built_in=True):
    """Its memory is that of the feedback, and then the inner learner's.

    Where a signal is either the outcome or silence, the inner learner does not hear of the silent rounds.
    """

    def __init__(self, learner: Learner, game: Game) -> None:
        self._is_delayed, self.spec = game.delay > 0, learner.spec
        super().__init__(learner)

    def _hold(self, members: tuple[Learner, ...]) -> None:
        super()._hold(members)
        self.obeys_feedback, self.reads_position = True, False
        self.ignores_round &= not self._is_delayed  # the queue of untold rounds grows in the first rounds

    def why_unfit(self, game: Game) -> str | None:
        if game.has_partial_feedback and game.silence is None and not self.learner.takes_signals:
            return "it must be told every outcome"
        return super().why_unfit(game)

    def start(self, game: Game, size: int, rng: Rng) -> Any:
        return *self._feedback(game).start(size), *packed(self.learner.start(game, size, rng), size)

    def act(self, game: Game, state: State, instances: Instances, memory: Any, rng: Rng) -> tuple[Array, Any]:
        feedback = self._feedback(game)
        shown, own = feedback.state(state.round, memory), unpacked(memory[feedback.parts :])
        predictions, own = self.learner.act(game, shown, instances, own, rng)
        return predictions, (*memory[: feedback.parts], *packed(own, len(predictions)))

    def act_everywhere(self, game: Game, state: State, memory: Any) -> Array | None:
        feedback = self._feedback(game)
        shown, own = feedback.state(state.round, memory), unpacked(memory[feedback.parts :])
        return self.learner.act_everywhere(game, shown, own)

    def remember(self, game: Game, state: State, played: Round, memory: Any) -> Any:
        feedback = self._feedback(game)
        told, kept = feedback.after(state.round, played, memory)
        own = unpacked(memory[feedback.parts :])
        return *kept, *packed(own if told is None else self._taught(game, *told, own), len(kept[0]))

    def guarantee(self, game: Game) -> float:
        """Only a learner that was made for signals knows under which feedback its theorem holds."""
        return self.learner.guarantee(game) if self.learner.takes_signals else super().guarantee(game)

    def search_cost(self, game: Game) -> Cost:
        inner = self.learner.search_cost(game)
        return Cost(inner.call + 30, inner.row + 0.02 + game.delay * game.n_actions / 100)

    def _feedback(self, game: Game) -> Feedback:
        return Feedback(game, self.learner.reads_position)

    def _taught(self, game: Game, state: State, told: Round, own: Memory) -> Any:
        if game.silence is None or len(rows := np.flatnonzero(told.outcomes != game.silence)) == len(told.outcomes):
            return self.learner.remember(game, state, told, own)
        if not len(rows):
            return own
        try:
            part = take(own, rows)
        except (TypeError, IndexError):
            raise self._needs_rows() from None
        learnt = self.learner.remember(game, State(state.round, state.position[rows]), told.take(rows), part)
        if [array.shape for array in part] != [np.shape(array) for array in learnt]:
            raise self._needs_rows()
        return tuple(with_rows(old, rows, new) for old, new in zip(own, learnt, strict=True))

    def _needs_rows(self) -> Refusal:
        return Refusal(
            f"here only some games of a batch are told their label, so {self.name}'s memory must be a tuple of arrays "
            "of fixed shapes, with a row for each game. For any other memory, use `stateful_learner`"
        )


def told(learner: Learner, game: Game) -> Learner:
    return Told(learner, game) if game.hides_feedback and not learner.obeys_feedback else learner
