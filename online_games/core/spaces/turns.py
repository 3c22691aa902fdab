"""The adversary of the two-player environment, which asks and answers in separate moves."""

from functools import singledispatch
from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, State
from online_games.core.spaces.actions import ActionSpace, adversary_actions, read_indices
from online_games.core.spaces.encoding import Encoding
from online_games.core.spaces.observations import observers_of


class Turns:
    """The adversary sees the learner's observation, then the prediction, then 1 if an outcome is due.

    Its action is the instance, and then the outcome, each modulo their number.
    """

    observation_space: spaces.Box
    action_space: ActionSpace
    chooses_outcomes = True  # otherwise the rules give each one, and the adversary only asks

    def __init__(self, game: Game) -> None:
        self.game, self.observer = game, next(iter(observers_of(game, "learner").values()))()
        size = self.observer.size + game.first_action.size + 1
        self.observation_space = spaces.Box(self.observer.low, 1, (size,), np.float32)
        self._count = max(game.n_instances, game.n_outcomes)
        self.action_space = spaces.Discrete(self._count)

    def observe(self, match: Match, memory: Memory) -> Array:
        """`memory` is that of `observer`."""
        predictions = 0 * self.game.first_action if (shown := self.observer.learners_move(match)) is None else shown
        seen = self.observer.observe(match.state, match.instances, memory)[0]
        return np.concatenate([seen, predictions.ravel(), [match.predictions is not None]], dtype=np.float32)

    def read(self, action: Any, state: State) -> tuple[Array | None, Array]:
        """The action, read both as a question and as an outcome."""
        index = read_indices((action,), (1,), self._count)
        return index % self.game.n_instances, index % self.game.n_outcomes

    def info(self, match: Match) -> dict[str, Array]:
        if not isinstance(self.action_space, spaces.Discrete):
            return {}
        mask, game = np.zeros(self._count, np.int8), self.game
        if match.predictions is None:
            mask[: game.n_instances] = game.instance_mask(match.state)[0]
        else:
            mask[: game.n_outcomes] = game.outcome_mask(match.state, np.asarray(match.instances))[0]
        return {"action_mask": mask}


class OneTurn(Turns):
    """An adversary that only asks or only answers, and so sees and acts as in its Gymnasium environment."""

    def __init__(self, game: Game) -> None:
        encoding, self._actions = Encoding(game, "adversary"), adversary_actions(game)
        self.observer, self.chooses_outcomes = encoding.observer, not game.asks_questions
        self.observation_space, self.action_space = encoding.observation_space, self._actions.space

    def observe(self, match: Match, memory: Memory) -> Array:
        return self.observer.observe(match.state, self.observer.learners_move(match), memory)[0]

    def read(self, action: Any, state: State) -> tuple[Array | None, Array]:
        return self._actions.decode((action,), state)

    def info(self, match: Match) -> dict[str, Array]:
        return {"action_mask": self._actions.masks(match.state)[0]} if self._actions.reports_mask else {}


@singledispatch
def adversary_turns(game: Game) -> Turns:
    return Turns(game)
