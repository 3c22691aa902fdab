"""A learner that puts each question into words, and reads its move from a language model's reply."""

import pickle
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from typing_extensions import Self

from online_games.adapters.models.calls import listed
from online_games.adapters.text.answers import AnswerFile, Answers, Ask
from online_games.adapters.text.wording import PastRound, Question, wording_of
from online_games.core import limits
from online_games.core.errors import InputError, Refusal
from online_games.core.game import Game
from online_games.core.io.storage import PathLike
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import Cost, Learner
from online_games.core.rounds import Instances, Memory, Rng, Round, State

# A prompt costs a search the same whether or not its reply is known, so that a rerun repeats the first run.
_PROMPT_COST = 20_000
_MOST_QUOTED = 500


class UnreadableReply(ValueError):
    """The cause of the `LearnerFailed` for a reply that gives no legal move. It holds the `prompt` and the `reply`."""

    def __init__(self, why: str, prompt: str, reply: str) -> None:
        super().__init__(why, prompt, reply)
        self.prompt, self.reply = prompt, reply

    def __str__(self) -> str:
        half = _MOST_QUOTED // 2
        shown = self.reply if len(self.reply) <= _MOST_QUOTED else f"{self.reply[:half]} … {self.reply[-half:]}"
        return f"the reply {shown!r} {self.args[0]}"


class TextModel:
    """What `text_learner` returns. It plays any number of games, which share its answers."""

    def __init__(
        self, name: str, answers: Answers, prompt: Callable[[Question], str], read: Callable[[str], Any] | None
    ) -> None:
        self.name, self.answers, self.prompt, self.read = name, answers, prompt, read

    @property
    def prompts_asked(self) -> int:
        """How many prompts this object has given to `ask`."""
        return self.answers.prompts_asked

    def as_player(self, game: Game, role: str) -> "TextLearner":
        return TextLearner(self, game)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self


def text_learner(
    ask: Ask,
    *,
    prompt: Callable[[Question], str] | None = None,
    read: Callable[[str], Any] | None = None,
    model: str | None = None,
    answers: PathLike | None = None,
    batch_size: int = 32,
) -> TextModel:
    """A learner that plays in words, for any language model.

    No prompt is asked twice, so a model that samples is graded on the replies that it gave. A reply that is not plainly
    a legal move raises `LearnerFailed`. `1`, `Label: 1`, `Expert 2`, `0.25`, `1/4`, `25%` and `0.5, 0.5, 0` are read,
    whatever their case, quotes or emphasis. A reply may reason first, if its last line is `Answer: …`.

    Args:
        ask: A function from a list of prompts to the list of their replies, all strings. It is never retried.
        prompt: A function from a `Question` to its prompt. The default states the rules and the rounds so far.
        read: A function from a reply to a label, a probability, an expert or weights, or to None if it is unreadable.
            In an order, a label is a position in `data.classes`.
        model: The name of the model and of any settings that change its replies. Reports call the learner by it.
        answers: A file that keeps each reply as it arrives, for later runs. It needs `model`, and serves no other.
        batch_size: The most prompts in one call of `ask`.
    """
    for name, function in (("ask", ask), ("prompt", prompt), ("read", read)):
        if not callable(function) and (function is not None or name == "ask"):
            raise InputError(f"`{name}` must be a function; got {function!r:.200}")
    if model is not None and not (isinstance(model, str) and model.strip()):
        raise InputError(f"`model` is the model's name, as a string; got {model!r:.200}")
    batch_size, file = limits.whole_number("batch_size", batch_size), None
    if answers is not None:
        if model is None:
            raise InputError('to keep answers in a file, say whose they are, as in model="my-model, temperature 0"')
        file = AnswerFile(answers, model)
    return TextModel(model or "text learner", Answers(ask, batch_size, file), prompt or attrgetter("text"), read)


class TextLearner(Learner[Game, Memory, Instances], built_in=True):
    """A text model in one game's seat. Memory is a pickle of each game's rounds.

    The prompts describe the game that it was set up for, even if a search plays one with only losses of 0 and 1.
    """

    reads_position, keeps_answers = False, True

    def __init__(self, model: TextModel, game: Game) -> None:
        self._model, self._game, self._wording = model, game, wording_of(game)
        self.users_code = (model.prompt, model.read)

    @property
    def name(self) -> str:
        return self.spec or self._model.name

    def why_unfit(self, game: Game) -> str | None:
        return None if game == self._game else f"it was set up for {self._game}"

    def search_cost(self, game: Game) -> Cost:
        return Cost(100, _PROMPT_COST)

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return (objects([pickle.dumps([])]).repeat(size),)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        asked = listed(played.instances, len(memory[0]))
        rounds = zip(asked, played.predictions.tolist(), played.outcomes.tolist(), strict=True)
        pasts = map(pickle.loads, memory[0])
        return (objects(pickle.dumps([*past, last]) for past, last in zip(pasts, rounds, strict=True)),)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        prompts = list(map(partial(self._prompt, state.round), memory[0], listed(instances, len(memory[0]))))
        replies = self._model.answers.replies(prompts)
        return np.concatenate(list(map(self._prediction, prompts, replies))), memory

    def _prompt(self, finished: int, past: bytes, instance: Any) -> str:
        rounds = tuple(map(PastRound._make, pickle.loads(past)))
        prompt = self._model.prompt(Question(self._game, rounds, instance, self._wording, finished))
        if not isinstance(prompt, str):
            raise Refusal(f"`prompt` must return a string; got {prompt!r:.200}")
        return prompt

    def _prediction(self, prompt: str, reply: str) -> Array:
        """The move in the reply, as a batch of one."""
        read = self._model.read
        try:
            move = (read or self._wording.read)(reply)
        except Exception as error:
            raise UnreadableReply(f"made `read` raise {type(error).__name__}: {error}", prompt, reply) from error
        if move is None:
            advice = f"is not {self._wording.form}. To accept other replies, give `text_learner` a `read` function"
            raise UnreadableReply("was read as None" if read else advice, prompt, reply)
        try:
            return self._game.checked_predictions([move], 1)
        except (ValueError, TypeError) as error:
            raise UnreadableReply(f"was read as {move!r:.200}, but {error}", prompt, reply) from None
