"""The default prompt of each game, and what its replies may be.

Kept answers are found by their prompt, so a change to any wording here makes users pay for all of theirs again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple

from online_games.adapters.text.classes import FiniteWords, RealWords, number_text, quoted
from online_games.adapters.text.replies import choice_in, final_answer, probability_in, weights_in
from online_games.classification.rules import ClassificationGame
from online_games.core.errors import Refusal
from online_games.core.game import G, Game
from online_games.core.records.summaries import counted
from online_games.experts.rules import ExpertsGame
from online_games.hypotheses import FiniteClass
from online_games.orders.rules import OrderGame


class PastRound(NamedTuple):
    """A finished round, as a prompt may show it.

    Attributes:
        instance: The point or the row that was asked, or None in the experts game.
        prediction: The learner's probability of label 1 in classification, or else its list of weights.
        outcome: The label, or the list of the experts' losses. In an order it is a position in `data.classes`.
    """

    instance: Any
    prediction: Any
    outcome: Any


@dataclass(frozen=True)
class Question:
    """What the `prompt` function of a `text_learner` is given.

    Attributes:
        game: The game.
        rounds: The rounds told so far in their order, each with its `instance`, `prediction` and `outcome`.
        instance: The point or the row that is asked now, or None in the experts game.
    """

    game: Game
    rounds: tuple[PastRound, ...]
    instance: Any
    _wording: "Wording" = field(repr=False, compare=False)
    _finished: int = field(repr=False, compare=False)  # the rounds played, which under a delay exceed those told

    @property
    def rules(self) -> str:
        """The first paragraph of the default prompt, which states the rules."""
        return self._wording.rules

    @property
    def history(self) -> str:
        """The second paragraph, which lists the finished rounds."""
        return self._wording.history(self.rounds)

    @property
    def request(self) -> str:
        """The third paragraph, which asks for this round's move and says how to reply."""
        return self._wording.request(self.instance, self._finished)

    @property
    def text(self) -> str:
        """The default prompt."""
        return f"{self.rules}\n\n{self.history}\n\n{self.request}"


class Wording(Generic[G]):
    """A game's prompts and replies. This base serves a user's game, whose rules only the user can put into words."""

    noun = "action"

    def __init__(self, game: G) -> None:
        self.game, self._is_pure = game, game.mode == "pure"

    @cached_property
    def rules(self) -> str:
        if self.game.changed_rules or type(self) is Wording:
            raise Refusal(f"there is no default prompt for {type(self.game).__name__}; state its rules in a `prompt`")
        sentences = [self._rules()]
        if self.game.silence is not None:
            sentences.append("There is one exception: you are told the label only when your prediction is 1.")
        if self.game.delay:
            sentences.append(f"You are told of each round only after {counted(self.game.delay, 'more round')}.")
        return " ".join(sentences)

    def history(self, rounds: Sequence[PastRound]) -> str:
        lines = [self._line(number, played) for number, played in enumerate(rounds, 1)]
        if self.game.hides_feedback:
            return "\n".join(["What you were told:", *lines]) if lines else "You have been told nothing yet."
        return "\n".join(["The rounds so far:", *lines]) if lines else "No round has been played yet."

    def request(self, instance: Any, finished: int) -> str:
        return f"The instance is now {instance}. Reply with {self.form}, and nothing else."

    @property
    def form(self) -> str:
        """Completes "Reply with …"."""
        if self._is_pure:
            return f"the number of one {self.noun}, from 0 to {self.game.n_actions - 1}"
        return f"{self.game.n_actions} numbers that sum to 1, one for each {self.noun} in order, separated by commas"

    def read(self, reply: str) -> Any:
        """The move, or None if the reply is not plainly one."""
        answer = final_answer(reply)
        if answer is None:
            return None
        return choice_in(answer, self._choices, self.noun) if self._is_pure else self._distribution(answer)

    @cached_property
    def _choices(self) -> list[str]:
        return list(map(str, range(self.game.n_actions)))

    def _distribution(self, answer: str) -> Any:
        return weights_in(answer, self.game.n_actions)

    def _rules(self) -> str:
        raise NotImplementedError

    def _line(self, number: int, played: PastRound) -> str:
        return f"Instance {played.instance} had outcome {played.outcome}."


class ClassificationWording(Wording[ClassificationGame]):
    """The prompts do not name the horizon, so games of any length share their answers."""

    noun = "label"

    def __init__(self, game: ClassificationGame) -> None:
        super().__init__(game)
        hypotheses = game.hypotheses
        self._words: Any = FiniteWords(hypotheses) if isinstance(hypotheses, FiniteClass) else RealWords(hypotheses)

    def request(self, instance: Any, finished: int) -> str:
        asked = "What is the label of point {}?" if self._is_pure else "How likely is point {} to have label 1?"
        return f"{asked.format(self._words.point(instance))} Reply with {self.form}, and nothing else."

    @property
    def form(self) -> str:
        return "0 or 1" if self._is_pure else "a probability from 0 to 1"

    def _distribution(self, answer: str) -> float | None:
        return probability_in(answer)

    def _rules(self) -> str:
        aim = "Make as few mistakes as you can."
        if not self._is_pure:
            aim = "You lose the probability that you gave to the wrong label. Lose as little as you can."
        promise = "Every label agrees with one hidden rule."
        if self.game.is_agnostic:
            promise = "Any label may be told. You are compared with the hidden rule that fits them best in the end."
        elif self.game.noise:
            promise = f"All but at most {self.game.noise} of the labels that you are told agree with one hidden rule."
        return (
            "In each round of this game you predict the label of a point, and are then told that label. "
            f"{aim} {promise} {self._words.description()}"
        )

    def _line(self, number: int, played: PastRound) -> str:
        return f"Point {self._words.point(played.instance)} had label {played.outcome}."


class ExpertsWording(Wording[ExpertsGame]):
    noun = "expert"

    def request(self, instance: None, finished: int) -> str:
        asked = "Which expert do you follow" if self._is_pure else "What weight do you give each expert"
        return f"{asked} in round {finished + 1}? Reply with {self.form}, and nothing else."

    def _rules(self) -> str:
        game = self.game
        move, loss = "follow one expert", "the loss of the expert that you followed"
        if not self._is_pure:
            move, loss = "give each expert a weight", "the weighted average of those losses"
        best = "the best expert"
        if game.switches:
            best = f"the best sequence of experts, which may change its expert in at most {game.switches} of the rounds"
        return (
            f"This game has {game.horizon} rounds and {game.n_experts} experts, numbered from 0. In each round you "
            f"{move}. Each expert then has a loss {'of 0 or 1' if game.losses == 'binary' else 'from 0 to 1'}, and "
            f"you lose {loss}. Keep your total loss as low as you can, compared with that of {best}."
        )

    def _line(self, number: int, played: PastRound) -> str:
        losses = ", ".join(f"expert {expert} lost {number_text(loss)}" for expert, loss in enumerate(played.outcome))
        return f"Round {number}: {losses}."


class OrderWording(Wording[OrderGame]):
    """The prompts show no row numbers, which would give away the labels of a sorted file."""

    noun = "class"

    def request(self, instance: int, finished: int) -> str:
        asked = "What is the class of {}?" if self._is_pure else "How likely is each class for {}?"
        return f"{asked.format(self._row(instance))} Reply with {self.form}, and nothing else."

    @property
    def form(self) -> str:
        return "the name of one class" if self._is_pure else super().form

    @cached_property
    def _choices(self) -> list[str]:
        return list(map(str, self.game.data.classes))

    def _rules(self) -> str:
        aim = "Make as few mistakes as you can."
        if not self._is_pure:
            aim = "You lose the probability that you gave to the wrong classes. Lose as little as you can."
        return (
            "In each round of this game you predict the class of an example, and are then told that class. "
            f"{aim} The class is the value of {quoted(self.game.data.label_name)}, which is one of "
            f"{', '.join(map(quoted, self._choices))}."
        )

    def _line(self, number: int, played: PastRound) -> str:
        return f"{self._row(played.instance)} had class {quoted(self._choices[played.outcome])}."

    def _row(self, row: int) -> str:
        return quoted(self.game.data.plain_row(row))


def wording_of(game: Game) -> Wording:
    if isinstance(game, ClassificationGame):
        return ClassificationWording(game)
    if isinstance(game, ExpertsGame):
        return ExpertsWording(game)
    return OrderWording(game) if isinstance(game, OrderGame) else Wording(game)
