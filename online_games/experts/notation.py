"""How the rounds of the experts game are written down."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.records.notation import InfoField, Notation, first_row, numbers_text
from online_games.core.rounds import Round, State
from online_games.experts.rules import ExpertsGame


class ExpertsNotation(Notation[ExpertsGame]):
    prediction_key, outcome_key = "weights", "losses"

    def arrays(self, rounds: Round) -> dict[str, Array]:
        return {"weights": rounds.predictions, "losses": rounds.outcomes}

    def info_fields(self) -> list[InfoField]:
        weights = InfoField("weights", "predictions", read_one=first_row)
        return [weights, InfoField("losses", "outcomes", read_one=first_row)]

    def no_round(self, size: int) -> Round:
        zeros = np.zeros((size, self.game.n_experts))
        return Round(None, zeros, zeros, np.full(size, -1, np.int64), None, np.zeros(size))

    def position_text(self, state: State) -> str:
        return f"gaps to the best expert: {numbers_text(state.position[0])}"
