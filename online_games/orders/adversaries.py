"""The built-in orders."""

from typing import Any

import numpy as np

from online_games.core.baselines.replay import Replay
from online_games.core.game import Game
from online_games.core.match import Match, OpponentAware, no_learner_to_ask
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary
from online_games.core.probes import Probe, probe_of
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Memory, Rng, Round, State
from online_games.orders.margins import narrowest_mistake
from online_games.orders.rules import EMPTY, OrderGame


class FileOrder(Adversary[OrderGame, Any, Array], built_in=True):
    """Shows the rows as they stand in the file."""

    game_type = OrderGame

    def ask(self, game: OrderGame, state: State, memory: Any, rng: Rng) -> tuple[Array, Any]:
        return np.full(len(state.position), state.round, np.int64), memory

    def answer(
        self, game: OrderGame, state: State, instances: Array, predictions: Array, memory: Any, rng: Rng
    ) -> Array:
        return game.contradiction(state, instances, predictions)


class Shuffle(FileOrder, built_in=True):
    """Shows any row on offer with equal chance."""

    def start(self, game: OrderGame, size: int, rng: Rng) -> Memory:
        """A slot for each round: any of them while rows still enter, and then each of them once."""
        refilled = rng.integers(game.n_slots, size=(size, game.horizon - game.n_slots))
        return (np.hstack([refilled, rng.permuted(np.tile(np.arange(game.n_slots), (size, 1)), axis=1)]),)

    def ask(self, game: OrderGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        slots = memory[0][:, state.round]
        return game.on_offer(state.position)[np.arange(len(slots)), slots].astype(np.int64), memory


class ByClass(FileOrder, built_in=True):
    """Shows the earliest row of the first class that is on offer."""

    def start(self, game: OrderGame, size: int, rng: Rng) -> Memory:
        ranks = np.append(game.data.labels * game.horizon + np.arange(game.horizon), np.iinfo(np.int64).max)
        return (np.broadcast_to(ranks, (size, len(ranks))),)

    def ask(self, game: OrderGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return memory[0][0, game.on_offer(state.position)].min(axis=1) % game.horizon, memory


class Greedy(FileOrder, OpponentAware, built_in=True):
    """Shows the row that the learner gets wrong most narrowly or, if none is wrong, the row that it is surest of.

    A tie goes to the first slot. Only a copy of the learner is questioned, so the questions cannot change the game.
    """

    def ask(self, game: OrderGame, state: State, memory: Any, rng: Rng) -> tuple[Array, Any]:
        raise no_learner_to_ask(self)

    def ask_seeing_learner(self, match: Match) -> tuple[Array, list[Probe]]:
        game: Any = match.game
        assert match.learner is not None
        twins = match.adversary_memory or [probe_of(match.learner, game) for _ in range(len(match))]
        chosen = []
        for twin, slots in zip(twins, game.on_offer(match.state.position), strict=True):
            rows = slots[slots != EMPTY].astype(np.int64)
            chosen.append(rows[narrowest_mistake(twin.look(rows), game.data.labels[rows]).argmax()])
        return np.array(chosen), twins

    def remember(self, game: OrderGame, state: State, played: Round, memory: list[Probe]) -> list[Probe]:
        for twin, row, label in zip(
            memory, np.asarray(played.instances).tolist(), played.outcomes.tolist(), strict=True
        ):
            twin.step(row, label)
        return memory


class OrderReplay(Replay[Game], built_in=True):
    """Shows the rows in a transcript's order. It fits other data too, if those rows have the same labels there."""

    kind = OrderGame.kind

    def __init__(self, game: OrderGame, transcript: Transcript) -> None:
        super().__init__(transcript.rounds.instances, transcript.rounds.outcomes)
        self._source, self._rows = game.data.name, game.horizon

    def why_unfit(self, game: Game) -> str | None:
        if isinstance(game, OrderGame) and game.horizon < self._rows:
            return f"it is an order of {self._source}, which has {self._rows:,} rows"
        return super().why_unfit(game)

    def _why_not_asked(self, game: Game) -> str:
        return "shows a row that is outside the window"

    def _why_not_given(self, game: Game) -> str:
        return f"shows a row whose label was another in {self._source}, from which this order comes"
