"""Learners from mutable models. A game's memory is the model's state, as bytes."""

import copy
import pickle
import weakref
from collections.abc import Callable, Hashable
from typing import Any

import cloudpickle
import numpy as np
from typing_extensions import Self

from online_games.adapters.models.calls import FunctionCalls, ModelCalls, listed, unbound
from online_games.adapters.models.probe import ModelProbe
from online_games.adapters.models.snapshots import LossyCopy, Snapshots
from online_games.adapters.models.states import Copies, Event, ModelSource, Replays, is_maker
from online_games.adapters.models.trial import Findings, examine
from online_games.classification.rules import ClassificationGame
from online_games.core.budget.work import charge
from online_games.core.game import Game
from online_games.core.inspection.randomness import generator_states
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import Cost, Learner
from online_games.core.probes import Probe, probe_of
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.scores import Mistakes
from online_games.orders.rules import OrderGame
from online_games.search.guards import SecretRandomness

_ANSWER_BYTES = 2**26  # kept outside a search, where no budget bounds them; a full store is emptied
_ENTRY_BYTES = 250
Question = tuple[bytes, Event]


class _Answers:
    """What a model has done in one game's states. Threads may share one: at worst, two ask the same question."""

    def __init__(self, states: Copies | Replays, is_random: bool) -> None:
        self.states, self.is_random, self.first = states, is_random, states.first()
        self.known: dict[Question, tuple[Any, bytes]] = {}  # the prediction, if one was asked for, and the next state
        self.bytes = 0


class ModelLearner(Learner[Game, Memory, Instances], built_in=True):
    """Asks the model once in each distinct state. It sees only the examples or the losses, in the order played."""

    ignores_round, reads_position = True, False

    def __init__(self, source: ModelSource, calls: ModelCalls, key: Callable[[Any], Any] | None = None) -> None:
        self._source, self._calls, self._key = source, calls, key
        self.users_code = (source.fresh(), source.make, *calls.functions)
        self._findings: dict[Hashable, Findings] = {}  # by the subject of the game; all its variants share them
        self._glances: dict[Hashable, Findings] = {}  # the same, from trials that ask hardly any questions
        self._is_searched = self._is_trusted = self._is_replayed = False
        self._is_untried = self._is_sampled = False
        self._answers: weakref.WeakKeyDictionary[Game, _Answers] = weakref.WeakKeyDictionary()

    @property
    def name(self) -> str:
        return self.spec or self._source.name

    def why_unfit(self, game: Game) -> str | None:
        if not isinstance(game, self._calls.game_type):
            return game.why_not(self._calls.game_type)
        return self._calls.why_unfit(game, self._source.fresh)

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        answers = self._answers_in(game)
        if answers.is_random and self._is_searched:
            raise SecretRandomness(self)
        if isinstance(answers.states, Replays):
            answers.states.make_room(size)
        return (objects(answers.states.first() if answers.is_random else answers.first for _ in range(size)),)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        """The memory that it returns is the state after predicting, in case that changes the model."""
        predictions, states = self._after(game, memory, instances)
        return game.checked_predictions(predictions, len(states)), (states,)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        return (self._after(game, memory, played.instances, played.outcomes)[1],)

    def search_cost(self, game: Game) -> Cost:
        """Of looking up answers. Each call to the model is charged as it is made."""
        return Cost(30, 2)

    def for_search(self) -> Self:
        return self if self._is_searched else self._with(_is_searched=True)

    def for_one_game(self) -> Self:
        return self._with(_is_replayed=True)

    def for_few_calls(self) -> Self:
        return self._with(_is_searched=True, _is_untried=True)

    def for_samples(self) -> Self:
        return self._with(_is_searched=False, _is_untried=True, _is_sampled=True)

    def more_carefully(self) -> Self | None:
        return None if self._is_replayed else self._with(_is_replayed=True)

    def caveat(self, game: Game) -> str | None:
        findings = self._findings_in(game)
        return None if self._shows_any_draw(findings) else findings.caveat

    def _shows_any_draw(self, findings: Findings) -> bool:
        """Whether its copies hold stand-ins for its unseeded generators, which end the search if they are used."""
        return findings.has_idle_generators and self._is_searched and not (self._is_replayed or self._is_trusted)

    def taken_at_its_word(self) -> Self | None:
        """Its claims are its `key`, and that what its pickles leave out does not matter."""
        found = list(self._findings.values())
        is_doubted = self._is_replayed or not all(findings.copies_are_whole for findings in found)
        if (self._key or is_doubted) and all(findings.copies_agree for findings in found):
            return self._with(_is_trusted=True, _is_replayed=False)
        return None

    def probe(self, game: Game) -> Probe:
        found = self._findings_in(game)
        counts_wrong_labels = isinstance(game, ClassificationGame | OrderGame) and game.score == Mistakes()
        if found.shares_state or found.learns_from_questions or not counts_wrong_labels:
            return Probe(copy.copy(self), game)
        snapshots = Snapshots() if found.copies_agree and not self._is_replayed else None
        return ModelProbe(self._source.fresh(), self._calls, game, found.size, snapshots)

    def _with(self, **changes: bool) -> Self:
        other = copy.copy(self)
        vars(other).update(changes)
        return other

    def _findings_in(self, game: Game) -> Findings:
        """An env may draw a new class for every episode, so only a search repeats the trial for each."""
        if self._is_sampled and self._is_replayed:
            return Findings(is_random=True)
        known = self._glances if self._is_untried else self._findings
        if known and not self._is_searched:
            return next(iter(known.values()))
        subject = game.subject, game.mode, game.horizon
        if subject not in known:
            known[subject] = examine(self._source, self._calls, game, self.users_code, self._is_untried)
        return known[subject]

    def _answers_in(self, game: Game) -> _Answers:
        answers = self._answers.get(game)
        if answers is None or (answers.bytes > _ANSWER_BYTES and not self._is_searched):
            findings, source = self._findings_in(game), self._source
            # Only a search can start again if a pickle turns out to lose something.
            are_safe = findings.copies_are_whole and (self._is_searched or not source.snapshots.has_met_hooks)
            are_safe &= self._is_searched or not isinstance(game, OrderGame)  # no state of an order comes twice
            states: Copies | Replays = (
                Copies(
                    source,
                    self._key if self._is_trusted else None,
                    self._is_searched and not self._is_trusted,
                    self._shows_any_draw(findings),
                )
                if not self._is_replayed and (are_safe or (self._is_trusted and findings.copies_agree))
                else Replays(source, findings.shares_state, findings.learns_unasked and not self._is_replayed)
            )
            is_random = self._is_sampled or findings.is_random or (answers is not None and answers.is_random)
            answers = self._answers[game] = _Answers(states, is_random)
        return answers

    def _after(self, game: Game, memory: Memory, *moves: Array | None) -> tuple[tuple[Any, ...], Array]:
        """Each game's prediction, and its state after predicting or, given the outcomes too, after learning."""
        answers, size = self._answers_in(game), len(memory[0])
        questions = list(
            zip(memory[0].tolist(), zip(*(listed(part, size) for part in moves), strict=True), strict=True)
        )
        found = [answers.known.get(question) for question in questions]
        if None in found:
            # A search watches the generators itself. Elsewhere, what is kept must not freeze a random model.
            generators = None if self._is_searched or self._is_replayed or self._is_sampled else generator_states()
            found = [
                known or answers.known.get(asked) or self._asked(game, answers, *asked)
                for known, asked in zip(found, questions, strict=True)
            ]
            if generators is not None and generators != generator_states():
                answers.is_random, answers.known = True, {}
        predictions, states = zip(*found, strict=True)
        return predictions, objects(states)

    def _asked(self, game: Game, answers: _Answers, state: bytes, event: Event) -> tuple[Any, bytes]:
        def tell(model: Any, event: Event) -> Any:
            charge(self._calls.predict_cost if len(event) == 1 else self._calls.update_cost)
            if len(event) == 1:
                prediction = self._calls.predict(game, model, *event)
                return prediction if type(prediction) in (bool, int, float) else np.asarray(prediction).tolist()
            self._calls.update(game, model, *event)
            return None

        model = answers.states.take(state, tell)
        try:
            answer = tell(model, event), answers.states.keep(model, state, event)
        except LossyCopy:
            raise SecretRandomness(self) from None
        if not answers.is_random:
            answers.known[state, event] = answer
        numbers = len(answer[0]) if isinstance(answer[0], list) else 1
        answers.bytes += _ENTRY_BYTES + 40 * numbers + len(answer[1]) * (answer[1] is not state)
        return answer

    def __copy__(self) -> Self:
        """The same model, with none of its answers."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _answers=weakref.WeakKeyDictionary())
        return other

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps({**vars(self), "_answers": None, "users_code": self.users_code[1:]})

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state), _answers=weakref.WeakKeyDictionary())
        self.users_code = (self._source.fresh(), *self.users_code)


probe_of.register(ModelLearner, ModelLearner.probe)


def stateful_learner(
    model: Any, predict: Callable[..., Any], update: Callable[..., Any], key: Callable[[Any], Any] | None = None
) -> Learner:
    """A learner from any mutable model. The functions are given fresh models or copies, never the model itself.

    In classification, `x` is the point's features as a float array, and `y` is 0 or 1. On labelled data, `y` and a
    prediction are positions in `data.classes`, and None is no answer. In the experts game there is no `x`, and `y` is
    the array of the experts' losses.

    Args:
        model: The state before the first round, which must survive pickling; or a class or a function of no arguments
            that makes a fresh model.
        predict: `predict(model, x)`, or `predict(model)`, returns a label, a probability, an expert or weights.
        update: `update(model, x, y)`, or `update(model, y)`, changes the model in place after every round.
        key: `key(model)` is equal for states that behave alike, as when they differ only in a counter. A search falls
            back on it when there are too many states. That claim cannot be checked, so the result is a lower bound.
    """
    model, make = (model(), model) if is_maker(model) else (model, None)
    return ModelLearner(
        ModelSource(model, make), FunctionCalls(model, predict, update), key and unbound("key", key, model)
    )
