"""Wrappers that check the moves of users' players, since the compiled rules trust their input."""

from typing import Any

from online_games.core.budget import charge
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Cost, Learner, Player, Purpose, why_unfit
from online_games.core.rounds import Instances, Rng, Round, State


class _Checked(Player):
    """Hands the player copies, so that nothing it writes to them can change the game or its record."""

    def __init__(self, player: Player) -> None:
        self.player, self.spec, self.users_code = player, player.spec, (player,)

    @property
    def name(self) -> str:
        return self.spec or self.player.name

    def why_unfit(self, game: Game) -> str | None:
        return why_unfit(self.player, game)

    def start(self, game: Game, size: int, rng: Rng) -> Any:
        return self.player.start(game, size, rng)

    def remember(self, game: Game, state: State, played: Round, memory: Any) -> Any:
        return self.player.remember(game, _own(state), Round._make(map(_copied, played)), memory)

    def search_cost(self, game: Game) -> Cost:
        declared = self.player.search_cost(game)
        return Cost(max(declared.call, 50), max(declared.row, 1))


def _copied(array: Array | None) -> Array | None:
    return None if array is None else array.copy()


def _own(state: State) -> State:
    return State(state.round, state.position.copy())


class CheckedLearner(_Checked, Learner, built_in=True):
    """A user's learner. Its guarantee is not passed on, since a bound that we report must be proved."""

    player: Learner
    takes_signals = True

    def act(self, game: Game, state: State, instances: Instances, memory: Any, rng: Rng) -> tuple[Array, Any]:
        charge(calls=len(state.position))
        predictions, memory = _pair(self, "act", self.player.act(game, _own(state), _copied(instances), memory, rng))
        return game.checked_predictions(predictions, len(state.position)), memory

    def remember(self, game: Game, state: State, played: Round, memory: Any) -> Any:
        """Draws are withheld: a learner that used them would be random in a way that `worst_case` cannot see."""
        if played.draws is not None and not game.has_partial_feedback:
            expected = game.step(state, played.instances, played.predictions, played.outcomes)[1]
            played = played._replace(draws=None, gains=expected.gains)
        return super().remember(game, state, played, memory)

    def view(self, purpose: Purpose) -> Learner:
        if Purpose.TRUST not in purpose or self.ignores_round or not self.player.ignores_round:
            return self
        trusted = CheckedLearner(self.player)
        trusted.spec, trusted.ignores_round = self.spec, True
        return trusted


class CheckedAdversary(_Checked, Adversary, built_in=True):
    player: Adversary

    def ask(self, game: Game, state: State, memory: Any, rng: Rng) -> tuple[Instances, Any]:
        instances, memory = _pair(self, "ask", self.player.ask(game, _own(state), memory, rng))
        return game.checked_instances(instances, len(state.position)), memory

    def answer(
        self, game: Game, state: State, instances: Instances, predictions: Array, memory: Any, rng: Rng
    ) -> Array:
        outcomes = self.player.answer(game, _own(state), _copied(instances), predictions.copy(), memory, rng)
        return game.checked_outcomes(outcomes, len(predictions))


def _pair(player: Player, method: str, returned: Any) -> tuple[Any, Any]:
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise InputError(f"{player.name}.{method} must return a pair: its moves, and then its memory")
    return returned[0], returned[1]


def checked(player: Learner | Adversary) -> Player:
    if player.built_in:
        return player
    return CheckedLearner(player) if isinstance(player, Learner) else CheckedAdversary(player)
