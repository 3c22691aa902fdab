"""A game: its rules, its score, and all that follows from them."""

import copy
import functools
import inspect
import numbers
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

import numpy as np
from typing_extensions import Self, TypeVar

from online_games.core.budget import Budget, charge
from online_games.core.checks import indices_below, numbers_in
from online_games.core.errors import InputError, Refusal
from online_games.core.inspection.reachable import package_of
from online_games.core.numeric.arrays import Array, in_blocks
from online_games.core.numeric.compiling import compiled
from online_games.core.registry import GAMES
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.rules import Rules
from online_games.core.scores import Mistakes, Score
from online_games.core.telling import Telling

MODES = ("pure", "mixed", "sampled")
Asked = TypeVar("Asked", bound=Instances, default=Any)  # an array, or None in a game that asks no questions
G = TypeVar("G", bound="Game", default=Any)  # the type of game that a player or an encoding is for
_MOST_PLAIN_MOVES, _MASK_CELLS_PER_UNIT = 8, 2000


@dataclass(frozen=True)
class Moves:
    """The adversary's moves that a search tries. Move i·len(outcomes) + j is instance i with outcome j."""

    game: "Game"  # the game in which just these moves are played
    instances: Instances
    outcomes: Array
    grid: str | None = None  # if legal moves are left out, a name for those that are in
    snap: Callable[[Array], Array] | None = None  # rounds positions, so that equal ones have equal bytes

    def __len__(self) -> int:
        return len(self.outcomes) * (1 if self.instances is None else len(self.instances))

    def sequence(self, chosen: Array) -> tuple[Instances, Array]:
        """The instances and the outcomes of these moves."""
        instances, outcomes = np.divmod(chosen, len(self.outcomes))
        return None if self.instances is None else self.instances[instances], self.outcomes[outcomes]


class Game(Telling, Generic[Asked]):
    """The base of every game. A new one sets its sizes and its horizon, and defines its rules. Play never changes it.

    A subclass is registered under its `kind`, which is its own name unless it sets one. Stored files hold that name
    and the constructor's arguments.
    """

    # All that follows has a default. The built-in games replace some of it with compiled loops and theorems.
    kind: ClassVar[str]
    title: ClassVar[str] = "any game"  # completes "it needs …"
    is_real: ClassVar[bool] = False
    asks_questions: ClassVar[bool] = True
    has_fractional_outcomes = False
    is_realizable = False  # True if some comparator is never wrong
    has_mistake_bound = False  # True if `mistake_bound` takes it
    is_played_whole = False  # True if a shorter sequence is no answer, so that one game is played whatever it costs
    step_score: Score = Rules.score  # the score that `step` computes, and that theorems and solvers are about
    given_score: Score | None = None
    assigned: Mapping[str, Any] = {}  # the settings of a user's game that were set after its constructor had run
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]
    _is_built = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not built_in_classes(cls):
            cls.kind = cls.title = vars(cls).get("kind", cls.__name__)
            GAMES.add(cls.kind, cls)

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        for base in cls.__mro__:  # not when the class is defined, since a dataclass gets its constructor later
            if Game in base.__mro__ and (init := vars(base).get("__init__")) and not hasattr(init, "marks_as_built"):
                base.__init__ = _marking_as_built(base)  # type: ignore[misc]
        game = super().__new__(cls)
        game._arguments, game._is_built = (arguments, options), cls.__init__ is object.__init__
        return game

    def __setattr__(self, name: str, value: Any) -> None:
        """A setting that is assigned is part of the game, so it must reach the game's copies and its stored files."""
        if not self._is_built or name[0] == "_":
            super().__setattr__(name, value)
        elif name == "score":
            vars(self).update(vars(self.with_score(value)))
        elif (ours := built_in_classes(type(self))) and name in ("horizon", *inspect.signature(ours[-1]).parameters):
            other = self.replace(**{name: value})  # much else follows from each setting of a built-in game
            self.__class__, self.__dict__ = type(other), vars(other)
        else:
            if not ours and self.is_setting(name, value):
                vars(self)["assigned"] = {**self.assigned, name: value}
            super().__setattr__(name, value)

    def is_setting(self, name: str, value: Any) -> bool:
        """Whether an attribute is the constructor's argument, or a number or a text. Any other may be a cache."""
        are_plain = all(isinstance(each, numbers.Real | str) for each in (value, getattr(self, name, None)))
        return are_plain or name in ("horizon", *self._named_arguments())

    # A round

    def start(self, size: int = 1) -> State:
        return State(0, np.atleast_1d(self.first_position())[None].repeat(size, axis=0))

    def admit(self, state: State, instances: Any) -> Any:
        """The instances that the learner is shown: the first legal one stands in for one that may not be asked."""
        if type(self).legal_instances is Rules.legal_instances:
            return np.array(instances)

        def admitted(positions: Array, asked: Array) -> Array:
            return _or_first_legal(asked, self.instance_mask(State(state.round, positions)))

        return in_blocks(admitted, self.n_instances, state.position, np.asarray(instances))

    def step(
        self, state: State, instances: Any, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        """Finish a round. Without `draws`, the learner is charged its expected loss."""

        def allowed(positions: Array, asked: Array, offered: Array) -> Array:
            return _or_first_legal(offered, self.outcome_mask(State(state.round, positions), asked))

        before = state.position
        given = in_blocks(allowed, self.n_outcomes, before, instances, outcomes)
        played = Round(instances, predictions, given, draws, given != outcomes, before)
        after = np.asarray(self.advance(before.copy(), instances.copy(), played.outcomes.copy()))
        if after.shape != before.shape or ((kept := after.astype(before.dtype, order="C")) != after).any():
            raise Refusal(f"{self.kind}.advance must keep the first position's shape, and its type, {before.dtype}")
        return State(state.round + 1, kept), played._replace(gains=self.learner_loss(played))

    def instance_mask(self, state: State) -> Array:
        return self._mask("legal_instances", self.legal_instances(state.position.copy()), state, self.n_instances)

    def outcome_mask(self, state: State, instances: Array) -> Array:
        legal = self.legal_outcomes(state.position.copy(), instances.copy())
        return self._mask("legal_outcomes", legal, state, self.n_outcomes)

    def _mask(self, method: str, values: Any, state: State, count: int) -> Array:
        mask = np.asarray(values, bool)
        charge(mask.size // _MASK_CELLS_PER_UNIT)
        if mask.shape != (len(state.position), count) or not mask.any(axis=1).all():
            raise Refusal(f"{self.kind}.{method} must give an array [batch, {count}] with a True in every row")
        return mask

    def learner_loss(self, played: Round) -> Array:
        """[batch]: the loss of the learner's draw, or else its expected loss."""
        losses = self.action_losses(played.instances, played.outcomes)
        losses = numbers_in(f"the losses of {self.kind}", losses, (len(played.outcomes), self.n_actions))
        return (losses * (played.predictions if played.draws is None else self.one_hot(played.draws))).sum(axis=1)

    def contradiction(self, state: State, instances: Array, predictions: Array) -> Array:
        """The legal outcomes that cost these predictions most."""
        return self.outcomes_by_harm(state, instances, predictions)[:, 0]

    def outcomes_by_harm(self, state: State, instances: Array, predictions: Array) -> Array:
        """[batch, n_outcomes]: the legal outcomes from the costliest to the cheapest, repeated to fill each row."""
        count, legal = self.n_outcomes, self.outcome_mask(state, instances)

        def harm_of(cells: Array) -> Array:
            rows, outcomes = np.divmod(cells, count)
            return np.asarray((self.action_losses(instances[rows], outcomes) * predictions[rows]).sum(axis=1))

        harm = in_blocks(harm_of, self.n_actions, np.arange(legal.size)).reshape(legal.shape)
        ranked = np.argsort(np.where(legal, -harm, np.inf), axis=1, kind="stable")
        return np.take_along_axis(ranked, np.arange(count) % legal.sum(axis=1, keepdims=True), axis=1)

    # A prediction is a distribution over the actions, and a pure one is one-hot

    def one_hot(self, actions: Array) -> Array:
        return _one_hot(actions, self.n_actions)

    @property
    def first_action(self) -> Array:
        """Action 0, as the predictions of a batch of one."""
        return self.one_hot(np.zeros(1, np.int64))

    def action_weights(self, predictions: Array) -> Array:
        """[batch, n_actions], for a game that holds its predictions in a shorter form."""
        return predictions

    def draw(self, predictions: Array, rng: Rng) -> Array:
        totals = predictions.cumsum(axis=1)
        return np.asarray((totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1))

    def actions_taken(self, played: Round) -> Array:
        """[batch]: the draws, or else the actions of pure predictions."""
        return self.action_weights(played.predictions).argmax(axis=1) if played.draws is None else played.draws

    # A player's output as the array that `step` takes, or an InputError

    def checked_instances(self, values: Any, size: int) -> Any:
        return indices_below("points", values, size, self.n_instances)

    def checked_predictions(self, values: Any, size: int) -> Array:
        if (self.mode == "pure" or self.has_partial_feedback) and np.ndim(values) == 1:
            return self.one_hot(indices_below("actions", values, size, self.n_actions))
        weights = numbers_in(f"weights in {self.mode} mode", values, (size, self.n_actions), whole=self.mode == "pure")
        totals = weights.sum(axis=1, keepdims=True)
        if np.abs(totals - 1).max() > 1e-5:
            raise InputError(f"weights must sum to 1; got {totals.flat[np.abs(totals - 1).argmax()]}")
        return np.where(np.abs(totals - 1) > 1e-12, weights / totals, weights)

    def checked_outcomes(self, values: Any, size: int) -> Array:
        return indices_below("labels", values, size, self.n_outcomes)

    # The score

    def with_score(self, score: Score) -> Self:
        """The same rules with another score."""
        if not isinstance(score, Score):
            raise InputError(f"expected a Score, such as Regret(); got {score!r}")
        other = copy.copy(self)
        vars(other).update(score=score, given_score=score)
        return other

    def with_own_score(self) -> Self:
        return self if self.score is self.step_score else self.with_score(self.step_score)

    def rescored(self, state: State, played: Round, memory: Memory) -> tuple[Round, Memory]:
        """The round with the gains of `score` in place of those of `step`, and the score's new memory."""
        gains, memory = self.score.update(self, state, played, tuple(part.copy() for part in memory))
        if (gains := np.asarray(gains, float)).shape != played.gains.shape:
            raise Refusal(f"{self.score.kind}.update must give a gain for each game")
        self.score.require_within_bounds(self, 1, gains)
        return played._replace(gains=gains), tuple(memory)

    @property
    def has_own_score(self) -> bool:
        return self.score == self.step_score

    @property
    def has_known_score(self) -> bool:
        """Whether the game's solver, its bounds and its learners' guarantees are about this score."""
        return self.has_own_score

    @property
    def score_bounds(self) -> tuple[float, float]:
        """Bounds on what an adversary can force on any learner."""
        least, most = self.score.bounds(self, self.horizon)
        return float(max(least, 0) if self.can_idle else least), float(most)

    def value_bounds(self) -> tuple[float, float]:
        """Bounds on the minimax value, with no search at all."""
        if not self.has_known_score:
            return self.score_bounds
        lower, upper = self._theorem_bounds()
        return lower, min(self._bound_under_feedback(), self.score_bounds[1]) if self.hides_feedback else upper

    def _bound_under_feedback(self) -> float:
        """An upper bound on the value where feedback is partial or late. The usual lower bound still holds there."""
        return self.score_bounds[1]

    def with_full_feedback(self) -> "Game | None":
        """The game in which every outcome is told at once, if the rules can state it."""
        return None

    def in_mixed_mode(self) -> "Game":
        """The same moves and score with expected losses, for a search in which no learner hears this game's signals."""
        return ((self.has_partial_feedback and self.with_full_feedback()) or self).in_mode("mixed")

    def without_draws(self) -> "Game":
        """The pure game in which a search can attack a learner of this one that never spreads its weight."""
        pure = self.in_mode("pure")
        pure.oblivious = False  # it knows what such a learner will do
        return pure

    def _theorem_bounds(self) -> tuple[float, float]:
        return self.score_bounds

    @property
    def can_idle(self) -> bool:
        """Whether `idle_outcomes` never lowers the score, so that whatever some rounds force, the whole game can."""
        return self.has_own_score or self.score == Mistakes()

    @property
    def can_stop(self) -> bool:
        """Whether the score of a game's first rounds counts as that of a whole game."""
        return self.can_idle or self.score.counts_every_round

    def idle_outcomes(self, state: State, instances: Asked, last: Array) -> Array:
        """The outcomes of an idle round, which repeats the last question to fill a game after a sequence has ended."""
        return last

    # What searches need

    def moves(self, loss_levels: int, work: Budget) -> Moves | None:
        """What an exhaustive search tries in each round, or None if there are infinitely many points."""
        return Moves(self, np.arange(self.n_instances, dtype=np.int64), np.arange(self.n_outcomes, dtype=np.int64))

    def least_search_cost(self, loss_levels: int) -> float:
        """Work that a search of all rounds is known to need, so that a hopeless one is not begun."""
        return 0

    def degenerate_sequences(self) -> tuple[Any, Array]:
        """The instances and outcomes [sequences, rounds, ...] of the plainest games, each to be repeated to the end."""
        outcomes = np.arange(min(self.n_outcomes, _MOST_PLAIN_MOVES), dtype=np.int64)
        return np.repeat([0, self.n_instances - 1], len(outcomes))[:, None], np.tile(outcomes, 2)[:, None]

    @property
    def width(self) -> int:
        """About how many numbers one game takes in a round, for choosing the size of a batch."""
        return int(np.size(self.first_position())) + self.n_instances + self.n_actions

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(f"is {instance}" for instance in range(self.n_instances))

    def features(self, instance: Any) -> Array:
        """The numbers that describe one instance to a user's model, as a new float array. By default, one-hot."""
        return (np.arange(self.n_instances) == instance).astype(float)

    # The settings

    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as JSON values."""
        return {name: _plain(value) for name, value in self._named_arguments().items()}

    def replace(self, **changes: Any) -> Self:
        """The same game, with the arguments given in place of its own."""
        is_own = not built_in_classes(type(self))
        # A user's constructor need not take the settings of feedback, which every game has.
        apart = changes.keys() & {"delay", "oblivious"} - self._named_arguments().keys() if is_own else set()
        other = self._rebuilt({name: value for name, value in changes.items() if name not in apart})
        for name in self.assigned.keys() - changes.keys():
            setattr(other, name, self.assigned[name])
        for name in apart:
            setattr(other, name, changes[name])
        return other if self.given_score is None else other.with_score(self.given_score)

    def in_mode(self, mode: str) -> Self:
        """A copy in another mode. Unlike `replace`, this does not call the constructor, which may take no mode."""
        other = copy.copy(self)
        other.mode = mode
        return other

    def _rebuilt(self, changes: dict[str, Any]) -> Self:
        return type(self)(**self._named_arguments() | changes)

    def _named_arguments(self) -> dict[str, Any]:
        bound = inspect.signature(self.__init__).bind(*self._arguments[0], **self._arguments[1])  # type: ignore[misc]
        bound.apply_defaults()
        named = (name for name, each in bound.signature.parameters.items() if each.kind is each.POSITIONAL_OR_KEYWORD)
        arguments = {name: bound.arguments[name] for name in named} | bound.kwargs
        return {name: self.assigned.get(name, value) for name, value in arguments.items()}

    def in_expectation(self) -> Self:
        """The game that charges expected losses, if expected scores are the same in it; and otherwise this game."""
        return self.in_mode("mixed") if self.mode == "sampled" and not self.has_chance else self

    @property
    def subject(self) -> Hashable:
        """What the game is about, whatever its horizon and its mode. A network fits the games that share it."""
        return repr({name: value for name, value in self.settings().items() if name not in ("horizon", "mode")})

    @property
    def changed_rules(self) -> list[str]:
        """The members of a built-in game that a user's subclass has replaced. No solver or theorem knows of them."""
        if not (ours := built_in_classes(type(self))):
            return []
        theirs = {name for cls in type(self).__mro__ if cls not in [*ours, *Game.__mro__] for name in vars(cls)}
        theirs |= {name for name, member in vars(self).items() if callable(member)}
        return sorted(name for name in theirs - {"title"} if name[0] != "_" and hasattr(ours[0], name))

    def why_not(self, needed: "type[Game]") -> str:
        """Why a player of that other type of game cannot play this one."""
        return f"it needs {needed.title}"

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, Game):
            return self is other
        own, others = (
            (game.kind, game.horizon, game.mode, game.delay, game.oblivious, game.score, game.settings())
            for game in (self, other)
        )
        return own == others and (type(self) is type(other) or not (self.changed_rules or other.changed_rules))

    def __hash__(self) -> int:
        return hash((self.kind, self.horizon, self.mode))

    def __str__(self) -> str:
        settings = ", ".join(f"{name}={value!r:.40}" for name, value in self.settings().items())
        return f"{self.kind}({settings}){self.feedback_text()}"

    def __repr__(self) -> str:
        return f"<{self}>"


def built_in_classes(cls: type) -> list[type]:
    return [base for base in cls.__mro__ if package_of(base) == "online_games" and Game in base.__mro__[1:]]


def _or_first_legal(moves: Array, legal: Array) -> Array:
    return np.where(legal[np.arange(len(legal)), moves], moves, legal.argmax(axis=1))


def _marking_as_built(cls: Any) -> Callable[..., None]:
    """Wraps the class's constructor. A game is built when its outermost constructor ends, or a built-in one does."""
    construct = cls.__init__

    @functools.wraps(construct)
    def init(game: Game, *arguments: Any, **options: Any) -> None:
        game._is_built = False
        construct(game, *arguments, **options)
        game._is_built = type(game).__init__ is init or bool(built_in_classes(cls))

    vars(init)["marks_as_built"] = True
    return init


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(part) for part in value] if isinstance(value, tuple | list | range) else value


@compiled
def _one_hot(actions: Array, n_actions: int) -> Array:
    weights = np.zeros((len(actions), n_actions))
    for row in range(len(actions)):
        weights[row, actions[row]] = 1
    return weights
