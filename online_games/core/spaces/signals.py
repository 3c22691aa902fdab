"""What the learner's seat sees where feedback is partial or late."""

from collections.abc import Callable, Mapping
from functools import partial, singledispatch

import numpy as np

from online_games.core import limits
from online_games.core.feedback import Feedback, signals_of
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending, observers_of


class ToldObserver(Observer[Game]):
    """Under a delay or partial feedback, the learner's observation shows only the rounds and the labels told so far.

    Its layout is that of the observer that it wraps, and its clock counts every round played. Its memory is the
    feedback's, and then that observer's.
    """

    def __init__(self, inner: Observer, game: Game) -> None:
        super().__init__(game, inner.shows_pending)
        self._inner, self._feedback = inner, Feedback(game)
        self.content, self.items, self.low, self.size = inner.content, inner.items, inner.low, inner.size
        self.remembers_predictions = game.has_partial_feedback or bool(inner.remembers_predictions and inner.start(1))

    def start(self, size: int) -> Memory:
        return *self._feedback.start(size), *self._inner.start(size)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        told, kept = self._feedback.after(state.round, played, memory)
        own = memory[len(kept) :]
        return *kept, *(own if told is None else self._inner.remember(*told, own))

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        return self._inner.observe(self._feedback.state(state.round, memory), pending, memory[self._feedback.parts :])


class SignalCounts(Observer[Game]):
    """The learner's "basic" observation in a game with its own `signal`.

    A table of instances × actions × signals, row by row, says how often the three came together, over T. Signals are
    numbered in sorted order. Then come the instance asked, one-hot, and the clock.
    """

    content = "signal counts"

    def __init__(self, game: Game) -> None:
        super().__init__(game, shows_pending=True)
        moves = game.n_instances, game.n_actions, game.n_outcomes
        limits.check_table_size("the table of this game's signals", moves[0], moves[1] * moves[2])
        signals = signals_of(game, *np.indices(moves).reshape(3, -1))
        self._signals = np.unique(signals.reshape(len(signals), -1), axis=0)
        self._sizes = *moves[:2], len(self._signals)
        self.size = self._checked_size("basic", int(np.prod(self._sizes)))

    def start(self, size: int) -> Memory:
        return (np.zeros((size, *self._sizes), np.float32),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        counts = memory[0].copy()
        counts[(np.arange(len(counts)), *self._numbers(played))] += 1
        return (counts,)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        return self._with_question(state, pending, memory[0] / self.game.horizon)

    def _checked_size(self, name: str, remembered: int) -> int:
        size = remembered + self.game.n_instances + CLOCK
        return limits.checked_history(name, size, f"{remembered:,} numbers on earlier rounds", "instances")

    def _numbers(self, told: Round) -> tuple[Array, Array, Array]:
        signals = (told.outcomes.reshape(len(told.outcomes), 1, -1) == self._signals).all(axis=2).argmax(axis=1)
        return np.asarray(told.instances), self.game.actions_taken(told), signals


class SignalSequence(SignalCounts):
    """The learner's "sequence" under one-sided feedback, with a game's own `signal`, or in your own delayed game.

    There is a slot for each of the T rounds, in order. It holds the round's instance, action and signal, each one-hot,
    or zeros until the round is told. Then come the instance asked, one-hot, and the clock.
    """

    content = "signals"

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.size = self._checked_size("sequence", game.horizon * sum(self._sizes))

    def start(self, size: int) -> Memory:
        return (np.zeros((size, self.game.horizon, sum(self._sizes)), bool),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        slots = memory[0].copy()
        for first, numbers in zip(np.cumsum([0, *self._sizes[:2]]), self._numbers(played), strict=True):
            slots[np.arange(len(slots)), state.round, first + numbers] = True
        return (slots,)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        return self._with_question(state, pending, memory[0])


@singledispatch
def told_observers(game: Game) -> Mapping[str, Callable[[], Observer]]:
    """The learner's observations, each of which is then shown only the rounds as they were told."""
    usual, sequence = observers_of(game, "learner"), partial(SignalSequence, game)
    if not game.has_partial_feedback:
        return {**usual, "sequence": usual.get("sequence", sequence)}
    return {"basic": usual["basic"] if game.shows_told_position else partial(SignalCounts, game), "sequence": sequence}


def observations_for(game: Game, role: str) -> Mapping[str, Callable[[], Observer]]:
    return told_observers(game) if role == "learner" and game.hides_feedback else observers_of(game, role)
