"""Users' own players: the short way to write one, and the checks on what any of them returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from online_games.classification.game import contradiction
from online_games.core.arrays import Array, unpack
from online_games.core.game import Instances, Round, State
from online_games.core.players import Adversary, AnyGame, Learner, Memory, Player, Rng


@dataclass(frozen=True)
class Position:
    """One game, as the player to move sees it."""

    game: AnyGame
    round: int  # rounds finished
    instance: Any  # the point asked, for a classification learner
    weights: Array | None  # the learner's move, for an experts adversary
    rng: Rng
    _position: Array  # a batch of one

    @property
    def rounds_left(self) -> int:
        return self.game.horizon - self.round

    @property
    def version_space(self) -> Any:
        """The rows of the table that the labels so far allow; on a real-valued class, its region."""
        if self.game.is_real:
            return self._position[0]
        return self.game.hypotheses.table[unpack(self.game.ledger.alive(self._position), len(self.game.hypotheses))[0]]

    @property
    def errors(self) -> Array:
        """Each hypothesis's errors: capped at noise + 1, or less the best one's in the agnostic game."""
        return self.game.ledger.errors(self._position)[0].copy()

    @property
    def gaps(self) -> Array:
        """Each expert's total loss, less the best expert's."""
        return self._position[0].copy()


class _OneAtATime(Player):
    def __init__(self, choose: Callable[[Position], Any]) -> None:
        self._choose = choose

    @property
    def name(self) -> str:
        return getattr(self._choose, "__name__", type(self._choose).__name__)

    def _moves(self, game: AnyGame, state: State, instances: Instances, weights: Array | None, rng: Rng) -> list[Any]:
        return [
            self._choose(
                Position(
                    game,
                    state.round,
                    None if instances is None else instances[row],
                    None if weights is None else weights[row].copy(),
                    rng,
                    state.position[row : row + 1],
                )
            )
            for row in range(len(state.position))
        ]


class _SimpleLearner(_OneAtATime, Learner):
    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Any, Memory]:
        return self._moves(game, state, instances, None, rng), memory


class _SimpleAdversary(_OneAtATime, Adversary):
    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        return self._moves(game, state, None, None, rng) if game.kind == "classification" else None, memory

    def answer(
        self, game: AnyGame, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Any:
        return self._moves(game, state, None, predictions, rng) if instances is None else contradiction(predictions)


def simple_learner(choose: Callable[[Position], Any]) -> Learner:
    """A learner from a function of one Position, which returns a label, a probability, an expert or weights."""
    return CheckedLearner(_SimpleLearner(choose))


def simple_adversary(choose: Callable[[Position], Any]) -> Adversary:
    """An adversary from a function of one Position, which returns a point (it then contradicts) or the losses."""
    return CheckedAdversary(_SimpleAdversary(choose))


class _Checked(Player):
    """The compiled rules trust their input, so moves from outside this package pass through here."""

    def __init__(self, player: Any) -> None:
        self.player = player
        self.spec = player.spec

    @property
    def name(self) -> str:
        return self.spec or self.player.name

    def misfit(self, game: AnyGame) -> str | None:
        return self.player.misfit(game)

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        return self.player.start(game, size, rng)

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        return self.player.remember(game, state, played, memory)


class CheckedLearner(_Checked, Learner):
    def __init__(self, player: Learner) -> None:
        super().__init__(player)
        self.ignores_round = player.ignores_round

    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        predictions, memory = self.player.act(game, state, instances, memory, rng)
        return game.legal_predictions(predictions, len(state.position)), memory

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        """Draws are withheld: a learner that used them would be random in a way that `worst_case` cannot see."""
        if played.draws is not None:
            expected = game.step(state, played.instances, played.predictions, played.outcomes)[1]
            played = played._replace(draws=None, gains=expected.gains)
        return super().remember(game, state, played, memory)

    def guarantee(self, game: AnyGame) -> float:
        return self.player.guarantee(game)


class CheckedAdversary(_Checked, Adversary):
    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        instances, memory = self.player.ask(game, state, memory, rng)
        return game.legal_instances(instances, len(state.position)), memory

    def answer(
        self, game: AnyGame, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return game.legal_outcomes(
            self.player.answer(game, state, instances, predictions, memory, rng), len(predictions)
        )


def checked(player: Any) -> Player:
    if type(player).__module__.startswith("online_games."):
        return player
    return CheckedLearner(player) if isinstance(player, Learner) else CheckedAdversary(player)
