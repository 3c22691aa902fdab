"""A learner of a sampled game that always puts all its weight on one action, so that its draws decide nothing."""

import contextlib
from collections.abc import Iterator
from typing import Any

from online_games.core.errors import BudgetExceeded, LearnerFailed, Refusal
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript
from online_games.core.referee import replayed_rounds
from online_games.core.rounds import Instances, Rng, Round, State
from online_games.core.wrappers.base import InOwnGame


class DrawsMatter(Refusal):
    """The learner has turned out to spread its weight."""


class Decided(InOwnGame, built_in=True):
    """Lets the searches of the pure game attack it. The inner learner always plays the sampled game given here."""

    def act(self, game: Game, state: State, instances: Instances, memory: Any, rng: Rng) -> tuple[Array, Any]:
        predictions, memory = self.learner.act(self._game, state, instances, memory, rng)
        if (predictions % 1).any():
            raise DrawsMatter(f"{self.name} gives probabilities, so its grade is a mean over the draws")
        return predictions, memory

    def remember(self, game: Game, state: State, played: Round, memory: Any) -> Any:
        return self.learner.remember(self._game, state, played._replace(draws=game.actions_taken(played)), memory)


@contextlib.contextmanager
def errors_with_draws(game: Game) -> Iterator[None]:
    """Restates the transcript of an error from the pure game as one of this game."""
    try:
        yield
    except (LearnerFailed, BudgetExceeded) as error:
        if error.transcript is not None:
            error.transcript = replayed_with_draws(game, error.transcript)
            error.args = (*error.args[:-1], error.transcript)
        raise


def replayed_with_draws(game: Game, pure: Transcript) -> Transcript:
    """A transcript of the pure game, as the same game in the sampled one."""
    rounds = replayed_rounds(game, *pure.rounds[:3], game.actions_taken(pure.rounds))
    return Transcript.of(game, (played for _, played in rounds), pure.learner, pure.adversary)
