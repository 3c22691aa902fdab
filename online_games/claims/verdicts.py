"""What `check` returns."""

import textwrap
from dataclasses import dataclass
from typing import Any

from online_games.core.game import Game
from online_games.core.io import storage
from online_games.core.io.frames import html_table
from online_games.core.io.text import printable, table_text
from online_games.core.numeric.arrays import Array
from online_games.core.records.notation import notation_of
from online_games.core.records.stored_games import game_fields
from online_games.core.records.transcript import Transcript, score_text, text_columns
from online_games.core.registry import GAMES

FORMAT_VERSION = 1
_LONGEST_GAME_CODE = 400


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """Whether a learner keeps a claimed bound. It is false in an `if` or an `assert` only when the bound is refuted.

    Attributes:
        status: "proved" if no sequence of the `moves` breaks the bound, "refuted" if one does, and otherwise "open".
        transcript: The witness, which ends with the round that breaks the bound. Otherwise it is the sequence that came
            closest, up to that round.
        slack: The bound less the score, at the end of the transcript. It is negative only for a refuted claim.
        bounds: The bound after each round of the transcript.
        method: How the claim was proved, or how the transcript was found.
        moves: The moves that a proof covers, such as "0/1 losses".
        proved_rounds: No sequence of those moves breaks the bound within this many rounds.
        is_of_mean: Whether the slack is a mean over the learner's draws. The transcript is then one game against the
            witness, and plays as that witness.
        calls: How many predictions were asked of your model.
    """

    status: str
    transcript: Transcript | None
    slack: float
    bounds: Array
    method: str
    moves: str
    proved_rounds: int
    game: Game
    learner: str
    caveat: str | None = None
    spec: str | None = None
    calls: int | None = None
    interrupted: bool = False
    is_of_mean: bool = False

    def require(self, proof: bool = False) -> "Verdict":
        """Raises AssertionError, with the witness, if the claim is refuted. With `proof`, an open claim fails too."""
        __tracebackhide__ = True  # pytest then points at the user's own line
        if self.status == "refuted" and not self.is_of_mean:
            raise AssertionError(f"{self}\n\nTo play it again:\n\n{textwrap.indent(self.python(), '    ')}")
        if self.status == "refuted" or (proof and self.status == "open"):
            raise AssertionError(str(self))
        return self

    def python(self) -> str:
        """A program that plays the transcript again. It names `learner` or `game` where it cannot write yours out."""
        if (played := self.transcript) is None or self.is_of_mean:
            return ""
        notation = notation_of(self.game)
        stored = notation.stored(played.rounds)
        moves = repr(_whole(stored[notation.outcome_key]))
        moves += f", instances={stored['instances']!r}" if self.game.asks_questions else ""
        lines = ["import online_games as og", *_game_code(self.game), f"witness = og.fixed_sequence({moves})"]
        lines.append(f"played = og.play(game, {'learner' if self.spec is None else repr(self.spec)}, witness)")
        bound = float(self.bounds[-1])
        written = f'float("{bound}")' if _finite(bound) is None else repr(bound)
        return "\n".join([*lines, f"assert played.score <= {written}, played.score"])

    def to_dict(self) -> dict[str, Any]:
        """What `online-games check --json` prints."""
        fields: dict[str, Any] = {**game_fields(self.game), "learner": self.learner, "status": self.status}
        fields |= {"slack": _finite(self.slack), "method": self.method, "moves": self.moves}
        fields |= {"proved_rounds": self.proved_rounds, "bounds": list(map(_finite, self.bounds.tolist()))}
        fields |= {"is_of_mean": True} if self.is_of_mean else {}
        fields["calls"], fields["transcript"] = self.calls, self.transcript and self.transcript.to_dict()
        return storage.stamped("verdict", FORMAT_VERSION, fields)

    def _summary(self) -> str:
        learner, game, rounds = self.learner, self.game, len(self.transcript or ())
        safe = f"No sequence of {self.moves} breaks it" if self.moves != "all moves" else "No sequence breaks it"
        if self.transcript is None:
            advice = "It was interrupted." if self.interrupted else "Raise `budget` or `seconds`."
            return f"open: no game of {learner} in {game} could be played. {advice}"
        if self.status == "refuted" and self.is_of_mean:
            text = f"refuted: in {game}, the expected {game.score.name} of {learner} passes the bound"
            return f"{text} by {-self.slack:.6g} in round {rounds}. This is one game against the witness."
        if self.status == "refuted":
            score, bound = _told_apart(self.transcript.score, self.bounds[-1])
            text = f"refuted: in {game}, {learner} scores {score} ({game.score.name}) by round {rounds}"
            return f"{text}, and the bound is {bound}." + f" {safe} sooner." * (self.proved_rounds + 1 == rounds > 1)
        slack = f"The least slack found is {self.slack:.6g}, after round {rounds}."
        kept = "keeps the bound" + " in expectation" * self.is_of_mean
        if self.status == "proved":
            return f"proved: {learner} {kept} in {game}, over {self.moves}, by {self.method}. {slack}"
        text = f"open: no sequence was found on which {learner} breaks the bound in {game}. {slack}"
        if self.caveat:
            return f"{text} Nothing is proved, since {self.caveat}."
        return text + f" {safe} in the first {self.proved_rounds} rounds." * (self.proved_rounds > 1)

    def _columns(self) -> dict[str, list[str]]:
        assert self.transcript is not None
        columns = text_columns(self.transcript)
        bounds = [score_text(self.bounds[int(round) - 1], 4) if round.isdigit() else "" for round in columns["round"]]
        return columns | {"bound": bounds}

    def _repr_html_(self) -> str:
        columns = self._columns() if self.status == "refuted" else {}
        return html_table(self._summary(), columns, zip(*columns.values(), strict=True))

    def __str__(self) -> str:
        if self.status != "refuted":
            return printable(self._summary())
        columns = self._columns()
        return f"{printable(self._summary())}\n\n{table_text(columns, zip(*columns.values(), strict=True))}"

    def __repr__(self) -> str:
        return f"<Verdict {printable(self._summary())}>"

    def __bool__(self) -> bool:
        return self.status != "refuted"


def _game_code(game: Game) -> list[str]:
    arguments = ", ".join(f"{name}={value!r}" for name, value in game.settings().items())
    if game.kind not in GAMES.built_in or game.given_score or game.changed_rules or len(arguments) > _LONGEST_GAME_CODE:
        return []
    return [f"game = og.{GAMES[game.kind].__name__}({arguments})"]


def _whole(values: Any) -> Any:
    """1.0 as 1."""
    if isinstance(values, list):
        return list(map(_whole, values))
    return int(values) if values % 1 == 0 else values


def _finite(number: float) -> float | None:
    return number if abs(number) < float("inf") else None


def _told_apart(first: float, second: float) -> tuple[str, str]:
    digits = next((count for count in range(5, 17) if f"{first:.{count}g}" != f"{second:.{count}g}"), 17)
    return f"{first:.{digits}g}", f"{second:.{digits}g}"
