"""What a game must say about itself. Generic code calls these methods, and never asks which game it has."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

import numpy as np
from typing_extensions import Self, TypeVar

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Instances, Rng, Round, State
from online_games.core.work import Work

MODES = ("pure", "mixed", "sampled")
Asked = TypeVar("Asked", bound=Instances, default=Any)  # which of the two a game has
G = TypeVar("G", bound="Game", default=Any)  # the type of game that a player or an encoding is for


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


class Game(Generic[Asked]):
    """Rules as pure functions over a batch of states, and a description of all else about the game. Immutable.

    A round is: the adversary asks, the learner predicts, the adversary gives the outcome.
    """

    kind: ClassVar[str]  # with `is_real`, for users and for stored files
    is_real: ClassVar[bool] = False
    title: ClassVar[str] = "any game"  # completes "it needs …"
    asks_questions: ClassVar[bool]
    horizon: int
    mode: str

    # The rules

    def start(self, size: int = 1) -> State:
        raise NotImplementedError

    def admit(self, state: State, instances: Asked) -> Asked:
        """The points that the learner is shown, given those asked."""
        return instances

    def step(
        self, state: State, instances: Asked, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        """Finish a round. Without `draws`, the learner is charged its expected loss."""
        raise NotImplementedError

    def draw(self, predictions: Array, rng: Rng) -> Array:
        """Sample a label or an expert from each prediction."""
        raise NotImplementedError

    def checked_instances(self, values: Any, size: int) -> Asked:
        """A player's output as the array that `step` takes, or an InputError."""
        raise NotImplementedError

    def checked_predictions(self, values: Any, size: int) -> Array:
        raise NotImplementedError

    def checked_outcomes(self, values: Any, size: int) -> Array:
        raise NotImplementedError

    def checked_draws(self, values: Any, size: int) -> Array:
        raise NotImplementedError

    # Its settings

    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as JSON values."""
        raise NotImplementedError

    def replace(self, **changes: Any) -> Self:
        """The same game with other settings."""
        raise NotImplementedError

    def _rebuilt(self, constructor: Callable[..., None], settings: dict[str, Any]) -> Self:
        """A user's subclass keeps its methods and its attributes, whatever its own constructor takes."""
        other = copy.copy(self)
        constructor(other, **settings)
        return other

    @property
    def changed_rules(self) -> list[str]:
        """The members that a user's subclass has replaced. No solver, theorem or stored file knows of them."""
        ours = [cls for cls in type(self).__mro__ if cls.__module__.startswith("online_games.")]
        theirs = {name for cls in type(self).__mro__[:-1] if cls not in ours for name in vars(cls)}
        theirs |= {name for name, member in vars(self).items() if callable(member)}
        harmless = {name for name in theirs if name.startswith("_")} | {"title", "paint"}
        return sorted(name for name in theirs - harmless if any(name in vars(cls) for cls in ours))

    def in_expectation(self) -> Self:
        """The game that charges expected losses. No player sees a draw, so expected scores are the same in it."""
        return self.replace(mode="mixed") if self.mode == "sampled" else self

    @property
    def width(self) -> int:
        """About how many numbers one game takes in a round, for choosing the size of a batch."""
        raise NotImplementedError

    @property
    def subject(self) -> Hashable:
        """What the game is about, whatever its horizon and its mode. A network fits the games that share it."""
        raise NotImplementedError

    def why_not(self, needed: "type[Game]") -> str:
        """Why a player of that other type of game cannot play this one."""
        return f"it needs {needed.title}"

    # Its players

    # Its value

    def value_bounds(self) -> tuple[float, float]:
        """Bounds on the minimax value, with no search at all."""
        raise NotImplementedError

    @property
    def has_fractional_outcomes(self) -> bool:
        return False

    def moves(self, loss_levels: int, work: Work) -> Moves | None:
        """What an exhaustive search tries in each round, or None if there are infinitely many points."""
        return None

    def idle_outcomes(self, state: State, instances: Asked, last: Array) -> Array:
        """Outcomes that cannot lower the score when the last question is asked again, after these `last` outcomes.

        So whatever the first rounds of a game force, the whole game can force too.
        """
        return last

    def degenerate_sequences(self) -> tuple[Asked, Array]:
        """The instances and outcomes [sequences, rounds, ...] of the plainest games, each to be repeated to the end."""
        raise NotImplementedError

    # Its encodings

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The names of the numbers that describe a point."""
        return ()

    def features(self, instance: Any) -> Array:
        """Those numbers for one point, as a new float array."""
        raise NotImplementedError

    # How it is written and drawn

    @property
    def score_name(self) -> str:
        raise NotImplementedError

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game) or self.settings() != other.settings():
            return False
        return type(self) is type(other) or not (self.changed_rules or other.changed_rules)

    def __hash__(self) -> int:
        return hash(tuple(self.settings().items()))

    def __repr__(self) -> str:
        return f"<{self}>"


def require_game(game: object) -> None:
    if not isinstance(game, Game):
        raise InputError(f"expected a ClassificationGame or an ExpertsGame; got {game!r}")


def require_known_rules(game: Game, purpose: str) -> None:
    if changed := game.changed_rules:
        raise InputError(
            f"{type(game).__name__} replaces `{changed[0]}` of a built-in game, so it can be played but not {purpose}: "
            "our solvers, bounds and files know only the built-in rules"
        )
