"""How a game's rounds are written down: in stored files, in an environment's `info`, and as text."""

from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any, Generic, NamedTuple

import numpy as np

from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.game import G, Game
from online_games.core.numeric.arrays import Array
from online_games.core.records.summaries import Summary, mistakes_by
from online_games.core.rounds import Round, State

_MOST_NUMBERS = 12


class InfoField(NamedTuple):
    """A key of `info`, its field of a Round, and how to copy that out of a batch and out of a batch of one."""

    key: str
    field: str
    read_all: Callable[[Array], Array] = np.ndarray.copy
    read_one: Callable[[Array], object] = np.ndarray.item


def first_row(rows: Array) -> Array:
    return rows[0].copy()


def numbers_text(values: Array) -> str:
    shown = " ".join(f"{value:.2f}" for value in values[:_MOST_NUMBERS])
    return f"{shown} …" if len(values) > _MOST_NUMBERS else shown


class Notation(Generic[G]):
    prediction_key, outcome_key = "predictions", "outcomes"  # in a stored transcript, and as a transcript's attributes

    def __init__(self, game: G) -> None:
        self.game = game

    def arrays(self, rounds: Round) -> dict[str, Any]:
        """A transcript's moves, by the names of its attributes."""
        predictions = rounds.predictions.argmax(axis=1) if self.game.mode == "pure" else rounds.predictions
        return {"instances": rounds.instances, self.prediction_key: predictions, self.outcome_key: rounds.outcomes}

    def stored(self, rounds: Round) -> dict[str, Any]:
        """A transcript's moves as JSON values."""
        return {name: values.tolist() for name, values in self.arrays(rounds).items()}

    def frame_columns(self, rounds: Round) -> dict[str, Array]:
        """A transcript's moves as columns of a DataFrame."""
        columns: dict[str, Array] = {}
        for plural, moves in self.arrays(rounds).items():
            name = "loss" if plural == "losses" else plural.removesuffix("s")
            columns |= {name: moves} if moves.ndim == 1 else {f"{name}_{i}": column for i, column in enumerate(moves.T)}
        return columns

    def feature_columns(self, rounds: Round) -> dict[str, Array]:
        """The features of each round's instance, by name. One-hot ones would only repeat the instance."""
        if rounds.instances is None or type(self.game).features is Game.features:
            return {}
        values = np.array([self.game.features(instance) for instance in rounds.instances])
        return dict(zip(self.game.feature_names, values.T, strict=False))

    def target(self, rounds: Round) -> list[str]:
        """Sentences on what the learner was measured against."""
        return []

    def summary(self, rounds: Round) -> Summary:
        """A table of the instances on which the learner lost most."""
        asked, losses = np.asarray(rounds.instances), self.game.learner_loss(rounds)
        return mistakes_by("instance", asked, losses, lambda shown: {"instance": list(map(str, asked[shown]))})

    def text_columns(self, rounds: Round, shown: Sequence[int]) -> dict[str, list[str]]:
        """The moves of the rounds shown, by heading."""
        arrays = self.arrays(rounds).items()
        return {
            name: [numbers_text(moves[t]) if moves.ndim > 1 else str(moves[t]) for t in shown] for name, moves in arrays
        }

    def action_names(self, actions: Array) -> Array:
        """What a reader calls the actions that were drawn."""
        return actions

    def witness(self, rounds: Round) -> object:
        raise AttributeError(f"a transcript of {self.game.title} has no witness")

    def position_parts(self) -> dict[str, Callable[[Array], object]]:
        """What a simple player may read from the position of a batch of one."""
        return {}

    def position_text(self, state: State) -> str:
        return f"position: {numbers_text(state.position[0].ravel())}"

    def check_length(self) -> None:
        """Refuse a game whose transcript would be too large to keep."""
        if self.game.horizon * self.game.first_action.size > limits.TRANSCRIPT_CELLS:
            raise InputError(
                f"a transcript is limited to {limits.TRANSCRIPT_CELLS:,} weights (rounds × experts or actions); use a "
                "smaller game, or step an environment, which keeps no record"
            )

    def info_fields(self) -> list[InfoField]:
        outcomes = InfoField(self.outcome_key.removesuffix("s"), "outcomes"), InfoField("overruled", "overruled")
        return [InfoField("instance", "instances"), InfoField("weights", "predictions", read_one=first_row), *outcomes]

    def no_round(self, size: int) -> Round:
        """What `info` holds before the first round, with the types and shapes of a real round."""
        none = np.full(size, -1, np.int64)
        return Round(none, np.zeros((size, self.game.n_actions)), none, none, np.zeros(size, bool), np.zeros(size))


@singledispatch
def notation_of(game: Game) -> Notation:
    return Notation(game)
