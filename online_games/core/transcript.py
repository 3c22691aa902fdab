"""The record of one game."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from online_games.classification.game import ClassificationGame
from online_games.core import storage
from online_games.core.arrays import Array
from online_games.core.errors import InputError
from online_games.core.game import Game, Round, State, numbers_in
from online_games.core.players import AnyGame
from online_games.experts.game import ExpertsGame
from online_games.hypotheses.real import coordinates, exact_text

FORMAT_VERSION = 1
_NAMES = {"classification": ("predictions", "labels"), "experts": ("weights", "losses")}


def game_from_settings(settings: dict[str, Any]) -> Game:
    return ExpertsGame(**settings) if "n_experts" in settings else ClassificationGame(**settings)


@dataclass(frozen=True, eq=False, repr=False)
class Transcript:
    """Has `instances`, `predictions` and `labels`, or `weights` and `losses`, each with a row for every round."""

    game: AnyGame
    _rounds: Round  # the batch axis runs over time
    learner: str = ""
    adversary: str = ""

    @classmethod
    def of(cls, game: Game, rounds: Iterable[Round], learner: str = "", adversary: str = "") -> "Transcript":
        """From the rounds of a batch of one."""
        remaining = iter(rounds)
        # Joined in blocks, because a million one-row arrays are mostly overhead.
        blocks = [_joined(block) for block in iter(lambda: list(islice(remaining, 4096)), [])]
        return cls(game, _joined(blocks), learner, adversary)

    @property
    def score(self) -> float:
        return float(self.scores[-1])

    @property
    def scores(self) -> Array:
        """The score after each round."""
        return self._rounds.gains.cumsum()

    @property
    def instances(self) -> Array:
        return self._field("classification", self._rounds.instances)

    @property
    def predictions(self) -> Array:
        predictions = self._field("classification", self._rounds.predictions)
        return predictions.astype(np.int64) if self.game.mode == "pure" else predictions

    @property
    def labels(self) -> Array:
        return self._field("classification", self._rounds.outcomes)

    @property
    def weights(self) -> Array:
        return self._field("experts", self._rounds.predictions)

    @property
    def losses(self) -> Array:
        return self._field("experts", self._rounds.outcomes)

    @property
    def draws(self) -> Array | None:
        """The label or the expert drawn in each round, in sampled mode."""
        return self._rounds.draws

    @cached_property
    def witness(self) -> Any:
        """A hypothesis with the fewest errors: its row in a finite class, or a real one, checked on every label."""
        if not self.game.is_real:
            points, table = self.game.hypotheses.n_points, self.game.hypotheses.table
            ones, zeros = (np.bincount(self.instances[self.labels == label], minlength=points) for label in (1, 0))
            return int(np.einsum("hx,x->h", table, zeros - ones).argmin())
        *_, (state, _) = steps(self)
        witness = state.position[0].witness
        if any(witness(point) != label for point, label in zip(self.instances, self.labels, strict=True)):
            raise ArithmeticError("the witness disagrees with a label; this is a bug in online-games")
        return witness

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes."""
        fields = {"game": self.game.settings(), "learner": self.learner, "adversary": self.adversary}
        fields["score"] = self.score
        if self.game.is_real:
            fields["instances"] = [[exact_text(x) for x in coordinates(point)] for point in self.instances]
            fields["witness"] = {
                name: [exact_text(x) for x in coordinates(value)] for name, value in vars(self.witness).items()
            }
        elif self.game.kind == "classification":
            fields["instances"] = self.instances.tolist()
        fields |= {name: getattr(self, name).tolist() for name in _NAMES[self.game.kind]}
        if self.draws is not None:
            fields["draws"] = self.draws.tolist()
        return storage.stamped("transcript", FORMAT_VERSION, fields)

    def save(self, path: storage.PathLike) -> None:
        storage.write_document(path, self.to_dict())

    @classmethod
    def load(cls, path: storage.PathLike) -> "Transcript":
        """Read a saved transcript, and check it by playing its moves again."""
        with storage.reading_document(path, "transcript", FORMAT_VERSION) as fields:
            game: AnyGame = game_from_settings(fields["game"])
            predictions, outcomes = (fields[name] for name in _NAMES[game.kind])
            length = len(outcomes)
            if not 1 <= length <= game.horizon:
                raise InputError(f"it has {length} rounds, and its game has {game.horizon}")
            draws = None
            if game.mode == "sampled":
                most = game.n_experts - 1 if game.kind == "experts" else 1
                draws = numbers_in("draws", fields["draws"], (length,), most, whole=True).astype(np.int64)
            moves = (
                game.legal_instances(fields.get("instances"), length),
                game.legal_predictions(predictions, length),
                game.legal_outcomes(outcomes, length),
                draws,
            )
            rounds = (played for _, played in _replay(game, moves))
            transcript = cls.of(game, rounds, str(fields["learner"]), str(fields["adversary"]))
            if (transcript._rounds.outcomes != moves[2]).any() or not np.isclose(transcript.score, fields["score"]):
                raise InputError("its moves do not match its game and its score")
            return transcript

    def _field(self, kind: str, values: Array) -> Array:
        if self.game.kind != kind:
            raise AttributeError(f"this is a transcript of the {self.game.kind} game, not of the {kind} game")
        return values

    def __len__(self) -> int:
        return len(self._rounds.gains)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transcript) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"<Transcript of {self.game}: score {self.score:g}>"


def steps(transcript: Transcript) -> Iterator[tuple[State, Round]]:
    """Each round of the transcript as a batch of one, with the state that it led to."""
    return _replay(transcript.game, transcript._rounds[:4])


def _replay(game: Game, moves: tuple[Any, ...]) -> Iterator[tuple[State, Round]]:
    state = game.start()
    for t in range(len(moves[1])):
        instances, predictions, outcomes, draws = (None if field is None else field[t : t + 1] for field in moves)
        state, played = game.step(state, game.admit(state, instances), predictions, outcomes, draws)  # type: ignore[arg-type]
        yield state, played


def _joined(rounds: list[Round]) -> Round:
    return Round._make(None if field[0] is None else np.concatenate(field) for field in zip(*rounds, strict=True))
