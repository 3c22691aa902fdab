"""Players that draw one of several others for each game."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from online_games.arrays import Array
from online_games.games.base import Instances, Round, State
from online_games.games.roles import Adversary, AnyGame, Learner, Memory, Player, Rng
from online_games.players.labellers import random_indices


class _Share(NamedTuple):
    """The games that fell to one member. A mixture's memory is a list of these."""

    member: Any
    rows: Array | None  # None for all of them, which saves the indexing
    memory: Memory

    def of(self, array: Any) -> Any:
        return array if self.rows is None or array is None else array.take(self.rows, axis=0)

    def state(self, state: State) -> State:
        return State(state.round, self.of(state.position))


def _gathered(shares: list[_Share], parts: Sequence[Any], size: int) -> Any:
    if parts[0] is None:
        return None
    whole = np.empty((size, *parts[0].shape[1:]), parts[0].dtype)
    for share, part in zip(shares, parts, strict=True):
        whole[share.rows] = part
    return whole


class _Mixture(Player):
    def __init__(self, members: Sequence[Player]) -> None:
        self._members = tuple(members)

    def misfit(self, game: AnyGame) -> str | None:
        return next(filter(None, (member.misfit(game) for member in self._members)), None)

    def start(self, game: AnyGame, size: int, rng: Rng) -> list[_Share]:
        choices = random_indices(len(self._members), size, rng)
        if size == 1:
            member = self._members[choices[0]]
            return [_Share(member, None, member.start(game, 1, rng))]
        groups = [(member, np.flatnonzero(choices == number)) for number, member in enumerate(self._members)]
        return [_Share(member, rows, member.start(game, len(rows), rng)) for member, rows in groups if len(rows)]

    def remember(self, game: AnyGame, state: State, played: Round, memory: list[_Share]) -> list[_Share]:
        return [
            share
            if type(share.member).remember is Player.remember
            else _Share(
                share.member,
                share.rows,
                share.member.remember(game, share.state(state), Round(*map(share.of, played)), share.memory),
            )
            for share in memory
        ]


class AdversaryMixture(_Mixture, Adversary):
    """Draws one of its members, evenly, for each game."""

    def ask(self, game: AnyGame, state: State, memory: list[_Share], rng: Rng) -> tuple[Instances, list[_Share]]:
        if game.kind == "experts":
            return None, memory
        if memory[0].rows is None:
            member, _, remembered = memory[0]
            instances, updated = member.ask(game, state, remembered, rng)
            return instances, memory if updated is remembered else [_Share(member, None, updated)]
        asked = [share.member.ask(game, share.state(state), share.memory, rng) for share in memory]
        shares = [_Share(share.member, share.rows, updated) for share, (_, updated) in zip(memory, asked, strict=True)]
        return _gathered(memory, [instances for instances, _ in asked], len(state.position)), shares

    def answer(
        self, game: AnyGame, state: State, instances: Instances, predictions: Array, memory: list[_Share], rng: Rng
    ) -> Array:
        if memory[0].rows is None:
            return memory[0].member.answer(game, state, instances, predictions, memory[0].memory, rng)
        parts = [
            share.member.answer(game, share.state(state), share.of(instances), share.of(predictions), share.memory, rng)
            for share in memory
        ]
        return _gathered(memory, parts, len(predictions))


class LearnerMixture(_Mixture, Learner):
    """Draws one of its members, evenly, for each game."""

    def act(
        self, game: AnyGame, state: State, instances: Instances, memory: list[_Share], rng: Rng
    ) -> tuple[Array, list[_Share]]:
        acted = [share.member.act(game, share.state(state), share.of(instances), share.memory, rng) for share in memory]
        shares = [_Share(share.member, share.rows, updated) for share, (_, updated) in zip(memory, acted, strict=True)]
        parts = [predictions for predictions, _ in acted]
        return parts[0] if memory[0].rows is None else _gathered(memory, parts, len(state.position)), shares
