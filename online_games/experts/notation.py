"""How the rounds of the experts game are written down."""

from collections.abc import Sequence

import numpy as np

from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.notation import InfoField, Notation
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Round, State
from online_games.experts.rules import ExpertsGame

_MOST_NUMBERS = 12


def numbers_text(values: Array) -> str:
    shown = " ".join(f"{value:.2f}" for value in values[:_MOST_NUMBERS])
    return f"{shown} …" if len(values) > _MOST_NUMBERS else shown


def _first_row(rows: Array) -> Array:
    return rows[0].copy()


class ExpertsNotation(Notation[ExpertsGame]):
    prediction_key, outcome_key = "weights", "losses"

    def arrays(self, rounds: Round) -> dict[str, Array]:
        return {"weights": rounds.predictions, "losses": rounds.outcomes}

    def frame_columns(self, rounds: Round) -> dict[str, Array]:
        moves = {"weight": self.arrays(rounds)["weights"], "loss": self.arrays(rounds)["losses"]}
        return {f"{name}_{expert}": column for name, rows in moves.items() for expert, column in enumerate(rows.T)}

    def check_length(self) -> None:
        if self.game.horizon * self.game.n_experts > limits.TRANSCRIPT_CELLS:
            raise InputError(
                f"a transcript is limited to {limits.TRANSCRIPT_CELLS:,} losses (rounds × experts); use a smaller "
                "game, or step an environment, which keeps no record"
            )

    def info_fields(self) -> list[InfoField]:
        weights = InfoField("weights", "predictions", read_one=_first_row)
        return [weights, InfoField("losses", "outcomes", read_one=_first_row)]

    def no_round(self, size: int) -> Round:
        zeros = np.zeros((size, self.game.n_experts))
        return Round(None, zeros, zeros, np.full(size, -1, np.int64), None, np.zeros(size))

    def position_text(self, state: State) -> str:
        return f"gaps to the best expert: {numbers_text(state.position[0])}"

    def text_columns(self, rounds: Round, shown: Sequence[int]) -> dict[str, list[str]]:
        return {name: [numbers_text(rows[t]) for t in shown] for name, rows in self.arrays(rounds).items()}
