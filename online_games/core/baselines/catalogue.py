"""The built-in players that a game offers for one role."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial, singledispatch

from online_games.core.baselines.plain import FirstAction, RandomContradictions, RandomMoves
from online_games.core.checks import one_of
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.io.specs import call_with_options, split_spec
from online_games.core.players import ROLES, Player, why_unfit
from online_games.core.registry import GAMES


@dataclass(frozen=True)
class Baselines:
    game: Game
    makers: Mapping[str, Callable[..., Player]]  # a spec's options are its maker's arguments
    default: str  # the opponent in an environment
    adviser: str  # gives hints to a person
    solved_when_made: tuple[str, ...] = ()  # these always fit, and are not made just to find that out
    only_on_request: tuple[str, ...] = ("minimax", "mixture")  # too slow or too alike to be tried unasked
    random: str = "random"  # the adversary whose mean score is an attack's baseline
    against_person: str | None = None  # the opponent at the terminal, where a person would learn little from `default`

    def __post_init__(self) -> None:
        if self.game.hides_feedback and self.game.kind in GAMES.built_in:  # their solvers assume full feedback
            makers = {name: make for name, make in self.makers.items() if name != "minimax"}
            vars(self).update(makers=makers, adviser=self.adviser if self.adviser in makers else self.default)

    def make(self, spec: str) -> Player:
        name, options = split_spec(spec)
        player = call_with_options(name, self.makers[name], options)
        player.spec = spec
        return player

    def fitting(self) -> list[str]:
        """The names of the players that can play this game."""
        return [
            name
            for name, make in self.makers.items()
            if name in self.solved_when_made or why_unfit(make(), self.game) is None
        ]

    def usual(self) -> list[str]:
        """The names of the players that comparisons and attacks try when none is named."""
        return [name for name in self.fitting() if name not in self.only_on_request]


@singledispatch
def baselines_of(game: Game, role: str) -> Baselines:
    """The players that the game's rules name, and then the plain ones. A built-in game registers its own."""
    makers: dict[str, Callable[..., Player]] = {
        name: partial(_copy_of, player) for name, player in game.baselines(role).items()
    }
    plain = (
        {"constant": FirstAction} if role == "learner" else {"contrarian": RandomContradictions, "random": RandomMoves}
    )
    makers |= {name: make for name, make in plain.items() if name not in makers}
    return Baselines(game, makers, next(iter(makers)), adviser=next(iter(makers)))


def usual_players(game: Game, role: str) -> dict[str, Player]:
    """What `baselines` gives in a built-in game: the default opponent, and then those that are tried unasked."""
    offered = baselines_of(game, one_of("role", role, ROLES))
    return {name: offered.make(name) for name in dict.fromkeys([offered.default, *offered.usual()])}


def _copy_of(player: Player, /) -> Player:
    if not isinstance(player, Player):
        raise InputError(
            f"`baselines` must give Learner and Adversary objects, as `simple_learner` does; got {player!r}"
        )
    return copy.copy(player)
