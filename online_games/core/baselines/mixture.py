"""A player that draws one of several others for each game."""

import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array, random_indices
from online_games.core.players import Adversary, Learner, Player, why_unfit
from online_games.core.rounds import Instances, Rng, Round, State


class _Split(NamedTuple):
    """A mixture's memory. The games are sorted by member, so that each member plays a slice of them."""

    order: Array
    inverse: Array
    members: list[Any]
    slices: list[slice]
    memories: Sequence[Any]

    def each(self, state: State, *arrays: Any) -> Iterator[tuple[Any, ...]]:
        """Each member with its state, its memory, and its rows of each array."""
        states = [State(state.round, position) for position in self._parts(state.position)]
        return zip(self.members, states, self.memories, *map(self._parts, arrays), strict=True)

    def _parts(self, array: Any) -> list[Any]:
        if array is None:
            return [None] * len(self.members)
        array = array.take(self.order, axis=0)
        return [array[rows] for rows in self.slices]

    def gathered(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts).take(self.inverse, axis=0)


class Mixture(Player[Game, _Split], built_in=True):
    """Draws one of its members, evenly, for each game."""

    _choices: Array | None = None

    def __init__(self, members: Sequence[Player]) -> None:
        self.members = tuple(members)
        self._remembers = any(type(member).remember is not Player.remember for member in members)

    def why_unfit(self, game: Game) -> str | None:
        return next(filter(None, (why_unfit(member, game) for member in self.members)), None)

    def draw_member(self, rng: Rng) -> Player:
        """The draw that `start` makes for one game. Playing the member directly is faster."""
        return self.members[int(rng.random() * len(self.members))]

    def drawn(self, size: int, rng: Rng) -> tuple[Player, Array]:
        """A player for just the next `size` games, and the number of the member that plays each."""
        other = copy.copy(self)
        other._choices = choices = random_indices(len(self.members), size, rng)
        return self.members[choices[0]] if (choices == choices[0]).all() else other, choices

    def draw_rows(self, size: int, rng: Rng) -> list[Array]:
        """The games that each member plays."""
        choices = random_indices(len(self.members), size, rng) if self._choices is None else self._choices
        return [(choices == number).nonzero()[0] for number in range(len(self.members))]

    def start(self, game: Game, size: int, rng: Rng) -> _Split:
        games = self.draw_rows(size, rng)
        members, drawn = list(itertools.compress(self.members, map(len, games))), list(filter(len, games))
        order, inverse = np.concatenate(drawn), np.empty(size, np.int64)
        inverse[order] = np.arange(size)
        ends = itertools.accumulate(map(len, drawn), initial=0)
        memories = [member.start(game, len(rows), rng) for member, rows in zip(members, drawn, strict=True)]
        slices = [slice(*pair) for pair in itertools.pairwise(ends)]
        return _Split(order, inverse, members, slices, memories)

    def remember(self, game: Game, state: State, played: Round, memory: _Split) -> _Split:
        if not self._remembers:
            return memory
        each = memory.each(state, *played)
        memories = [member.remember(game, at, Round(*fields), own) for member, at, own, *fields in each]
        return _Split(*memory[:4], memories)


class LearnerMixture(Mixture, Learner[Game, _Split], built_in=True):
    def __init__(self, members: Sequence[Player]) -> None:
        super().__init__(members)
        self.users_code = tuple(code for member in members for code in member.users_code)

    def act(self, game: Game, state: State, instances: Instances, memory: _Split, rng: Rng) -> tuple[Array, _Split]:
        each = memory.each(state, instances)
        parts, memories = zip(*[member.act(game, at, asked, own, rng) for member, at, own, asked in each], strict=True)
        return memory.gathered(parts), _Split(*memory[:4], memories)

    def act_everywhere(self, game: Game, state: State, memory: _Split) -> Array | None:
        parts = [member.act_everywhere(game, at, own) for member, at, own in memory.each(state)]
        return None if any(part is None for part in parts) else memory.gathered(parts)


class AdversaryMixture(Mixture, Adversary[Game, _Split], built_in=True):
    def ask(self, game: Game, state: State, memory: _Split, rng: Rng) -> tuple[Instances, _Split]:
        if not game.asks_questions:
            return None, memory
        parts, memories = zip(*[member.ask(game, at, own, rng) for member, at, own in memory.each(state)], strict=True)
        return memory.gathered(parts), _Split(*memory[:4], memories)

    def answer(
        self, game: Game, state: State, instances: Instances, predictions: Array, memory: _Split, rng: Rng
    ) -> Array:
        each = memory.each(state, instances, predictions)
        return memory.gathered([member.answer(game, at, *moves, own, rng) for member, at, own, *moves in each])
