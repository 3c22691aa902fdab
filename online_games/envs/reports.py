"""What an environment reports and shows of the games under way."""

import warnings
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from online_games.core.checks import one_of
from online_games.core.feedback import as_told, signals_of
from online_games.core.game import Game
from online_games.core.io.text import printable, table_text
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.records.notation import InfoField, notation_of, numbers_text
from online_games.core.records.summaries import score_text
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Round, State

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 2
_OWN_FIELDS = ("instances", "predictions", "draws")  # of a round, which its learner knows at once
_ROUNDS_SHOWN = 20


def env_metadata(**more: Any) -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS, **more}


def warn_of_unknown(options: Mapping[str, Any] | None, known: tuple[str, ...] = ()) -> None:
    if unknown := [key for key in options or () if key not in known]:
        warnings.warn(
            f"reset() ignores the options {unknown}. The game is set when the env is made; for a new class each "
            "episode, make it with `classes`",
            stacklevel=3,
        )


class Disclosure:
    """What a learner with partial or late feedback knows: the last signal, and as much of the score as was told."""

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


class Scoreboard:
    """The scores and the last round of a batch of games, from which `info` and renderings are made."""

    def __init__(self, game: Game, size: int, render_mode: str | None, role: str) -> None:
        """For the learner's role it reports only what the feedback has told, until the games end."""
        self.game, self.size, self._hides = game, size, role == "learner" and game.hides_feedback
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)
        self.match, self.running = Match(game, game.start()), False
        fields = notation_of(game).info_fields()
        if game.mode == "sampled":
            fields.append(InfoField("draw", "draws"))
        fields = [each for each in fields if each.field in _OWN_FIELDS or not self._hides]
        self._reported = [(each.key, Round._fields.index(each.field), each.read_all, each.read_one) for each in fields]
        self._placeholders = notation_of(game).no_round(size)
        self._history: list[Round] = []
        self.keeps_history = render_mode is not None
        self._window: Any = None
        self.drawn: dict[str, Array] = {}  # by its key in `info`: each game's place in a list of opponents or classes
        self.observations: Array | None = None  # the latest that a seat gave
        self.episode = 0
        self._disclosure: Disclosure | None = None

    @property
    def state(self) -> State:
        return self.match.state

    def game_of(self, row: int) -> Game:
        return self.game

    def begin(self, match: Match) -> None:
        self.match, self.running, self.episode = match, True, self.episode + 1
        self.scores: Array = np.zeros(self.size)
        self.last_round: Any = self._placeholders
        self._history = []
        self._disclosure = Disclosure(self.game, self.size) if self._hides else None

    def advance(self, played: Round) -> Array:
        """Returns the increase of the scores that it reports."""
        self.last_round, self.running = played, self.match.state.round < self.game.horizon
        if len(self.scores) == 1:  # Python adds two numbers several times faster than NumPy adds two arrays
            self.scores[0] = self.scores.item(0) + played.gains.item(0)
        else:
            self.scores += played.gains
        if self.keeps_history:
            self._history.append(played)
        if self._disclosure is None:
            return played.gains
        return self._disclosure.after(self.match.state.round, played, self.scores)

    def report(self) -> dict[str, Array]:
        """The round, the score and the last round's moves, as new arrays [batch, ...]."""
        last, rounds = self.last_round, np.empty(self.size, np.int64)
        rounds.fill(self.match.state.round)  # twice as fast as `np.full`
        info = {"round": rounds, "score": self.scores.copy()}
        for key, place, read, _ in self._reported:
            info[key] = read(last[place])
        for key, numbers in self._drawn_as_told().items():
            info[key] = numbers.copy()
        if self._disclosure is not None:
            info |= {"score": self._disclosure.scores.copy(), "signal": self._disclosure.signals.copy()}
        return info

    def report_one(self) -> dict[str, Any]:
        """`report` for a batch of one, as Python numbers and new arrays."""
        last = self.last_round
        info = {"round": self.match.state.round, "score": self.scores.item(0)}
        for key, place, _, read in self._reported:
            info[key] = read(last[place])
        for key, numbers in self._drawn_as_told().items():
            info[key] = numbers.item(0)
        if self._disclosure is not None:
            info |= {"score": self._disclosure.scores.item(0), "signal": self._disclosure.signals[0].copy()}
        return info

    def _drawn_as_told(self) -> dict[str, Array]:
        """Which of several sequences is being played would give its outcomes away, so it is -1 until the end."""
        if self._hides and self.running and "opponent_index" in self.drawn:
            return self.drawn | {"opponent_index": np.full(self.size, -1)}
        return self.drawn

    def transcript(self, row: int = 0) -> Transcript | None:
        """One game so far, if history is kept and a round has been played."""
        rounds = [played.take(slice(row, row + 1)) for played in self._history]
        return Transcript.of(self.game_of(row), rounds) if rounds else None

    def render(self, row: int = 0, mode: str | None = None) -> Any:
        mode = mode or self.render_mode
        if mode is None:
            return None
        game, told = self.game_of(row), self._disclosure.text(row) if self._disclosure and self.running else None
        if mode == "ansi":
            from online_games.display.text import game_text

            return told or game_text(game, self.transcript(row))
        from online_games.envs.screen import Window, frame

        if mode == "rgb_array":
            return frame(game, told or self.transcript(row))
        self._window = self._window or Window(RENDER_FPS)
        return self._window.show(game, told or self.transcript(row))

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_window": None}
