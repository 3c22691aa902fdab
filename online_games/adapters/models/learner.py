"""Learners from mutable models. A game's memory is the model's state: a snapshot in a search, and else a history."""

import copy
import pickle
import weakref
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import cloudpickle
import numpy as np
from typing_extensions import Self

from online_games.adapters.models.calls import FunctionCalls, ModelCalls, lessons, listed, unbound
from online_games.adapters.models.contents import OutsideVariables
from online_games.adapters.models.kinds import NotCopyable
from online_games.adapters.models.probe import ModelProbe
from online_games.adapters.models.source import ModelSource, is_maker
from online_games.adapters.models.states import Event, LiveStates, MergedStates
from online_games.adapters.models.trial import Findings, examine
from online_games.classification.rules import ClassificationGame
from online_games.core.budget import charge
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.inspection.randomness import watching_draws
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import Cost, Learner, Purpose
from online_games.core.probes import Probe, probe_of
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.scores import Mistakes
from online_games.orders.rules import OrderGame
from online_games.search.guards import SecretRandomness

Answer = tuple[Any, bytes]  # the prediction, if one was asked for, and the next state


class _Models:
    """The models that play one game. Threads may share them: at worst, two ask the same question."""

    def __init__(self, states: LiveStates, twins: LiveStates | None, is_random: bool) -> None:
        self.states, self.is_random = states, is_random
        self.twins = twins  # second models, which are asked about every point so that those in play need not be
        self.first: bytes | None = None  # in a search, whose games all share their answers
        self.answers: dict[tuple[bytes, Event], Answer] = {}


class ModelLearner(Learner[Game, Memory, Instances], built_in=True):
    """Asks the model once in each distinct state. It sees only the examples or the losses, in the order played."""

    ignores_round, reads_position = True, False

    def __init__(self, source: ModelSource, calls: ModelCalls, key: Callable[[Any], Any] | None = None) -> None:
        self._source, self._calls, self._key = source, calls, key
        self.users_code = (source.fresh(), source.make, *calls.functions)
        self.takes_signals = calls.takes_signals
        self.scope = "for the present state of the model's generator" if source.holds_generator else None
        self._findings: dict[Hashable, Findings] = {}  # by the subject of the game; all its variants share them
        self._quick_findings: dict[Hashable, Findings] = {}  # the same, from trials that ask hardly any questions
        self._purpose = Purpose(0)
        self._is_searched = False  # `Purpose.SEARCH in self._purpose`, which is too slow to ask in every round
        self._outside: OutsideVariables | None = None  # as they were when the search began
        self._models: weakref.WeakKeyDictionary[Game, _Models] = weakref.WeakKeyDictionary()

    @property
    def name(self) -> str:
        return self.spec or self._source.name

    def why_unfit(self, game: Game) -> str | None:
        if not isinstance(game, self._calls.game_type):
            return game.why_not(self._calls.game_type)
        return self._calls.why_unfit(game, self._source.fresh)

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        models = self._models_in(game)
        if models.is_random:
            if self._is_searched:
                raise SecretRandomness(self)
            return (objects(models.states.first(True) for _ in range(size)),)
        first = models.first or models.states.first(False)
        models.first = first if self._is_searched else None
        return (objects([first]).repeat(size),)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        """The memory that it returns is the state after predicting, in case that changes the model."""
        predictions, states = self._after(game, memory, instances)
        return game.checked_predictions(predictions, len(states)), (states,)

    def act_everywhere(self, game: Game, state: State, memory: Memory) -> Array | None:
        models, points = self._models_in(game), range(game.n_instances)
        if (twins := models.twins) is None:
            return None

        def drop_twins() -> None:
            models.twins = None

        said, tell = {}, partial(self._tell, game)
        try:
            for each in memory[0].tolist():
                if id(each) not in said:
                    twin = twins.take(each, tell, None if models.is_random else drop_twins)
                    said[id(each)] = [tell(twin, (point,)) for point in points]
                    twins.put_back(twin, each)
            predictions = [prediction for each in memory[0].tolist() for prediction in said[id(each)]]
            table = game.checked_predictions(predictions, len(predictions)).reshape(len(memory[0]), -1)
        except OutOfWork:
            raise
        except Exception:  # asked in the usual way, it fails with its sequence
            return None
        return None if models.twins is None else table

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        return (self._after(game, memory, played.instances, lessons(game, played))[1],)

    def search_cost(self, game: Game) -> Cost:
        """Of looking up answers. Each call to the model is charged as it is made."""
        return Cost(30, 2)

    def view(self, purpose: Purpose) -> Self:
        """Its claim is its `key`, which only copies can use."""
        if not (self._key and all(findings.may_copy for findings in self._findings.values())):
            purpose &= ~Purpose.TRUST
        purposes = self._purpose | purpose
        if Purpose.SAMPLES in purposes:
            purposes = purposes & ~Purpose.SEARCH | Purpose.FEW_CALLS
        if purposes == self._purpose and Purpose.ONE_GAME not in purpose:
            return self
        other = copy.copy(self)
        other._purpose, other._is_searched = purposes, Purpose.SEARCH in purposes
        if other._is_searched and not self._is_searched:
            other._outside = OutsideVariables(self.users_code)
        return other

    @property
    def _is_replayed(self) -> bool:
        return bool(self._purpose & (Purpose.ONE_GAME | Purpose.RETRY))

    @property
    def _is_sampled(self) -> bool:
        return Purpose.SAMPLES in self._purpose

    def caveat(self, game: Game) -> str | None:
        found = self._findings_in(game)
        changed = {} if self._outside is None else self._outside.changed()
        if late := changed.keys() - found.changed_outside:
            assert self._outside is not None
            self._outside.restore(late & self._source.held_from_outside())
            found = found._replace(caveat=f"late in a game it changes `{changed[min(late)]}`, outside the model")
            self._findings[game.subject, game.mode, game.horizon] = found
        return found.caveat

    def probe(self, game: Game) -> Probe:
        found = self._findings_in(game)
        counts_wrong_labels = isinstance(game, ClassificationGame | OrderGame) and game.score == Mistakes()
        if found.shares_state or found.learns_from_questions or not counts_wrong_labels:
            return Probe(copy.copy(self), game)
        return ModelProbe(self._source.fresh(), self._calls, game, found.size)

    def _findings_in(self, game: Game) -> Findings:
        """An env may draw a new class for every episode, so only a search repeats the trial for each."""
        if self._is_sampled and self._is_replayed:
            return Findings(is_random=True)
        is_quick = Purpose.FEW_CALLS in self._purpose
        known = self._quick_findings if is_quick else self._findings
        if known and not self._is_searched:
            return next(iter(known.values()))
        subject = game.subject, game.mode, game.horizon
        if subject not in known:
            known[subject] = examine(self._source, self._calls, game, self.users_code, is_quick)
        return known[subject]

    def _models_in(self, game: Game) -> _Models:
        if (models := self._models.get(game)) is None:
            found, source = self._findings_in(game), self._source
            is_random = self._is_sampled or found.is_random
            may_copy = found.may_copy and (is_random or not self._is_replayed)
            found = found._replace(learns_unasked=found.learns_unasked and not self._is_replayed)
            states, twins = LiveStates(source, found, may_copy), None
            if may_copy and (self._is_searched or self._is_sampled) and not self._is_replayed:
                states = MergedStates(source, found, self._key if Purpose.TRUST in self._purpose else None)
            elif not (found.learns_from_questions or found.shares_state):
                twins = states if is_random else LiveStates(source, found, may_copy, "twin")  # none draws as it does
            if self._is_searched or self._is_sampled:
                states.limit_models()
            models = self._models[game] = _Models(states, twins, is_random)
        return models

    def _after(
        self, game: Game, memory: Memory, instances: Instances, *taught: list[Any]
    ) -> tuple[tuple[Any, ...], Array]:
        """Each game's prediction, and its state after predicting or, given the outcomes too, after learning."""
        models, size = self._models_in(game), len(memory[0])
        events = zip(listed(instances, size), *taught, strict=True)
        questions = list(zip(memory[0].tolist(), events, strict=True))
        if size == 1 and not self._is_searched:
            prediction, state = self._asked(game, models, *questions[0])
            return (prediction,), objects((state,))
        known = models.answers if self._is_searched else {}
        if not (models.is_random or self._is_searched) and len(distinct := dict.fromkeys(questions)) < size:
            # Games with one history share a model, unless it turns out to draw. A search watches for that itself.
            with watching_draws(()) as draws:
                known = {question: self._asked(game, models, *question) for question in distinct}
                models.is_random = draws.has_drawn
        found = []
        for question in questions:
            if (answer := known.pop(question, None) if models.is_random else known.get(question)) is None:
                answer = self._asked(game, models, *question)
                if not models.is_random:
                    known[question] = answer
            found.append(answer)
        predictions, states = zip(*found, strict=True)
        return predictions, objects(states)

    def _asked(self, game: Game, models: _Models, state: bytes, event: Event) -> Answer:
        try:
            model = models.states.take(state, partial(self._tell, game))
            prediction = self._tell(game, model, event)
        except NotCopyable:  # a copy has turned out to lack something, so the search starts again without copies
            raise SecretRandomness(self) from None
        return prediction, models.states.keep(model, state, event, prediction)

    def _tell(self, game: Game, model: Any, event: Event) -> Any:
        if len(event) > 1:
            charge(self._calls.update_cost)
            self._calls.update(game, model, *event)
            return None
        charge(self._calls.predict_cost)
        prediction = self._calls.predict(game, model, *event)
        return prediction if type(prediction) in (bool, int, float) else np.asarray(prediction).tolist()

    def __copy__(self) -> Self:
        """The same model, with none of its answers."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _models=weakref.WeakKeyDictionary())
        return other

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps({**vars(self), "_models": None, "_outside": None, "users_code": self.users_code[1:]})

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state), _models=weakref.WeakKeyDictionary())
        self._source.snapshots.look_outside(self._source.make, *self._calls.functions)
        self.users_code = (self._source.fresh(), *self.users_code)


probe_of.register(ModelLearner, ModelLearner.probe)


def stateful_learner(
    model: Any, predict: Callable[..., Any], update: Callable[..., Any], key: Callable[[Any], Any] | None = None
) -> Learner:
    """A learner from any mutable model. The functions are given fresh models or copies, never the model itself.

    A plain game teaches one fresh model in place, and a search copies it and merges equal copies. A copy of a `set`
    may give its items in another order, so sort a set before you choose from it.

    In classification, `x` is the point's features as a float array, and `y` is 0 or 1. On labelled data, `y` and a
    prediction are positions in `data.classes`, None is no answer, and `x` holds objects if a column is text. In the
    experts game there is no `x`, and `y` is the array of the experts' losses. In a bandit game the call is
    `update(model, arm, loss)`. In your own game with a `signal`, `y` is that signal, and `update(model, x, action, y)`
    is told the action too.

    Args:
        model: The state before the first round, which is copied; or a class or a function of no arguments
            that makes a fresh model.
        predict: `predict(model, x)`, or `predict(model)`, returns a label, a probability, an expert or weights.
        update: `update(model, x, y)`, or `update(model, y)`, changes the model in place after every round.
        key: `key(model)` is equal for states that behave alike, as when they differ only in a counter. A search falls
            back on it when there are too many states. That claim cannot be checked, so the result is a lower bound.
    """
    model, make = (model(), model) if is_maker(model) else (model, None)
    calls = FunctionCalls(model, predict, update)
    return ModelLearner(ModelSource(model, make, calls.functions), calls, key and unbound("key", key, model))
