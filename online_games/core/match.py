"""Games between seated players. `play`, the environments and the searches all step a `Match`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from online_games.core.budget import apart
from online_games.core.errors import BudgetExceeded, InputError, LearnerFailed, OutOfWork, Refusal
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import Adversary, Learner, Player, Purpose, take
from online_games.core.records import trails
from online_games.core.records.notation import notation_of
from online_games.core.records.transcript import Transcript
from online_games.core.referee import ANSWER, ASK, PREDICT, Referee
from online_games.core.rounds import Instances, Memory, Rng, Round, State


class OpponentAware:
    """An adversary that questions the learner before each round, in `ask_seeing_learner` and not in `ask`."""

    def ask_seeing_learner(self, match: "Match") -> tuple[Instances, Any]:
        raise NotImplementedError


def no_learner_to_ask(adversary: Player) -> InputError:
    return InputError(
        f"{adversary.name} observes what its opponent would predict at every point, and here there is no learner that "
        "it can ask. It plays in `play`, `compare` and `attack`; to train a learner against one of its games, make "
        "that game's transcript the opponent"
    )


class Match(Referee):
    """A batch of games under way. Seated players move in `play_on`; for an empty seat, the caller gives the move."""

    def __init__(self, game: Game, state: State, learner: Learner | None = None, adversary: Adversary | None = None):
        super().__init__(game, state)
        self.learner, self.adversary = learner, adversary
        self.learner_memory: Any = ()  # whatever its player keeps
        self.adversary_memory: Any = ()
        self.trails: Array | None = None  # each game's rounds so far, kept where a user's learner might fail
        self.onlooker: Any = None  # what an observer keeps about the learner; only then is `last_round` kept
        self.last_round: Round | None = None

    @classmethod
    def start(cls, game: Game, size: int, learner: Learner | None, adversary: Adversary | None, rng: Rng) -> "Match":
        match = cls(game, game.start(size), learner, adversary)
        match.start_score()
        if learner is not None:
            match.learner_memory = learner.start(game, size, rng)
            match.trails = trails.start(game, size) if learner.users_code else None
        if adversary is not None:
            match.adversary_memory = adversary.start(game, size, rng)
        return match

    def answer(self, outcomes: Array, rng: Rng | None, draws: Array | None = None, traces: bool = True) -> Round:
        """Finishes the round. Without `traces`, the caller must `trace` it in the games that it keeps."""
        rival = self.learner.rival_predictions(self.learner_memory) if self.learner is not None else None
        played = self.finish(outcomes, rng, draws, rival)
        if traces:
            self.trace(played)
        if self.onlooker is not None:
            self.last_round = played
        return played

    def _tell(self, played: Round, rng: Rng | None) -> None:
        if self.learner is not None:
            try:
                self.learner_memory = self.learner.remember(self.game, self.state, played, self.learner_memory)
            except Exception as error:
                self._report_failure(error, played, rng)
                raise
        if self.adversary is not None:
            if self.game.oblivious:
                blank = self.game.shown_to_adversary(played.predictions)
                played = played._replace(predictions=blank, draws=None, gains=np.zeros(len(blank)))
            self.adversary_memory = self.adversary.remember(self.game, self.state, played, self.adversary_memory)

    def trace(self, played: Round) -> None:
        if self.trails is not None:
            self.trails = trails.extended(self.trails, played)

    def play_on(self, rng: Rng) -> Round | None:
        """Let the seated players move until an empty seat is to move, or until the round ends, which is returned."""
        outcomes = self.play_up_to_outcomes(rng)
        return None if outcomes is None else self.answer(outcomes, rng)

    def play_round(self, instances: Instances, outcomes: Array, rng: Rng) -> Round:
        """A whole round with the adversary's moves given. Only a game of chance draws the learner's action."""
        self.ask(instances)
        self.play_on(rng)
        return self.answer(outcomes, rng if self.game.has_chance else None)

    def play_up_to_outcomes(self, rng: Rng) -> Array | None:
        """Like `play_on`, but returns the outcomes that the adversary offers instead of playing them."""
        game, state, learner, adversary = self.game, self.state, self.learner, self.adversary
        if self.stage == ASK:
            instances = None
            if learner is not None and isinstance(adversary, OpponentAware):
                instances, self.adversary_memory = adversary.ask_seeing_learner(self)
            elif adversary is not None:
                instances, self.adversary_memory = adversary.ask(game, state, self.adversary_memory, rng)
            elif game.asks_questions:
                return None
            self.instances, self.stage = game.admit(state, instances), PREDICT
        predictions = self.predictions
        if self.stage == PREDICT and learner is not None:
            try:
                predictions, self.learner_memory = learner.act(game, state, self.instances, self.learner_memory, rng)
            except Exception as error:
                self._report_failure(error, None, rng)
                raise
            self.predictions, self.stage = predictions, ANSWER
        if predictions is None or adversary is None:
            return None
        shown = game.shown_to_adversary(predictions)
        return adversary.answer(game, state, self.instances, shown, self.adversary_memory, rng)

    def take(self, rows: Array | slice) -> "Match":
        """A new match of these games. Here and in `repeat`, the players' memories must be tuples of arrays."""
        return self._with_each(lambda array: array[rows])

    def repeat(self, times: int) -> "Match":
        return self._with_each(lambda array: array.repeat(times, axis=0))

    def _with_each(self, change: Callable[[Array], Array]) -> "Match":
        match = Match(self.game, State(self.state.round, change(self.state.position)), self.learner, self.adversary)
        match.stage = self.stage
        match.instances = None if self.instances is None else change(self.instances)
        match.predictions = None if self.predictions is None else change(self.predictions)
        match.learner_memory = tuple(map(change, self.learner_memory))
        match.adversary_memory = tuple(map(change, self.adversary_memory))
        match.score_memory = None if self.score_memory is None else tuple(map(change, self.score_memory))
        match.trails = None if self.trails is None else change(self.trails)
        return match

    @property
    def memory(self) -> Memory:
        """The score's memory, then the learner's. The rest of a game depends only on these and on the position."""
        return *(self.score_memory or ()), *self.learner_memory

    @property
    def merged_memory(self) -> Memory:
        """`memory`, with the score's part rounded so that a search can merge equal games."""
        return *(self.game.score.merged(self.score_memory) if self.score_memory else ()), *self.learner_memory

    def rows(self) -> tuple[Array, ...]:
        """All that a search keeps of these games between rounds: the trails, the position and then all memory."""
        traced = np.empty((len(self), 0)) if self.trails is None else self.trails
        return traced, self.state.position, *self.memory

    def with_rows(self, round: int, rows: Iterable[Array]) -> "Match":
        """The same game and learner, at the start of a round, with arrays that `rows` gave."""
        traced, position, *memory = rows
        match = Match(self.game, State(round, position), self.learner)
        count = len(self.score_memory or ())
        match.score_memory = None if self.score_memory is None else tuple(memory[:count])
        match.learner_memory, match.trails = tuple(memory[count:]), None if self.trails is None else traced
        return match

    def _report_failure(self, error: Exception, played: Round | None, rng: Any) -> None:
        """Raises LearnerFailed for one game of the batch, unless no sequence is to blame for the error."""
        learner, rows = self.learner, np.arange(len(self))
        if learner is None or self.trails is None or isinstance(error, Refusal | OutOfWork | BudgetExceeded):
            return

        def error_in(rows: Array) -> Exception | None:
            part = self.with_rows(self.state.round, take(self.rows(), rows))
            try:
                with apart():
                    if played is None:
                        asked = None if self.instances is None else self.instances[rows]
                        learner.act(self.game, part.state, asked, part.learner_memory, rng)
                    else:
                        learner.remember(self.game, part.state, played.take(rows), part.learner_memory)
            except OutOfWork:  # no calls are left, so this part is blamed
                return error
            except Exception as again:
                return again
            return None

        if len(rows) > 1:
            if not has_rows(self.learner_memory, len(rows)):
                return
            while len(rows) > 1:
                first, second = np.array_split(rows, 2)
                rows = first if error_in(first) else second
            if (alone := error_in(rows)) is None and isinstance(error, InputError):
                return  # the learner can play one game, and not a batch
            error = alone or error
        is_first_answer = played is None and self.trails[0] is None
        if is_first_answer and isinstance(error, InputError) and "nan" not in str(error).lower():
            return  # the learner's answers have the wrong form for this game
        row = rows[:1]
        instances = None if self.instances is None else self.instances[row]
        last = _stand_in(self.game, self.state, row, instances) if played is None else played.take(row)
        transcript = trails.transcript(self.game, trails.extended(self.trails[row], last)[0], learner.name)
        message = f"{learner.name} failed in round {len(transcript)}: {type(error).__name__}: {error}"
        raise LearnerFailed(message, transcript) from error

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "trails": None if self.trails is None else list(map(trails.listed, self.trails))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        listed = state["trails"]
        vars(self).update(state, trails=None if listed is None else objects(map(trails.linked, listed)))


def _stand_in(game: Game, state: State, row: Array, instances: Instances) -> Round:
    """A legal round in which the learner takes its first action."""
    predictions, draws = game.first_action, np.zeros(1, np.int64) if game.has_chance else None
    outcomes = game.degenerate_sequences()[1][0, :1]
    return game.step(State(state.round, state.position[row]), instances, predictions, outcomes, draws)[1]


def memory_problem(memory: object, size: int, allow_objects: bool = False) -> str | None:
    """Why this memory of `size` games cannot be copied and compared by rows. Arrays of `bytes` objects can."""
    if not isinstance(memory, tuple | list) or type(memory) not in (tuple, list):
        return f"is of type {type(memory).__name__}"
    for part in memory:
        if not isinstance(part, np.ndarray):
            return f"holds a part of type {type(part).__name__}"
        if part.shape[:1] != (size,):
            return f"holds an array of shape {part.shape} for {size} game(s)"
        if part.dtype.hasobject and not allow_objects and not (part.size and isinstance(part.flat[0], bytes)):
            return "holds an array of objects"
    return None


def has_rows(memory: object, size: int) -> bool:
    return memory_problem(memory, size) is None


def rounds(game: Game, learner: Learner, adversary: Adversary, size: int, rng: Rng) -> Iterator[Round]:
    """Play `size` games at once."""
    match = Match.start(game, size, learner, adversary, rng)
    while not match.is_over and (played := match.play_on(rng)) is not None:
        yield played


def record(game: Game, learner: Learner, adversary: Adversary, rng: Rng) -> Transcript:
    """Play one game."""
    notation_of(game).check_length()
    played = islice(rounds(game, learner.view(Purpose.ONE_GAME), adversary, 1, rng), adversary.length)
    return Transcript.of(game, played, learner.name, adversary.name)
