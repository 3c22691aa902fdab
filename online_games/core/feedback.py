"""What a learner is told of each round, and when. Players, observations and environments all hide the rest by this."""

from typing import Any, NoReturn, cast

import numpy as np

from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, Round, State

_QUEUED = ("instances", "predictions", "outcomes", "draws")


def signals_of(game: Game, instances: Any, actions: Array, outcomes: Array) -> Array:
    signals = np.array(game.signal(None if instances is None else instances.copy(), actions.copy(), outcomes.copy()))
    if signals.shape[:1] != actions.shape or signals.dtype.kind not in "biuf":
        raise Refusal(f"{game.kind}.signal must give an array of numbers with a row for each game")
    return signals


def as_told(game: Game, played: Round) -> Round:
    """The round with its signal in place of its outcome, and with the part of its loss that the signal shows."""
    if not game.has_partial_feedback:
        return played
    signals = signals_of(game, played.instances, game.actions_taken(played), played.outcomes)
    return Round(played.instances, played.predictions, signals, played.draws, None, game.told_loss(signals))


class HiddenPosition(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for the positions of a batch. A learner can count its games, and is refused if it reads one."""

    def __init__(self, size: int) -> None:
        self.shape = (size,)

    def __len__(self) -> int:
        return self.shape[0]

    def copy(self) -> "HiddenPosition":
        return self

    def __getitem__(self, rows: Any) -> "HiddenPosition":
        if not isinstance(rows, slice | np.ndarray):
            self._refuse()
        return HiddenPosition(len(np.empty(self.shape)[rows]))

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):  # as NumPy and pickle ask for
            raise AttributeError(name)
        self._refuse()

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise Refusal(
            "this learner reads the position, which the game's `signal` hides from it. It may use only the instances, "
            "its own actions and `played.outcomes`, which holds the signal, so let it keep what it needs in its memory"
        )

    __array__ = __array_ufunc__ = __array_function__ = _refuse


class Feedback:
    """Its memory is the position that the rounds told so far give, and under a delay the rounds that are still to tell.

    Without `keeps_position`, that position has no width, so that a search can merge more games.
    """

    def __init__(self, game: Game, keeps_position: bool = True) -> None:
        self._game, self.parts = game, 1 + len(_QUEUED) * (game.delay > 0)
        self._keeps_position = keeps_position and (game.shows_told_position or not game.has_partial_feedback)

    def start(self, size: int) -> Memory:
        empty = np.zeros((size, 0), np.uint8)
        return self._game.start(size).position if self._keeps_position else empty, *[empty] * (self.parts - 1)

    def state(self, round: int, memory: Memory) -> State:
        return State(round, memory[0] if self._keeps_position else cast(Array, HiddenPosition(len(memory[0]))))

    def after(self, round: int, played: Round, memory: Memory) -> tuple[tuple[State, Round] | None, Memory]:
        """What is told once this round is played, if anything: an earlier state and its round. Then the new memory."""
        game, position, queue = self._game, memory[0], memory[1 : self.parts]
        told = as_told(game, played)
        if game.delay:
            queue = tuple(_appended(waiting, getattr(told, name)) for waiting, name in zip(queue, _QUEUED, strict=True))
            if round < game.delay:
                return None, (position, *queue)
            first: list[Any] = [np.ascontiguousarray(waiting[:, 0]) if waiting.size else None for waiting in queue]
            gains = game.told_loss(first[2]) if game.has_partial_feedback else np.zeros(len(position))
            told, queue = Round._make((*first, None, gains, None)), tuple(waiting[:, 1:] for waiting in queue)
        before = self.state(round - game.delay, memory)
        if self._keeps_position and game.has_partial_feedback:
            position = game.told_position(position, told)
        elif self._keeps_position:
            (_, position), told = game.step(before, *told[:4])
        return (before, told), (position, *queue)


def _appended(waiting: Array, moves: Array | None) -> Array:
    if moves is None:
        return waiting
    return np.concatenate([waiting, moves[:, None]], axis=1) if waiting.size else moves[:, None].copy()
