"""Two learners in one seat, so that one sequence is played against both."""

from collections.abc import Callable
from typing import Any

import numpy as np

from online_games.core.errors import InputError
from online_games.core.game import G, Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Cost, Learner
from online_games.core.rounds import Instances, Rng, Round, State
from online_games.core.scores import Gap
from online_games.core.wrappers.base import Wrapper, packed, unpacked


def scored_by_gap(game: G) -> G:
    if game.has_partial_feedback and game.mode == "sampled":
        raise InputError(
            "`versus` needs learners whose play a sequence decides, and here each would be told of its own draws; "
            "attack them one at a time, or use `compare` without `versus`"
        )
    return game.with_score(Gap())


class Pair(Wrapper, built_in=True):
    """A pair predicts as its first learner. The second, the rival, sees the same rounds with its own predictions.

    The memory is one tuple, as a search needs: an array whose width counts the first learner's arrays, the rival's
    predictions in the round under way, and then the arrays of both learners.
    """

    @property
    def rival(self) -> Learner:
        return self.members[1]

    @property
    def name(self) -> str:
        return self.spec or f"{self.learner.name} versus {self.rival.name}"

    def start(self, game: Game, size: int, rng: Rng) -> Any:
        blank = np.zeros_like(game.first_action).repeat(size, axis=0)
        return _packed(blank, self.learner.start(game, size, rng), self.rival.start(game, size, rng))

    def act(self, game: Game, state: State, instances: Instances, memory: Any, rng: Rng) -> tuple[Array, Any]:
        own, rivals = _unpacked(memory)
        predictions, own = self.learner.act(game, state, instances, own, rng)
        predicted, rivals = self.rival.act(game, state, instances, rivals, rng)
        return predictions, _packed(np.asarray(predicted, float), own, rivals)

    def act_everywhere(self, game: Game, state: State, memory: Any) -> Array | None:
        return self.learner.act_everywhere(game, state, _unpacked(memory)[0])

    def logits_at(self, game: Game, state: State, instances: Array, memory: Any) -> Array | None:
        return self.learner.logits_at(game, state, instances, _unpacked(memory)[0])

    def rival_predictions(self, memory: Any) -> Array:
        return np.asarray(memory[1])

    def remember(self, game: Game, state: State, played: Round, memory: Any) -> Any:
        own, rivals = _unpacked(memory)
        as_rival = game.step(state, played.instances, memory[1], played.outcomes)[1]
        own = self.learner.remember(game, state, played, own)
        rivals = self.rival.remember(game, state, as_rival, rivals)
        return _packed(np.zeros_like(memory[1]), own, rivals)

    def search_cost(self, game: Game) -> Cost:
        own, rivals = self.learner.search_cost(game), self.rival.search_cost(game)
        return Cost(own.call + rivals.call + 60, own.row + rivals.row + game.width / 200)


def for_each_learner(learner: Learner, change: Callable[[Learner], Learner]) -> Learner:
    """Changes the two of a pair one by one, and any other learner as a whole."""
    return learner.around(change) if isinstance(learner, Pair) else change(learner)


def _packed(predictions: Array, *memories: Any) -> tuple[Any, ...]:
    own, rivals = (packed(each, len(predictions)) for each in memories)
    return np.zeros((len(predictions), len(own)), bool), predictions, *own, *rivals


def _unpacked(memory: Any) -> list[Any]:
    end = 2 + memory[0].shape[1]
    return [unpacked(memory[2:end]), unpacked(memory[end:])]
