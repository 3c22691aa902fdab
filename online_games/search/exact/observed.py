"""The graph of a game of chance for every policy at once, from which a network's worst case can be computed."""

import numpy as np

from online_games.core.budget import working
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.spaces.encoding import Encoding
from online_games.core.spaces.observations import Observer
from online_games.search.exact.chance import ChanceGraph, Level


class _Onlooker(Learner, built_in=True):
    """Gives even weights, so that every draw is followed, and notes what it observes."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self.seen = observer, list[Array]()

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return self._observer.start(size)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        self.seen.append(self._observer.observe(state, instances, memory))
        return np.full((len(state.position), *game.first_action.shape[1:]), 1 / game.n_actions), memory

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        return self._observer.remember(state, played, memory)


def observed_levels(encoding: Encoding, budget: int) -> tuple[list[Level], list[Array]]:
    """Each level, and the learner's observations there [nodes × instances, size].

    They suit any policy only if the observation does not show the learner's own probabilities.
    """
    game, onlooker, levels, seen = encoding.game, _Onlooker(encoding.observer), [], []
    with working("the graph of every policy", budget, game.value_bounds) as work:
        if (moves := game.moves(2, work)) is None:
            raise OutOfWork
        work.expect(game.oblivious * 16 * len(moves) ** min(game.horizon, 64))
        for level in ChanceGraph(moves, onlooker, work).levels():
            levels.append(level)
            seen.append(np.concatenate(onlooker.seen))
            onlooker.seen.clear()
    return levels, seen
