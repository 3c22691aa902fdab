"""How a person is asked for each move of a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, NamedTuple, cast

import numpy as np

from online_games.classification.rules import ClassificationGame, FiniteGame
from online_games.core.errors import InputError, unknown
from online_games.core.game import Asked, G, Game
from online_games.core.io.text import printable
from online_games.core.numeric.arrays import Array
from online_games.core.records.notation import notation_of, numbers_text
from online_games.core.rounds import Round, State
from online_games.experts.rules import ExpertsGame
from online_games.hypotheses import FiniteClass
from online_games.hypotheses.real import coordinates, exact_text
from online_games.orders.rules import OrderGame


class Prompt(NamedTuple):
    question: str
    read: Callable[[str], Array]  # what was typed → the move as a batch of one, or an InputError
    write: Callable[[Array], str]  # the inverse, for hints
    context: str = ""  # what the person needs to know first


class Prompts(ABC, Generic[G, Asked]):
    def __init__(self, game: G) -> None:
        self.game = game

    def point(self, state: State) -> Prompt | None:
        return None

    @abstractmethod
    def prediction(self, instances: Asked) -> Prompt: ...

    def outcome(self, state: State, instances: Asked, predictions: Array) -> Prompt | None:
        """The prompt for the outcome, or None if the rules leave no choice."""
        return None

    @abstractmethod
    def outcome_text(self, played: Round) -> str: ...


def typed_numbers(text: str) -> list[str]:
    return text.replace(",", " ").split()


def precise_text(values: Array) -> str:
    """Enough digits that weights typed back still sum to 1."""
    return " ".join(f"{value:.7g}" for value in np.ravel(values))


class ClassificationPrompts(Prompts[ClassificationGame, Array]):
    def point(self, state: State) -> Prompt:
        if isinstance(self.game, FiniteGame):
            return self._finite_point(self.game.hypotheses)
        return Prompt(
            "point (numbers or fractions)",
            lambda text: self.game.checked_instances([typed_numbers(text)], 1),
            lambda points: " ".join(map(exact_text, coordinates(points[0]))),
        )

    def prediction(self, instances: Array) -> Prompt:
        point = printable(self.game.hypotheses.point_name(instances[0]))
        question = f"label of {point} (0 or 1)" if self.game.mode == "pure" else f"probability that {point} has label 1"
        return Prompt(question, lambda text: self.game.checked_predictions([text], 1), precise_text)

    def outcome(self, state: State, instances: Array, predictions: Array) -> Prompt:
        def allowed(labels: Array) -> Array:
            return self.game.step(state, instances, predictions, labels)[1].outcomes

        def read(text: str) -> Array:
            labels = self.game.checked_outcomes([text], 1)
            if allowed(labels)[0] != labels[0]:
                raise InputError("the class forbids that label, given the labels so far")
            return labels

        context = "" if self.game.oblivious else f"the learner predicts {predictions[0]:.4g}"
        return Prompt("label (0 or 1)", read, lambda labels: precise_text(allowed(labels)), context)

    def outcome_text(self, played: Round) -> str:
        return f"label {played.outcomes[0]}"

    def _finite_point(self, hypotheses: FiniteClass) -> Prompt:
        names = hypotheses.point_names or ()

        # A family's names cannot be mistaken for other points' numbers, so either may be typed.
        shown = [] if names or hypotheses.numbers_points else map(hypotheses.point_name, range(hypotheses.n_points))
        numbers = {_bare(name): point for point, name in enumerate(shown)}

        def read(text: str) -> Array:
            if names and text not in names:
                raise unknown("point", text, names)
            return self.game.checked_instances([names.index(text) if names else numbers.get(_bare(text), text)], 1)

        question = "point (a name)" if names else f"point (0 to {hypotheses.n_points - 1})"
        if numbers:
            question = f"{question[:-1]}, or such as {hypotheses.point_name(hypotheses.n_points - 1)})"
        return Prompt(question, read, lambda points: printable(hypotheses.point_name(points[0])))


def _bare(name: str) -> str:
    return " ".join(typed_numbers(name.strip("()")))


class ExpertsPrompts(Prompts[ExpertsGame, None]):
    def prediction(self, instances: None) -> Prompt:
        game = self.game
        if game.mode == "pure" or game.is_simultaneous:
            question = f"{'arm' if game.is_simultaneous else 'expert'} (0 to {game.n_experts - 1})"
            return Prompt(question, lambda text: game.checked_predictions([text], 1), lambda move: str(move.argmax()))
        question = f"{game.n_experts} weights that sum to 1"
        return Prompt(question, lambda text: game.checked_predictions([typed_numbers(text)], 1), precise_text)

    def outcome(self, state: State, instances: None, predictions: Array) -> Prompt:
        return Prompt(
            f"{self.game.n_experts} losses from 0 to 1",
            lambda text: self.game.checked_outcomes([typed_numbers(text)], 1),
            precise_text,
            context="" if self.game.is_simultaneous else f"the learner's weights: {numbers_text(predictions[0])}",
        )

    def outcome_text(self, played: Round) -> str:
        return f"loss{'es' * (played.outcomes.ndim > 1)} {numbers_text(played.outcomes[0].ravel())}"


class OrderPrompts(Prompts[OrderGame, Array]):
    def point(self, state: State) -> Prompt:
        def read(text: str) -> Array:
            rows = self.game.checked_instances([text], 1)
            if self.game.admit(state, rows)[0] != rows[0]:
                raise InputError(f"row {rows[0]} is not on offer")
            return np.asarray(rows)

        return Prompt("row (its number)", read, lambda rows: str(rows[0]))

    def prediction(self, instances: Array) -> Prompt:
        game, names = self.game, [printable(label) for label in self.game.data.classes]
        features = game.data.plain_row(instances[0]).items()
        shown = ", ".join(f"{name} = {value if isinstance(value, str) else f'{value:g}'}" for name, value in features)
        context = printable(f"row {instances[0]}: {shown}")
        if game.mode != "pure":
            question = f"probabilities of {', '.join(names)}"
            return Prompt(
                question, lambda text: game.checked_predictions([typed_numbers(text)], 1), precise_text, context
            )

        def read(text: str) -> Array:
            typed = [name.strip() for name in names]
            if text not in typed:
                raise unknown("label", text, names)
            return game.one_hot(np.array([typed.index(text)]))

        return Prompt(f"label ({', '.join(names)})", read, lambda move: names[move.argmax()], context)

    def outcome_text(self, played: Round) -> str:
        columns = notation_of(self.game).text_columns(played, [0])
        return printable(f"prediction {columns['prediction'][0]}, label {columns['label'][0]}")


def prompts(game: Game) -> Prompts:
    if isinstance(game, OrderGame):
        return OrderPrompts(game)
    return (
        ExpertsPrompts(game) if isinstance(game, ExpertsGame) else ClassificationPrompts(cast(ClassificationGame, game))
    )
