"""The order of a round. Games between players, environments and searches all go through it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from online_games.core.arrays import Array
from online_games.core.errors import InputError
from online_games.core.game import Game, Instances, Rng, Round, State
from online_games.core.players import Adversary, Learner, Player
from online_games.core.transcript import Transcript

ASK, PREDICT, ANSWER = range(3)


class Watcher:
    """An adversary that questions the learner before each round. A match calls `ask_watching` in place of `ask`."""

    def ask_watching(self, match: "Match") -> tuple[Instances, Any]:
        raise NotImplementedError


def no_learner_to_watch(adversary: Player) -> InputError:
    return InputError(
        f"{adversary.name} observes what its opponent would predict at every point, and here there is no learner that "
        "it can ask. It plays in `play`, `compare` and `attack`; to train a learner against one of its games, make "
        "that game's transcript the opponent"
    )


class Match:
    """A batch of games under way. Seated players move in `play_on`; for an empty seat, the caller gives the move."""

    def __init__(self, game: Game, state: State, learner: Learner | None = None, adversary: Adversary | None = None):
        self.game, self.state, self.learner, self.adversary = game, state, learner, adversary
        self.stage = ASK
        self.instances: Instances = None  # this round's, once they are asked
        self.predictions: Array | None = None
        self.learner_memory: Any = ()  # whatever its player keeps
        self.adversary_memory: Any = ()

    @classmethod
    def start(cls, game: Game, size: int, learner: Learner | None, adversary: Adversary | None, rng: Rng) -> "Match":
        match = cls(game, game.start(size), learner, adversary)
        if learner is not None:
            match.learner_memory = learner.start(game, size, rng)
        if adversary is not None:
            match.adversary_memory = adversary.start(game, size, rng)
        return match

    def __len__(self) -> int:
        return len(self.state.position)

    @property
    def is_over(self) -> bool:
        return self.state.round >= self.game.horizon

    def ask(self, instances: Instances) -> None:
        self.instances, self.stage = self.game.admit(self.state, instances), PREDICT

    def predict(self, predictions: Array) -> None:
        self.predictions, self.stage = predictions, ANSWER

    def answer(self, outcomes: Array, rng: Rng | None, draws: Array | None = None) -> Round:
        """Finish the round. Sampled mode draws only now that the adversary has moved, if there is a generator."""
        game, before, predictions = self.game, self.state, self.predictions
        assert predictions is not None
        if game.mode == "sampled" and rng is not None:
            draws = game.draw(predictions, rng)
        after, played = game.step(before, self.instances, predictions, outcomes, draws)
        if self.learner is not None:
            self.learner_memory = self.learner.remember(game, before, played, self.learner_memory)
        if self.adversary is not None:
            self.adversary_memory = self.adversary.remember(game, before, played, self.adversary_memory)
        self.state, self.stage, self.instances, self.predictions = after, ASK, None, None
        return played

    def play_on(self, rng: Rng) -> Round | None:
        """Let the seated players move until an empty seat is to move, or until the round ends, which is returned."""
        outcomes = self.play_up_to_outcomes(rng)
        return None if outcomes is None else self.answer(outcomes, rng)

    def play_up_to_outcomes(self, rng: Rng) -> Array | None:
        """The same, but the outcomes that the adversary offers are returned instead of being played."""
        game, state, learner, adversary = self.game, self.state, self.learner, self.adversary
        if self.stage == ASK:
            instances = None
            if learner is not None and isinstance(adversary, Watcher):
                instances, self.adversary_memory = adversary.ask_watching(self)
            elif adversary is not None:
                instances, self.adversary_memory = adversary.ask(game, state, self.adversary_memory, rng)
            elif game.asks_points:
                return None
            self.instances, self.stage = game.admit(state, instances), PREDICT
        predictions = self.predictions
        if self.stage == PREDICT and learner is not None:
            predictions, self.learner_memory = learner.act(game, state, self.instances, self.learner_memory, rng)
            self.predictions, self.stage = predictions, ANSWER
        if predictions is None or adversary is None:
            return None
        return adversary.answer(game, state, self.instances, predictions, self.adversary_memory, rng)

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
        return match


def has_rows(memory: object, size: int) -> bool:
    """Whether the memory is arrays with a row for each game, such that a copy of a row shares nothing mutable."""
    if not isinstance(memory, tuple | list) or type(memory) not in (tuple, list):
        return False
    return all(
        isinstance(part, np.ndarray)
        and part.shape[:1] == (size,)
        and (not part.dtype.hasobject or isinstance(part.flat[0], bytes))
        for part in memory
    )


def has_memory(game: Game, learner: Learner) -> bool:
    """A round is played, because a recurrent policy has no state until it has acted."""
    rng, actions = np.random.default_rng(0), game.adversary_actions()
    match = Match.start(game, 1, learner, None, rng)
    match.play_on(rng)
    actions.play(np.zeros((1, *actions.shape), np.int64), match, rng)
    memory = match.learner_memory
    return len(memory) > 0 if isinstance(memory, tuple | list) else memory is not None


def rounds(game: Game, learner: Learner, adversary: Adversary, size: int, rng: Rng) -> Iterator[Round]:
    """Play `size` games at once."""
    match = Match.start(game, size, learner, adversary, rng)
    while not match.is_over and (played := match.play_on(rng)) is not None:
        yield played


def record(game: Game, learner: Learner, adversary: Adversary, rng: Rng) -> Transcript:
    """Play one game."""
    game.notation().check_length()
    return Transcript.of(game, rounds(game, learner, adversary, 1, rng), learner.name, adversary.name)
