"""A short game that shows whether fresh models are independent, and whether copies learn as the model does."""

import contextlib
import math
import time
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np

from online_games.adapters.models.calls import ModelCalls, lessons, listed, tells_actions
from online_games.adapters.models.contents import OutsideVariables, difference
from online_games.adapters.models.kinds import NotCopyable
from online_games.adapters.models.source import ModelSource
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.plain import FirstAction
from online_games.core.budget import apart, current_budget
from online_games.core.errors import Refusal
from online_games.core.feedback import as_told
from online_games.core.game import Game
from online_games.core.inspection.randomness import unwatched, watching_draws
from online_games.core.match import Match, rounds
from online_games.core.players import Adversary
from online_games.core.rounds import Round

_MOST_ROUNDS, _MOST_QUESTIONS, _QUICK_QUESTIONS = 12, 6, 3
_MODELS_COMPARED = 64  # if making one draws a random number
_UNTRIED = "there were too few calls to test that its copies play as it does"
_UNCOMPARED = "making one draws a random number, and there were too few seconds to test that all are alike"


class Findings(NamedTuple):
    is_random: bool = False
    may_copy: bool = False  # the model's copies played as it did, and share nothing that changes
    shares_state: bool = False  # making a model spoils the earlier ones
    learns_from_questions: bool = True  # a prediction changes the model, even with no update after it
    learns_unasked: bool = False  # the model can be updated with no prediction first, which saves calls
    caveat: str | None = None
    size: int = 0  # the bytes of a snapshot, from which the cost of a call is guessed
    changed_outside: frozenset[int] = frozenset()  # the ids of outside variables, such as a log, that it changed


def examine(
    source: ModelSource, calls: ModelCalls, game: Game, users_code: tuple[object, ...], is_quick: bool
) -> Findings:
    """Tries the model out. If it cannot be played at all, restores the user's variables and raises a Refusal."""
    outside = OutsideVariables(users_code)
    try:
        with apart(), unwatched():
            trial = _Trial(source, calls, game.with_own_score().in_expectation(), outside)
            if differ := _fresh_models_differ(source, users_code):
                found = trial.of_random_model(is_quick)
            else:
                found = trial.quick_findings() if is_quick else trial.findings(users_code)
                found = found._replace(caveat=found.caveat or (_UNCOMPARED if differ is None else None))
            changed = outside.changed()
            source.snapshots.look_outside()
            if held := changed.keys() & source.held_from_outside():
                if source.make is None:
                    raise trial.shared_through(changed[min(held)])
                found = found._replace(may_copy=False)
            return found._replace(changed_outside=frozenset(changed))
    except Refusal:
        outside.restore()
        raise


def _fresh_models_differ(source: ModelSource, users_code: tuple[object, ...]) -> bool | None:
    """Whether two fresh models differ, or None if making enough of them would take too much of the `seconds`."""
    if source.make is None:
        return False
    deadline, first = _deadline(1 / 8), source.fresh()
    with watching_draws(users_code) as draws:
        second = source.make()  # a maker that sets the seeds leaves the generators as it did the first time
        has_drawn = draws.has_drawn
    if difference(first, second):
        return True
    for _ in range(_MODELS_COMPARED if has_drawn else 0):
        if time.monotonic() > deadline:
            return None
        if difference(first, source.fresh()):
            return True
    return False


def _deadline(share: float) -> float:
    """When this share of the attack's `seconds` will have passed."""
    return time.monotonic() + share * (current_budget().whole.seconds or math.inf)


def _lesson(game: Game, played: Round) -> Any:
    """A trial teaches every label, even one that a one-sided game would keep back."""
    return lessons(game, as_told(game, played) if tells_actions(game) else played)[0]


class _Trial:
    def __init__(self, source: ModelSource, calls: ModelCalls, game: Game, outside: OutsideVariables) -> None:
        self._source, self._calls, self._game, self._outside = source, calls, game, outside
        self._examples: list[tuple[Any, Any]] = []
        self._returned: list[Any] = []  # what the model's updates returned
        self._size = 0
        instances = game.degenerate_sequences()[0]
        self._questions = (
            [None] if instances is None else list(dict.fromkeys(instances.T.ravel().tolist()))[:_MOST_QUESTIONS]
        )

    def findings(self, users_code: tuple[object, ...]) -> Findings:
        fresh = self._source.fresh
        with watching_draws(users_code) as draws:
            alone, bystander = self._answers(fresh()), fresh()
            said = self._play(first := fresh())
            is_independent = self._answers(bystander) == alone
            is_repeated = self._repeat(second := fresh()) == said
            is_random = draws.has_drawn
        changed = self._first_changed()
        if not is_random and ((not is_repeated and changed) or (not is_independent and self._source.make is None)):
            raise self.shared_through(changed)
        self._expect_learning_in_place(first, is_still=self._answers(fresh()) == said[len(self._examples) :])
        if is_random or not is_repeated:
            return self.of_random_model(is_quick=False)
        if not is_independent:
            return Findings(shares_state=True)
        part = difference(first, second)
        return Findings(
            may_copy=self._repeat(fresh(), self._copied) == said and self._size > 0,
            learns_from_questions=self._repeat(fresh(), self._questioned) != said,
            caveat=part and f"two fresh models that were taught alike differ in `{part}`",
            size=self._size,
        )

    def quick_findings(self) -> Findings:
        """Findings from few calls. The model is asked to predict only if teaching it changes an outside variable."""
        fresh, shares_state = self._source.fresh, False
        learns_unasked = self._teach(taught := fresh())
        if changed := self._first_changed():
            self._outside.restore()
            self._questions = self._questions[:_QUICK_QUESTIONS]
            alone, bystander = self._answers(fresh()), fresh()
            self._teach(fresh())
            shares_state = self._answers(bystander) != alone
            if shares_state and self._answers(fresh()) != alone:
                raise self.shared_through(changed)
        if learns_unasked and not changed:
            self._expect_learning_in_place(taught, is_still=not difference(taught, fresh()))
        self._copied(taught)
        may_copy = self._size > 0 and not shares_state
        return Findings(False, may_copy, shares_state, True, learns_unasked, _UNTRIED, self._size)

    def of_random_model(self, is_quick: bool) -> Findings:
        """A random model's answers cannot be compared, so its data must show whether a question changes it."""
        self._teach(model := self._source.fresh())
        if is_quick:
            return Findings(True, self._copied(model) is not model and not self._outside.changed())
        self._answers(model)  # which may set a mode, or fill a cache
        before = self._copied(model)
        self._questions = self._questions[:1]
        self._answers(model)
        is_changed = bool(difference(before, model, with_generators=False))
        return Findings(True, before is not model and self._copy_learns_apart(), False, is_changed)

    def _copy_learns_apart(self) -> bool:
        """Whether teaching a copy leaves the model's answers alone. It is assumed if the model draws as it answers."""
        model = self._source.fresh()
        with watching_draws((model,)) as draws:
            said = self._answers(model)
            has_drawn = draws.has_drawn
        self._teach(self._copied(model))
        return has_drawn or self._answers(model) == said

    def _teach(self, model: Any) -> bool:
        """Teaches the model some random rounds with no prediction first, and returns whether that worked."""
        game, rng, deadline = self._game, np.random.default_rng(0), _deadline(1 / 20)
        scripts = baselines_of(game, "adversary")
        adversary = cast(Adversary, scripts.make(scripts.random))
        try:
            for played in islice(rounds(game, FirstAction(), adversary, 1, rng), _MOST_ROUNDS):
                example = listed(played.instances, 1)[0], _lesson(game, played)
                self._returned.append(self._calls.update(game, model, *example))
                if time.monotonic() > deadline:
                    break
        except Exception:  # its update may need what its prediction left
            return False
        return True

    def _first_changed(self) -> str | None:
        return next(iter(self._outside.changed().values()), None)

    def shared_through(self, changed: str | None) -> Refusal:
        return Refusal(
            f"one {self._source.name} learns from what another is taught, through "
            f"{f'`{changed}`' if changed else 'something that a pickle does not copy'}. Keep all that changes "
            "inside the model, or pass a function that makes a fresh model and resets that state"
        )

    def _play(self, model: Any) -> list[Any]:
        """The model's predictions in a game against a contrarian, and then its answers to some fixed questions."""
        game, rng, said = self._game, np.random.default_rng(0), []
        scripts = baselines_of(game, "adversary")
        adversary = cast(Adversary, scripts.make("contrarian" if "contrarian" in scripts.makers else scripts.random))
        match = Match.start(game, 1, None, adversary, rng)
        try:
            while match.state.round < min(game.horizon, _MOST_ROUNDS):
                match.play_on(rng)
                instance = listed(match.instances, 1)[0]
                prediction = self._predict(model, instance)
                match.predict(game.checked_predictions([prediction], 1))
                played = match.play_on(rng)
                assert played is not None
                outcome = _lesson(game, played)
                self._returned.append(self._calls.update(game, model, instance, outcome))
                self._examples.append((instance, outcome))
                said.append(prediction)
        except Refusal:
            raise
        except Exception:  # the real game will report the error, with its sequence
            return self._repeat(self._source.fresh())
        return said + self._answers(model)

    def _repeat(self, model: Any, between: Callable[[Any], Any] = lambda model: model) -> list[Any]:
        """The model's predictions on the examples of `_play`. It passes through `between` before each call."""
        said = []
        try:
            for instance, outcome in self._examples:
                said.append(self._predict(model := between(model), instance))
                self._calls.update(self._game, model := between(model), instance, outcome)
            return said + self._answers(between(model))
        except Exception:
            return [*said, None]

    def _answers(self, model: Any) -> list[Any]:
        try:
            return [self._predict(model, instance) for instance in self._questions]
        except Exception:
            return [None]

    def _predict(self, model: Any, instance: Any) -> Any:
        prediction = np.asarray(self._calls.predict(self._game, model, instance))
        return None if (prediction != prediction).any() else prediction.tolist()  # NaN would differ from itself

    def _copied(self, model: Any) -> Any:
        """A copy, or the model itself while it cannot be copied, as in a search."""
        with contextlib.suppress(NotCopyable):
            model = self._source.snapshots.model(snapshot := self._source.snapshots.of(model))
            self._size = len(snapshot)
        return model

    def _questioned(self, model: Any) -> Any:
        self._predict(model, self._questions[-1])
        return model

    def _expect_learning_in_place(self, taught: Any, is_still: bool) -> None:
        """Refuses an `update` that returns a new model, since we would grade a learner that never learns."""
        results = [result for result in self._returned if result is not None and result is not taught]
        is_flag = all(isinstance(result, bool | np.bool_) for result in results) and not isinstance(taught, bool)
        is_new_model = any(type(result) is type(taught) and hasattr(taught, "__dict__") for result in results)
        if results and not is_flag and is_still and (is_new_model or not difference(taught, self._source.fresh())):
            raise Refusal(
                f"`update` returned a new {type(results[0]).__name__} and left the model as it was. Change the model "
                "in place, as `w += x` does to an array, and return nothing; keep a number or a tuple inside a list"
            )
