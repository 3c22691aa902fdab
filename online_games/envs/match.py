"""A batch of games under way: where they stand, and what an environment reports and shows of them."""

from typing import Any

import numpy as np

from online_games.arrays import Array
from online_games.games.base import Round, State, one_of
from online_games.games.roles import AnyGame
from online_games.games.transcript import Transcript
from online_games.hypotheses.line import LineClass

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 2


class Match:
    def __init__(self, game: AnyGame, size: int, render_mode: str | None) -> None:
        self.game, self.size = game, size
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)
        self.running = False
        self.state: State = game.start()
        self._history: list[Round] = []  # kept only for rendering
        self._window: Any = None

    def begin(self, state: State) -> None:
        self.state, self.running = state, True
        self.scores: Array = np.zeros(self.size)
        self._last: Round | None = None
        self._history = []

    def advance(self, state: State, played: Round) -> None:
        self.state, self._last, self.running = state, played, state.round < self.game.horizon
        self.scores = self.scores + played.gains
        if self.render_mode:
            self._history.append(played)

    def report(self) -> dict[str, Array]:
        """The round, the score and the last round's moves, each [batch, ...]. The arrays are not copies."""
        return {"round": np.full(self.size, self.state.round), "score": self.scores, **self._last_moves()}

    def report_one(self) -> dict[str, Any]:
        """`report` for a batch of one, as Python numbers and fresh arrays."""
        info = {"round": self.state.round, "score": self.scores.item(0)}
        for key, values in self._last_moves().items():
            info[key] = values.item(0) if values.ndim == 1 else values[0].copy()
        return info

    def _last_moves(self) -> dict[str, Array]:
        instances, predictions, outcomes, draws, overruled, _ = self._last or self._no_round()
        moves: dict[str, Any]
        if instances is None:
            moves = {"weights": predictions, "losses": outcomes}
        else:
            points = np.array(list(instances), float) if self.game.is_real else instances
            moves = {"instance": points, "prediction": predictions, "label": outcomes, "overruled": overruled}
        if self.game.mode == "sampled":
            moves["draw"] = draws
        return moves

    def _no_round(self) -> Round:
        """Placeholders, with the types and shapes of a real round."""
        game, none = self.game, np.array([-1]).repeat(self.size)
        if game.kind == "experts":
            zeros = np.zeros((self.size, game.n_experts))
            return Round(None, zeros, zeros, none, None, self.scores)
        points = none
        if game.is_real and not isinstance(game.hypotheses, LineClass):
            points = np.full((self.size, game.hypotheses.dimensions), -1)
        return Round(points, none.astype(float), none, none, np.zeros(self.size, bool), self.scores)

    def transcript(self, row: int = 0) -> Transcript | None:
        """One game so far, if a render mode is set and a round has been played."""
        rounds = [Round._make(None if field is None else field[row : row + 1] for field in r) for r in self._history]
        return Transcript.of(self.game, rounds) if rounds else None

    def render(self, row: int = 0, mode: str | None = None) -> Any:
        mode = mode or self.render_mode
        if mode == "ansi":
            from online_games.display.text import game_text

            return game_text(self.game, self.transcript(row))
        if mode is None:
            return None
        from online_games.display.screen import Window, frame

        if mode == "rgb_array":
            return frame(self.game, self.transcript(row))
        self._window = self._window or Window(RENDER_FPS)
        return self._window.show(self.game, self.transcript(row))

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_window": None}
