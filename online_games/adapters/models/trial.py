"""A short game that shows whether fresh models are independent, and whether copies learn as the model does."""

import contextlib
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np

from online_games.adapters.models.calls import ModelCalls, listed
from online_games.adapters.models.contents import OutsideVariables, lost
from online_games.adapters.models.snapshots import LossyCopy
from online_games.adapters.models.states import ModelSource
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.plain import FirstAction
from online_games.core.budget.work import UNLIMITED, apart
from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.inspection.randomness import generator_states, unwatched, watching_draws
from online_games.core.match import Match, rounds
from online_games.core.players import Adversary

_MOST_ROUNDS, _MOST_QUESTIONS, _QUESTIONS_AT_A_GLANCE = 12, 6, 3
_UNTRIED = "there were too few calls to test that its copies play as it does"


class Findings(NamedTuple):
    is_random: bool = False
    copies_agree: bool = False  # they predicted as the model did
    copies_are_whole: bool = False  # and they lost none of its data
    shares_state: bool = False  # making a model spoils the earlier ones
    caveat: str | None = None
    learns_from_questions: bool = False  # a question that it is not taught the answer to changes what it predicts
    size: int = 0  # the bytes of its pickle, from which the cost of a call is guessed
    has_idle_generators: bool = False  # the caveat is only about generators that it never drew from
    learns_unasked: bool = False  # it can be taught a round that it was not asked, which saves calls


def examine(
    source: ModelSource, calls: ModelCalls, game: Game, users_code: tuple[object, ...], at_a_glance: bool
) -> Findings:
    """Raises a Refusal, with the user's variables put back as they were, if the model can be played in no way."""
    outside = OutsideVariables(users_code)
    try:
        with apart(UNLIMITED), unwatched():
            if _starts_at_random(source):
                return Findings(is_random=True)
            trial = _Trial(source, calls, game.with_own_score().in_expectation())
            return trial.glance(outside) if at_a_glance else trial.findings(outside, users_code)
    except Refusal:
        outside.restore()
        raise


def _starts_at_random(source: ModelSource) -> bool:
    """Whether each fresh model is drawn from a global generator. A few answers may not show that."""
    if source.make is None:
        return False
    before, first, between = generator_states(), source.fresh(), generator_states()
    if between == before:
        return False
    second = source.fresh()  # a function that sets the seed leaves the generators as it did the first time
    return generator_states() != between and bool(lost(first, second, with_integers=False, with_idle_generators=False))


class _Trial:
    def __init__(self, source: ModelSource, calls: ModelCalls, game: Game) -> None:
        self._source, self._calls, self._game = source, calls, game
        self._examples: list[tuple[Any, Any]] = []
        self._returned: list[Any] = []  # by the updates
        self._is_whole, self._size = True, 0
        instances = game.degenerate_sequences()[0]
        self._questions = (
            [None] if instances is None else list(dict.fromkeys(instances.T.ravel().tolist()))[:_MOST_QUESTIONS]
        )

    def findings(self, outside: OutsideVariables, users_code: tuple[object, ...]) -> Findings:
        fresh = self._source.fresh
        with watching_draws(users_code) as draws:
            bystander = fresh()
            before = [self._answers(bystander) for _ in range(2)]
            first = fresh()
            said = self._play(first)
            is_independent = before[0] != before[1] or self._answers(bystander) == before[0]
            second = fresh()
            is_repeated = self._repeat(second) == said
            is_random = draws.has_drawn
        changed = outside.first_changed()
        if not is_random and ((not is_repeated and changed) or (not is_independent and self._source.make is None)):
            raise self._shared_through(changed)
        self._expect_learning_in_place(first, is_still=self._answers(fresh()) == said[len(self._examples) :])
        if is_random or not is_repeated or not is_independent:
            return Findings(is_random or not is_repeated, shares_state=is_repeated and not is_independent)
        copies_agree = self._repeat(fresh(), self._copied) == said
        part = lost(first, second, with_integers=False)  # an integer may be an address
        caveat = part and f"two fresh models that were taught alike differ in `{part}`"
        is_changed = self._repeat(fresh(), self._questioned) != said
        is_whole, is_idle = copies_agree and self._is_whole, False
        if part and is_whole and not lost(first, second, with_integers=False, with_idle_generators=False):
            with contextlib.suppress(LossyCopy):
                self._size, is_idle = len(self._source.snapshots.of(first, without_generators=True)), True
        return Findings(False, copies_agree, is_whole, False, caveat, is_changed, self._size, is_idle)

    def glance(self, outside: OutsideVariables) -> Findings:
        """It teaches without asking, and asks only if that has changed something outside the model."""
        fresh, shares_state = self._source.fresh, False
        learns_unasked = self._teach(taught := fresh())
        if changed := outside.first_changed():
            outside.restore()
            self._questions = self._questions[:_QUESTIONS_AT_A_GLANCE]
            before = self._answers(bystander := fresh())
            self._teach(fresh())
            shares_state = self._answers(bystander) != before
            if shares_state and self._answers(fresh()) != before:
                raise self._shared_through(changed)
        if learns_unasked and not changed:
            self._expect_learning_in_place(taught, is_still=not lost(taught, fresh()))
        try:
            self._copied(taught)
        except Exception:
            self._is_whole = False
        is_whole = self._is_whole and not shares_state
        return Findings(False, is_whole, is_whole, shares_state, _UNTRIED, True, self._size, False, learns_unasked)

    def _teach(self, model: Any) -> bool:
        game, rng = self._game, np.random.default_rng(0)
        scripts = baselines_of(game, "adversary")
        adversary = cast(Adversary, scripts.make(scripts.random))
        try:
            for played in islice(rounds(game, FirstAction(), adversary, 1, rng), _MOST_ROUNDS):
                example = listed(played.instances, 1)[0], listed(played.outcomes, 1)[0]
                self._returned.append(self._calls.update(game, model, *example))
        except Exception:  # its update may need what its prediction left
            return False
        return True

    def _shared_through(self, changed: str | None) -> Refusal:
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
                outcome = listed(played.outcomes, 1)[0]
                self._returned.append(self._calls.update(game, model, instance, outcome))
                self._examples.append((instance, outcome))
                said.append(prediction)
        except Refusal:
            raise
        except Exception:  # the game that matters will report it, with its sequence
            return self._repeat(self._source.fresh())
        return said + self._answers(model)

    def _repeat(self, model: Any, between: Callable[[Any], Any] = lambda model: model) -> list[Any]:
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
        twin = self._source.snapshots.model(snapshot := self._source.snapshots.of(model))
        self._is_whole, self._size = self._is_whole and not lost(model, twin), len(snapshot)
        return twin

    def _questioned(self, model: Any) -> Any:
        self._predict(model, self._questions[-1])
        return model

    def _expect_learning_in_place(self, taught: Any, is_still: bool) -> None:
        """A model that is only returned would be dropped, and we would grade a learner that never learns."""
        results = [result for result in self._returned if result is not None and result is not taught]
        is_flag = all(isinstance(result, bool | np.bool_) for result in results) and not isinstance(taught, bool)
        is_new_model = any(type(result) is type(taught) and hasattr(taught, "__dict__") for result in results)
        if results and not is_flag and is_still and (is_new_model or not lost(taught, self._source.fresh())):
            raise Refusal(
                f"`update` returned a new {type(results[0]).__name__} and left the model as it was. Change the model "
                "in place, as `w += x` does to an array, and return nothing; keep a number or a tuple inside a list"
            )
