"""The record of one game."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from online_games.core.checks import indices_below
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.game_checks import require_known_rules
from online_games.core.inspection.reachable import is_users
from online_games.core.io import storage
from online_games.core.io.frames import data_frame, html_table
from online_games.core.io.text import printable, table_text
from online_games.core.numeric.arrays import Array
from online_games.core.records.notation import notation_of
from online_games.core.records.stored_games import game_fields, stored_game
from online_games.core.records.strategy import Strategy
from online_games.core.records.summaries import Summary, score_text
from online_games.core.referee import replayed_rounds
from online_games.core.rounds import Round, State

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 4
MOST_ROUNDS_SHOWN = 40
ONE_SAMPLE = "This is one game, and a grade is a mean over the learner's draws."  # said where `game.has_chance`


@dataclass(frozen=True, eq=False, repr=False)
class Transcript:
    """The record of one game, with a row for every round. It can be saved, drawn, and played again as an adversary.

    A classification game has `instances`, `predictions` and `labels`. An experts game has `weights` and `losses`. An
    order has those of classification: row numbers, and positions in `data.classes`, where -1 is no answer. A
    game of your own has `instances`, `predictions` and `outcomes`. Printing it gives its table, or a summary if it has
    more than 40 rounds.

    Attributes:
        game: The game that was played.
        learner: The learner's name.
        adversary: The adversary's name.
        shuffles: For an order that was searched for, the least, mean and greatest score after each round [3, rounds]
            when the same learner met shuffled rows. Otherwise None.
        strategy: For a witness against an adaptive adversary, the moves that it would make after any draws. Such a
            transcript plays that strategy as an adversary. Otherwise None.
    """

    game: Game
    rounds: Round  # the batch axis runs over time
    learner: str = ""
    adversary: str = ""
    shuffles: Array | None = None
    strategy: Strategy | None = None

    @classmethod
    def of(cls, game: Game, rounds: Iterable[Round], learner: str = "", adversary: str = "") -> "Transcript":
        """The transcript of these rounds, each of which is a batch of one game."""
        remaining = iter(rounds)
        # Joined in blocks, because a million one-row arrays are mostly overhead.
        blocks = [_joined(block) for block in iter(lambda: list(islice(remaining, 4096)), [])]
        transcript = cls(game, _joined(blocks), learner, adversary)
        if is_users(type(game.score)):
            for count, total in enumerate(transcript.scores.tolist(), 1):
                game.score.require_within_bounds(game, count, np.array([total]))
        return transcript

    @property
    def score(self) -> float:
        """The mistakes or the regret at the end."""
        return float(self.scores[-1])

    @property
    def scores(self) -> Array:
        """The score after each round."""
        return self.rounds.gains.cumsum()

    @property
    def instances(self) -> Array:
        """The point asked in each round."""
        return self._moves("instances")

    @property
    def predictions(self) -> Array:
        """The label predicted in each round, or the probability given to label 1."""
        return self._moves("predictions")

    @property
    def labels(self) -> Array:
        """The label given in each round."""
        return self._moves("labels")

    @property
    def outcomes(self) -> Array:
        """The adversary's answer in each round, in any game."""
        return self.rounds.outcomes

    @property
    def weights(self) -> Array:
        """The learner's weights [rounds, experts]."""
        return self._moves("weights")

    @property
    def losses(self) -> Array:
        """The losses [rounds, experts]."""
        return self._moves("losses")

    @property
    def draws(self) -> Array | None:
        """The label or the expert drawn in each round, in sampled mode."""
        return self.rounds.draws

    @cached_property
    def witness(self) -> Any:
        """The target, which has the fewest errors: its row in a finite class, or a function, checked on every label.

        In the experts game it is the best path: the expert in each round.
        """
        return notation_of(self.game).witness(self.rounds)

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes."""
        fields: dict[str, Any] = {**game_fields(self.game), "learner": self.learner, "adversary": self.adversary}
        notation = notation_of(self.game)
        fields |= {"score": self.score, **notation.stored(self.rounds)}
        if self.draws is not None:
            fields["draws"] = self.draws.tolist()
        if self.rounds.rival is not None:
            fields["rival"] = notation.stored(_as_rival(self.rounds))[notation.prediction_key]
        if self.shuffles is not None:
            fields["shuffles"] = self.shuffles.tolist()
        if self.strategy is not None:
            fields["strategy"] = self.strategy.stored()
        return storage.stamped("transcript", FORMAT_VERSION, fields)

    def to_frame(self) -> "pandas.DataFrame":
        """A table with a row for each round, counted from 1, which needs pandas.

        Its columns are `round`, the moves, `gain` and the `score` so far. The moves are `instance`, `prediction` and
        `label`, with `point_name` if the points have names; or `weight_i` and `loss_i` for each expert i. An order has
        its labels as you wrote them, and `p(LABEL)` for each class unless the mode is pure. Each feature has a column
        `x:NAME`, unless the features are the one-hot default.
        """
        columns = {"round": np.arange(1, len(self) + 1), **notation_of(self.game).frame_columns(self.rounds)}
        rivals = _rival_columns(self.rounds, notation_of(self.game).frame_columns)
        columns |= {name.replace(" ", "_", 1): cells for name, cells in rivals.items()}
        if self.draws is not None:
            columns["draw"] = notation_of(self.game).action_names(self.draws)
        columns |= {f"x:{name}": cells for name, cells in notation_of(self.game).feature_columns(self.rounds).items()}
        return data_frame(columns | {"gain": self.rounds.gains, "score": self.scores})

    def save(self, path: storage.PathLike) -> None:
        """Write the transcript as JSON. The file holds the class too, so it needs no other."""
        require_known_rules(self.game, "stored")
        if Path(path).suffix.lower() == ".csv":
            warnings.warn(f"{path} will hold JSON; for a table, use to_frame().to_csv(path)", stacklevel=2)
        storage.write_document(path, self.to_dict())

    @classmethod
    def load(cls, path: storage.PathLike) -> "Transcript":
        """Read a saved transcript, and check it by playing its moves again."""
        with storage.reading_document(path, "transcript", FORMAT_VERSION) as fields:
            game = stored_game(fields)
            notation = notation_of(game)
            length = len(fields[notation.outcome_key])
            if not 1 <= length <= game.horizon:
                raise InputError(f"it has {length} rounds, and its game has {game.horizon}")
            instances = game.checked_instances(fields.get("instances"), length)
            predictions = game.checked_predictions(fields[notation.prediction_key], length)
            outcomes = game.checked_outcomes(fields[notation.outcome_key], length)
            draws = indices_below("draws", fields["draws"], length, game.n_actions) if game.mode == "sampled" else None
            rival = game.checked_predictions(fields["rival"], length) if "rival" in fields else None
            replayed = (played for _, played in replayed_rounds(game, instances, predictions, outcomes, draws, rival))
            transcript = cls.of(game, replayed, str(fields["learner"]), str(fields["adversary"]))
            if (transcript.rounds.outcomes != outcomes).any() or not np.isclose(transcript.score, fields["score"]):
                raise InputError("its moves do not match its game and its score")
            strategy = Strategy.from_stored(fields["strategy"], game) if "strategy" in fields else None
            shuffles = np.array(fields["shuffles"], float).reshape(3, length) if "shuffles" in fields else None
            return replace(transcript, shuffles=shuffles, strategy=strategy)

    def _moves(self, name: str) -> Array:
        arrays = notation_of(self.game).arrays(self.rounds)
        if name not in arrays:
            raise AttributeError(f"this is a transcript of {self.game.title}, which has {', '.join(arrays)}")
        return arrays[name]

    def _repr_html_(self) -> str:
        lines, columns = explained(self)
        return html_table("\n".join([self.title, *lines]), columns, zip(*columns.values(), strict=True))

    @property
    def title(self) -> str:
        return printable(f"{self.learner} against {self.adversary}: {self.game}" if self.learner else self.game)

    def __str__(self) -> str:
        return f"{self.title}\n{transcript_text(self)}"

    def __len__(self) -> int:
        return len(self.rounds.gains)

    def __getitem__(self, rounds: slice) -> "Transcript":
        """These rounds as a game of their own, in which the learner predicts as it did here."""
        if not isinstance(rounds, slice):
            raise TypeError("a transcript takes a slice of its rounds, as in `transcript[:10]`")
        places, part = range(len(self))[rounds], self.rounds.take(rounds)
        if not places:
            raise InputError(f"that slice has none of the transcript's {len(self)} rounds")
        if places == range(len(places)):
            return replace(self, rounds=part, shuffles=None if self.shuffles is None else self.shuffles[:, rounds])
        again = Transcript.of(self.game, (played for _, played in steps(replace(self, rounds=part))))
        if np.any(again.rounds.instances != part.instances) or np.any(again.outcomes != part.outcomes):
            raise InputError("the rules do not allow these rounds without the others")
        return replace(self, rounds=again.rounds, shuffles=None, strategy=None)

    __iter__ = None  # or Python would iterate through `__getitem__`

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transcript) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"<Transcript of {self.game}: score {self.score:g}>"


def explained(transcript: Transcript) -> Summary:
    """A short game's rounds, or a long game's summary, with its target."""
    game, rounds, scores = transcript.game, transcript.rounds, transcript.scores
    notation = notation_of(game)
    if len(transcript) <= MOST_ROUNDS_SHOWN:
        return Summary(notation.target(rounds), text_columns(transcript))
    lines, columns = notation.summary(rounds)
    score = f"{game.score.name.capitalize()} after {len(transcript)} rounds: {score_text(transcript.score, 4)}."
    if scores.max() > transcript.score + 1e-4:
        score += f" The peak was {score_text(scores.max(), 4)}, in round {scores.argmax() + 1}."
    if rounds.rival is not None:
        score += f" The rival loses {score_text(game.learner_loss(_as_rival(rounds)._replace(draws=None)).sum(), 4)}."
    return Summary([score, *notation.target(rounds), *lines], columns)


def transcript_text(transcript: Transcript) -> str:
    lines, columns = explained(transcript)
    table = [table_text(columns, zip(*columns.values(), strict=True))] if columns else []
    return "\n".join([*map(printable, lines), *table])


def text_columns(transcript: Transcript, most: int = MOST_ROUNDS_SHOWN) -> dict[str, list[str]]:
    """A table to read, by heading. A long game shows its first and last rounds, with a row of "…" between."""
    game, scores, length, half = transcript.game, transcript.scores, len(transcript), most // 2
    shown = range(length) if length <= most else [*range(half), *range(length - half, length)]
    columns = {"round": [str(t + 1) for t in shown], **notation_of(game).text_columns(transcript.rounds, shown)}
    columns |= _rival_columns(transcript.rounds, lambda rounds: notation_of(game).text_columns(rounds, shown))
    if transcript.draws is not None:
        columns["draw"] = list(map(str, notation_of(game).action_names(transcript.draws[list(shown)])))
    columns[game.score.name] = [score_text(scores[t], 4) for t in shown]
    if length > most:
        for name, cells in columns.items():
            cells.insert(half, "…" if name == "round" else "")
    return columns


def steps(transcript: Transcript) -> Iterator[tuple[State, Round]]:
    """Each round of the transcript as a batch of one, with the state that it led to."""
    return replayed_rounds(transcript.game, *transcript.rounds[:4], transcript.rounds.rival)


def _as_rival(rounds: Round) -> Round:
    assert rounds.rival is not None
    return rounds._replace(predictions=rounds.rival)


def _rival_columns(rounds: Round, columns_of: Callable[[Round], dict[str, Any]]) -> dict[str, Any]:
    """The columns that hold the learner's predictions, with the rival's in their place."""
    if rounds.rival is None:
        return {}
    columns = columns_of(_as_rival(rounds)).items()
    return {f"rival {name}": cells for name, cells in columns if name.startswith(("predict", "weight", "p("))}


def _joined(rounds: list[Round]) -> Round:
    return Round._make(None if field[0] is None else np.concatenate(field) for field in zip(*rounds, strict=True))
