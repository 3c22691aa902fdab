"""A batch of games under way: where they stand, and what an environment reports and shows of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from online_games.core.arrays import Array
from online_games.core.game import Round, State, one_of
from online_games.core.players import AnyGame
from online_games.core.transcript import Transcript
from online_games.hypotheses.line import LineClass

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 2


class _Field(NamedTuple):
    """A key of `info`: where it is in a Round, and how to copy it out of a batch and out of a batch of one."""

    key: str
    place: int
    read_all: Callable[[Array], Array] = np.ndarray.copy
    read_one: Callable[[Array], Any] = np.ndarray.item


def _floats(points: Array) -> Array:
    return np.array(list(points), float)


def _first_point(points: Array) -> Any:
    return _floats(points)[0] if np.ndim(points[0]) else float(points[0])


def _first_row(rows: Array) -> Array:
    return rows[0].copy()


def _fields(game: AnyGame) -> list[_Field]:
    place = Round._fields.index
    if game.kind == "experts":
        named = {"weights": "predictions", "losses": "outcomes"}
        fields = [_Field(key, place(name), read_one=_first_row) for key, name in named.items()]
    else:
        named = {"prediction": "predictions", "label": "outcomes", "overruled": "overruled"}
        fields = [_Field("instance", place("instances"), *((_floats, _first_point) if game.is_real else ()))]
        fields += [_Field(key, place(name)) for key, name in named.items()]
    return fields + [_Field("draw", place("draws"))] * (game.mode == "sampled")


class Match:
    def __init__(self, game: AnyGame, size: int, render_mode: str | None) -> None:
        self.game, self.size = game, size
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)
        self.running = False
        self._reported = _fields(game)
        self.state: State = game.start()
        self._history: list[Round] = []  # kept only for rendering
        self._window: Any = None
        self._placeholders = self._no_round()

    def begin(self, state: State) -> None:
        self.state, self.running = state, True
        self.scores: Array = np.zeros(self.size)
        self._last: Any = self._placeholders
        self._history = []

    def advance(self, state: State, played: Round) -> None:
        self.state, self._last, self.running = state, played, state.round < self.game.horizon
        self.scores = self.scores + played.gains
        if self.render_mode:
            self._history.append(played)

    def report(self) -> dict[str, Array]:
        """The round, the score and the last round's moves, as new arrays [batch, ...]."""
        last = self._last
        info = {"round": np.full(self.size, self.state.round), "score": self.scores.copy()}
        for key, place, read, _ in self._reported:
            info[key] = read(last[place])
        return info

    def report_one(self) -> dict[str, Any]:
        """`report` for a batch of one, as Python numbers and new arrays."""
        last = self._last
        info = {"round": self.state.round, "score": self.scores.item(0)}
        for key, place, _, read in self._reported:
            info[key] = read(last[place])
        return info

    def _no_round(self) -> Round:
        """What `info` holds before the first round, with the types and shapes of a real round."""
        game, none = self.game, np.array([-1]).repeat(self.size)
        if game.kind == "experts":
            zeros = np.zeros((self.size, game.n_experts))
            return Round(None, zeros, zeros, none, None, np.zeros(self.size))
        points = none
        if game.is_real and not isinstance(game.hypotheses, LineClass):
            points = np.full((self.size, game.hypotheses.dimensions), -1)
        return Round(points, none.astype(float), none, none, np.zeros(self.size, bool), np.zeros(self.size))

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
