"""How a person is asked for points, predictions and labels."""

from online_games.classification.display.notation import C
from online_games.classification.rules import FiniteGame, RealGame
from online_games.core.errors import InputError, unknown
from online_games.core.game import Round, State
from online_games.core.numeric.arrays import Array
from online_games.core.prompts import Prompt, Prompts, precise_text, typed_numbers
from online_games.display.text import printable
from online_games.hypotheses.real import coordinates, exact_text


class _ExamplePrompts(Prompts[C, Array]):
    def prediction(self, instances: Array) -> Prompt:
        point = printable(self.game.hypotheses.point_name(instances[0]))
        question = f"label of {point} (0 or 1)" if self.game.mode == "pure" else f"probability that {point} has label 1"
        return Prompt(question, lambda text: self.game.legal_predictions([text], 1), precise_text)

    def outcome(self, state: State, instances: Array, predictions: Array) -> Prompt:
        def allowed(labels: Array) -> Array:
            return self.game.step(state, instances, predictions, labels)[1].outcomes

        def read(text: str) -> Array:
            labels = self.game.legal_outcomes([text], 1)
            if allowed(labels)[0] != labels[0]:
                raise InputError("the class forbids that label, given the labels so far")
            return labels

        context = f"the learner predicts {predictions[0]:.4g}"
        return Prompt("label (0 or 1)", read, lambda labels: precise_text(allowed(labels)), context)

    def outcome_text(self, played: Round) -> str:
        return f"label {played.outcomes[0]}"


class FinitePrompts(_ExamplePrompts[FiniteGame]):
    def point(self) -> Prompt:
        hypotheses = self.game.hypotheses
        names = hypotheses.point_names or ()

        def read(text: str) -> Array:
            if names and text not in names:
                raise unknown("point", text, names)
            return self.game.legal_instances([names.index(text) if names else text], 1)

        question = "point (a name)" if names else f"point (0 to {hypotheses.n_points - 1})"
        return Prompt(question, read, lambda points: printable(hypotheses.point_name(points[0])))


class RealPrompts(_ExamplePrompts[RealGame]):
    def point(self) -> Prompt:
        return Prompt(
            "point (numbers or fractions)",
            lambda text: self.game.legal_instances([typed_numbers(text)], 1),
            lambda points: " ".join(map(exact_text, coordinates(points[0]))),
        )
