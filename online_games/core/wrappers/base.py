"""The base of the learners that wrap others."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

from typing_extensions import Self

from online_games.core.game import Game
from online_games.core.match import has_rows
from online_games.core.numeric.arrays import Array
from online_games.core.players import Cost, Learner, Purpose, why_unfit
from online_games.core.rounds import Instances, Rng, Round, State


class _Whole(NamedTuple):
    """A memory that has no rows, and so cannot be searched."""

    memory: Any


def packed(memory: Any, size: int) -> tuple[Any, ...]:
    """A member's memory as parts of a wrapper's tuple."""
    return tuple(memory) if type(memory) is tuple or has_rows(memory, size) else (_Whole(memory),)


def unpacked(parts: tuple[Any, ...]) -> Any:
    return parts[0].memory if parts and isinstance(parts[0], _Whole) else tuple(parts)


class Wrapper(Learner, built_in=True):
    """A learner that plays as its first member, and forwards what is known of all its members.

    A subclass overrides what it changes. A wrapper has no guarantee, and is not conservative, unless it says so.
    """

    def __init__(self, *members: Learner) -> None:
        self._hold(members)

    def _hold(self, members: tuple[Learner, ...]) -> None:
        self.members, self.learner = members, members[0]
        self.users_code = tuple(code for member in members for code in member.users_code)
        self.ignores_round = all(member.ignores_round for member in members)
        self.reads_position = any(member.reads_position for member in members)
        self.obeys_feedback = all(member.obeys_feedback for member in members)
        self.keeps_answers = any(member.keeps_answers for member in members)
        self.scope = next(filter(None, (member.scope for member in members)), None)

    def around(self, change: Callable[[Learner], Learner]) -> Self:
        """The same wrapper around changed members; or itself, if none changes."""
        members = tuple(map(change, self.members))
        if all(new is old for new, old in zip(members, self.members, strict=True)):
            return self
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._hold(members)
        return other

    def view(self, purpose: Purpose) -> Learner:
        return self.around(lambda member: member.view(purpose))

    def __copy__(self) -> Self:
        """Copies the members too, since a copy of a user's model forgets the answers that it gave."""
        return self.around(copy.copy)

    @property
    def name(self) -> str:
        return self.spec or self.learner.name

    def why_unfit(self, game: Game) -> str | None:
        return next(filter(None, (why_unfit(member, game) for member in self.members)), None)

    def caveat(self, game: Game) -> str | None:
        return next(filter(None, (member.caveat(game) for member in self.members)), None)

    def search_cost(self, game: Game) -> Cost:
        return self.learner.search_cost(game)

    def start(self, game: Game, size: int, rng: Rng) -> Any:
        return self.learner.start(game, size, rng)

    def act(self, game: Any, state: State, instances: Instances, memory: Any, rng: Rng) -> tuple[Array, Any]:
        return self.learner.act(game, state, instances, memory, rng)

    def remember(self, game: Any, state: State, played: Round, memory: Any) -> Any:
        return self.learner.remember(game, state, played, memory)


class InOwnGame(Wrapper, built_in=True):
    """A wrapper whose learner plays `own_game`, whichever variant of it is searched. A subclass plays the rounds."""

    def __init__(self, learner: Learner, own_game: Game) -> None:
        super().__init__(learner)
        self._game = own_game

    def start(self, game: Game, size: int, rng: Rng) -> Any:
        return self.learner.start(self._game, size, rng)

    def caveat(self, game: Game) -> str | None:
        return self.learner.caveat(self._game)

    def search_cost(self, game: Game) -> Cost:
        return self.learner.search_cost(self._game)
