"""What a learner and an adversary must be able to do.

Players keep no hidden state: memory is passed in and handed back, and randomness comes from the generator given. One
player object is therefore safe in many games and threads at once, and a search can branch on it.
"""

import enum
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, NamedTuple, cast

import numpy as np
from typing_extensions import Self, TypeVar

from online_games.core.checks import one_of
from online_games.core.game import Asked, G, Game
from online_games.core.numeric.arrays import Array
from online_games.core.records.grades import Grade
from online_games.core.rounds import Memory, Rng, Round, State

ROLES = ("learner", "adversary")
M = TypeVar("M", default=Any)  # the type of its memory


class Cost(NamedTuple):
    """What a search charges for a player's round, in units of about a microsecond."""

    call: float
    row: float  # for each game of the batch

    def of(self, size: int) -> float:
        return self.call + size * self.row


class Purpose(enum.Flag):
    """What a learner is wanted for. A view of a view serves the purposes of both."""

    SEARCH = enum.auto()  # for a search that branches: no answers of an earlier search are kept
    ONE_GAME = enum.auto()  # as in a plain loop: a user's model is made afresh, and is asked every question
    RETRY = enum.auto()  # without shortcuts such as copies, after a search has disagreed with a plain loop
    FEW_CALLS = enum.auto()  # without the checks that ask a user's model questions of their own
    SAMPLES = enum.auto()  # for a random learner: no answer is kept, and each game has a model of its own
    TRUST = enum.auto()  # as if its user's claims, such as a `key`, were true


def other_role(role: str) -> str:
    return "adversary" if one_of("role", role, ROLES) == "learner" else "learner"


def with_rows(array: Array, rows: Array, values: Array) -> Array:
    """A copy of the array with these rows replaced."""
    array = array.astype(np.result_type(array, values))
    array[rows] = values
    return array


def take(memory: Memory, rows: Array | slice) -> Memory:
    return tuple(array[rows] for array in memory)


class Player(Generic[G, M]):
    """What the two roles share. Every method here is optional."""

    game_type: ClassVar[type[Game]] = Game  # G, for the check that `make_player` makes
    built_in: ClassVar[bool] = False  # others' moves are checked, and their claims are not trusted
    can_start_midway: ClassVar[bool] = False  # whether a fresh memory serves in any round
    spec: str | None = None  # the string that rebuilds this player, if there is one
    users_code: tuple[object, ...] = ()  # the user's objects and functions that it calls

    def __init_subclass__(cls, built_in: bool = False, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.built_in = built_in  # set for every class, so that none inherits it

    @property
    def name(self) -> str:
        """What transcripts and reports call this player."""
        return self.spec or type(self).__name__

    def why_unfit(self, game: G) -> str | None:
        """Why this player cannot play the game, or None if it can."""
        return None

    def start(self, game: G, size: int, rng: Rng) -> M:
        """The memory for `size` new games: for a learner, a tuple of arrays with a row for each game."""
        return cast(M, ())

    def remember(self, game: G, state: State, played: Round, memory: M) -> M:
        """The memory after the round that was played from `state`."""
        return memory

    def caveat(self, game: G) -> str | None:
        """Why no grade of this player can be called exact, if there is a reason."""
        return None

    def search_cost(self, game: G) -> Cost:
        """What a round takes, so that a work budget bounds a search's time."""
        return Cost(10, 0)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self


class Learner(Player[G, M], ABC, Generic[G, M, Asked]):
    """A learner that plays a batch of games at once. Define `act`, and `start` and `remember` if it has memory.

    Keep no state on the object, because a search asks it about many histories in any order.
    """

    # What a search may assume. An exact grade relies on these only if the learner is built in.
    ignores_round = False  # True lets a search merge equal positions across rounds
    reads_position = True  # False if it sees only the moves, and so neither the version space nor the lags
    is_conservative = False  # True if only the rounds on which it erred affect its play
    takes_signals = False  # True if `remember` understands a signal in place of an outcome
    obeys_feedback = False  # True if it hides from itself whatever the game's feedback does not tell
    scope: str | None = None  # what this learner's grade holds for, if that is narrower than it seems
    keeps_answers = False  # True if each answer is paid for and kept in this process, so that no job may search it

    @abstractmethod
    def act(self, game: G, state: State, instances: Asked, memory: M, rng: Rng) -> tuple[Array, M]:
        """The probabilities of label 1 [batch], or the weights [batch, experts]; and the memory."""

    def act_everywhere(self, game: G, state: State, memory: M) -> Array | None:
        """What `act` would give at each point of a finite class [batch, points], if that is quicker than asking."""
        return None

    def logits_at(self, game: G, state: State, instances: Array, memory: M) -> Array | None:
        """[batch, instances, actions]: each action's logit in each game, if one call can give them all."""
        return None

    def rival_predictions(self, memory: M) -> Array | None:
        """What the second of a pair of learners has just predicted."""
        return None

    def guarantee(self, game: G) -> float:
        """An upper bound on the expected score. Grades rely only on those of the built-in learners."""
        return game.score_bounds[1]

    def guarantee_from(self, game: G, state: State, memory: M) -> Array | None:
        """An upper bound [batch] on the score still to come, whatever the horizon; or None if it has none."""
        return None

    def view(self, purpose: Purpose) -> "Learner":
        """A variant of this learner that suits the purpose, or `self` if the purpose makes no difference."""
        return self

    def grade_by_theorem(self, game: G, budget: int | None) -> Grade | None:
        """The worst case, if a theorem gives it with no search over this learner."""
        return None


class Adversary(Player[G, M], ABC, Generic[G, M, Asked]):
    """An adversary that plays a batch of games at once. Define `answer`, and `ask` in classification."""

    length: int | None = None  # the rounds after which it has nothing more to show, if it is a fixed sequence

    def ask(self, game: G, state: State, memory: M, rng: Rng) -> tuple[Asked, M]:
        """The points [batch] of a classification round, and the memory."""
        return cast(Asked, None), memory

    @abstractmethod
    def answer(self, game: G, state: State, instances: Asked, predictions: Array, memory: M, rng: Rng) -> Array:
        """The labels [batch], or the losses [batch, experts]."""


def why_unfit(player: Player, game: Game) -> str | None:
    return player.why_unfit(game) if isinstance(game, player.game_type) else game.why_not(player.game_type)


def why_not_randomized(game: Game) -> str | None:
    return "it gives probabilities, so it needs mode mixed or sampled" if game.mode == "pure" else None
