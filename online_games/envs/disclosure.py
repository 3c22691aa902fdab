"""The rewards, `info` and renderings of a learner's environment, where feedback is partial or late."""

from collections import deque

import numpy as np

from online_games.core.feedback import as_told, signals_of
from online_games.core.game import Game
from online_games.core.io.text import printable, table_text
from online_games.core.numeric.arrays import Array
from online_games.core.records.notation import notation_of, numbers_text
from online_games.core.records.summaries import score_text
from online_games.core.rounds import Round

OWN_FIELDS = ("instances", "predictions", "draws")  # of a round, which its learner knows at once
_ROUNDS_SHOWN = 20


class Disclosure:
    """What the learner knows of a batch of games: the last signal, and as much of the score as was told."""

    def __init__(self, game: Game, size: int) -> None:
        self._game, self.scores = game, np.zeros(size)
        instances, outcomes = (None if each is None else each[0, :1] for each in game.degenerate_sequences())
        example = signals_of(game, instances, np.zeros(1, np.int64), np.asarray(outcomes))
        self.signals = np.full((size, *example.shape[1:]), -1.0)
        self._untold: deque[Round] = deque()
        self._told: deque[tuple[int, Round]] = deque(maxlen=_ROUNDS_SHOWN)

    def after(self, round: int, played: Round, true_scores: Array) -> Array:
        """What the learner now adds to its score. `round` counts from 1, and the last one settles the rest."""
        gains = np.zeros(len(true_scores))
        self._untold.append(as_told(self._game, played))
        if round > self._game.delay:
            told = self._untold.popleft()
            gains, self.signals = told.gains, told.outcomes.astype(float)
            self._told.append((round - self._game.delay, told))
        if round == self._game.horizon:
            gains, self.scores = true_scores - self.scores, true_scores.copy()
        else:
            self.scores = self.scores + gains
        return gains

    def text(self, row: int) -> str:
        """The last rounds that one game's learner was told."""
        game, rows = self._game, []
        for round, told in self._told:
            action = notation_of(game).action_names(game.actions_taken(told))[row]
            asked = [] if told.instances is None else [told.instances[row]]
            is_silent = np.all(told.outcomes[row] == game.silence)
            signal = "nothing" if is_silent else numbers_text(told.outcomes[row].ravel())
            rows.append(list(map(str, [round, *asked, action, signal])))
        table = table_text(["round", *["instance"] * game.asks_questions, "action", "told"], rows)
        return f"{printable(game)}\n{table}\nscore as far as told: {score_text(self.scores[row], 4)}\n"
