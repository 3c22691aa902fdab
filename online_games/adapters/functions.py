"""The short way to write a player: a function of one position."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from online_games.adapters.checked import CheckedAdversary, CheckedLearner
from online_games.core.budget import charge
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Cost, Learner, Player
from online_games.core.records.notation import notation_of
from online_games.core.rounds import Instances, Memory, Rng, State
from online_games.hypotheses.real import Point


@dataclass(frozen=True)
class Position:
    """One game, as a function given to `simple_learner` or `simple_adversary` sees it.

    Attributes:
        game: The game.
        round: The number of rounds finished.
        instance: The point asked, for a classification learner.
        weights: The learner's weights in this round, for an experts adversary.
        rng: The generator for any random choice.
    """

    game: Game
    round: int
    instance: Point | None
    weights: Array | None
    rng: Rng
    _position: Array  # a batch of one
    _parts: Mapping[str, Callable[[Array], object]] = field(default_factory=dict, repr=False, compare=False)
    _parts_read: set[str] = field(default_factory=set, repr=False, compare=False)

    @property
    def rounds_left(self) -> int:
        """The rounds still to play, this one included."""
        return self.game.horizon - self.round

    @property
    def array(self) -> Array:
        """The position as the rules keep it, for a game of your own."""
        return self._position[0].copy()

    @property
    def version_space(self) -> Any:
        """The rows of the table that the labels so far allow. On a real-valued class it is their region."""
        return self._part("version_space")

    @property
    def errors(self) -> Array:
        """Each hypothesis's errors: capped at noise + 1, or less the best one's in the agnostic game."""
        return self._part("errors")

    @property
    def gaps(self) -> Array:
        """Each expert's lag: its total loss, less the best expert's."""
        return self._position[0].copy()

    def _part(self, name: str) -> Any:
        if name not in self._parts:
            raise AttributeError(f"a position of {self.game.title} has no {name}")
        self._parts_read.add(name)
        return self._parts[name](self._position)


class _OneAtATime(Player):
    def __init__(self, choose: Callable[[Position], Any]) -> None:
        self._choose, self.users_code = choose, (choose,)

    @property
    def name(self) -> str:
        return getattr(self._choose, "__name__", type(self._choose).__name__)

    def search_cost(self, game: Game) -> Cost:
        """The cost of a function that reads no hypotheses. One that does is charged for them in `_moves`."""
        return Cost(20, 4.5)

    def _moves(self, game: Game, state: State, instances: Instances, weights: Array | None, rng: Rng) -> list[Any]:
        moves, parts = [], notation_of(game).position_parts()
        for row in range(len(state.position)):
            position = Position(
                game,
                state.round,
                None if instances is None else instances[row],
                None if weights is None else weights[row].copy(),
                rng,
                state.position[row : row + 1],
                parts,
            )
            moves.append(self._choose(position))
            if position._parts_read:  # charged only now, so that the function cannot catch the end of the budget
                charge(2 + game.width / 50)
        return moves


class _SimpleLearner(_OneAtATime, Learner):
    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Any, Memory]:
        return self._moves(game, state, instances, None, rng), memory


class _SimpleAdversary(_OneAtATime, Adversary):
    def ask(self, game: Game, state: State, memory: Memory, rng: Rng) -> tuple[Any, Memory]:
        return self._moves(game, state, None, None, rng) if game.asks_questions else None, memory

    def answer(
        self, game: Game, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Any:
        if instances is None:
            return self._moves(game, state, None, predictions, rng)
        return game.contradiction(state, instances, predictions)


def simple_learner(choose: Callable[[Position], Any]) -> Learner:
    """A learner from a function of one `Position` that returns a label, a probability, an expert or weights."""
    return CheckedLearner(_SimpleLearner(choose))


def simple_adversary(choose: Callable[[Position], Any]) -> Adversary:
    """An adversary from a function of one `Position` that returns a point (it then contradicts) or the losses."""
    return CheckedAdversary(_SimpleAdversary(choose))
