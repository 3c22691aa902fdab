"""How the rounds of the experts game are written down, and how a person is asked for its moves."""

from collections.abc import Sequence

import numpy as np

from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.game import Round, State
from online_games.core.notation import InfoField, Notation
from online_games.core.numeric.arrays import Array
from online_games.core.prompts import Prompt, Prompts, precise_text, typed_numbers
from online_games.core.transcript import Transcript
from online_games.experts.rules import ExpertsGame

_MOST_NUMBERS = 12


def _numbers_text(values: Array) -> str:
    shown = " ".join(f"{value:.2f}" for value in values[:_MOST_NUMBERS])
    return f"{shown} …" if len(values) > _MOST_NUMBERS else shown


def _first_row(rows: Array) -> Array:
    return rows[0].copy()


class ExpertsNotation(Notation[ExpertsGame]):
    prediction_key, outcome_key = "weights", "losses"

    def arrays(self, rounds: Round) -> dict[str, Array]:
        return {"weights": rounds.predictions, "losses": rounds.outcomes}

    def frame_columns(self, transcript: Transcript) -> dict[str, Array]:
        moves = {"weight": transcript.weights, "loss": transcript.losses}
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
        return f"gaps to the best expert: {_numbers_text(state.position[0])}"

    def text_columns(self, transcript: Transcript, shown: Sequence[int]) -> dict[str, list[str]]:
        return {name: [_numbers_text(rows[t]) for t in shown] for name, rows in self.arrays(transcript.rounds).items()}


class ExpertsPrompts(Prompts[ExpertsGame, None]):
    def prediction(self, instances: None) -> Prompt:
        game = self.game
        if game.mode == "pure":
            question = f"expert (0 to {game.n_experts - 1})"
            return Prompt(question, lambda text: game.legal_predictions([text], 1), lambda move: str(move.argmax()))
        question = f"{game.n_experts} weights that sum to 1"
        return Prompt(question, lambda text: game.legal_predictions([typed_numbers(text)], 1), precise_text)

    def outcome(self, state: State, instances: None, predictions: Array) -> Prompt:
        return Prompt(
            f"{self.game.n_experts} losses from 0 to 1",
            lambda text: self.game.legal_outcomes([typed_numbers(text)], 1),
            precise_text,
            context=f"the learner's weights: {_numbers_text(predictions[0])}",
        )

    def outcome_text(self, played: Round) -> str:
        return f"losses {_numbers_text(played.outcomes[0])}"
