"""The adversary that plays a fixed sequence."""

import warnings
from collections.abc import Callable
from functools import singledispatch

import numpy as np

from online_games.core.game import G, Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary
from online_games.core.records.strategy import Strategy
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Instances, Memory, Rng, Round, State

Locate = Callable[[int, int, str], Exception]  # (row, column, problem) → an error that points at a user's cell


class Replay(Adversary[G, Memory], built_in=True):
    """Plays the same points and labels, or the same losses, whatever the learner does.

    A transcript may be shorter than the game. Where the game has to go on, the rounds after its last are idle.
    """

    kind: str | None = None  # the kind of game that the sequence comes from, unless the class implies it

    def __init__(self, instances: Instances, outcomes: Array, locate: Locate | None = None) -> None:
        self.instances, self.outcomes, self._locate, self.length = instances, outcomes, locate, len(outcomes)

    @property
    def name(self) -> str:
        return self.spec or "Replay"

    def why_unfit(self, game: G) -> str | None:
        if self.kind not in (None, game.kind):
            return f"it is a game of {self.kind}"
        if self._locate and len(self.outcomes) < game.horizon:
            return f"it has {len(self.outcomes)} rounds, so the horizon cannot be {game.horizon}"
        problem = self._illegal_move(game)
        if problem is None and len(self.outcomes) > game.horizon:
            warnings.warn(f"only the first {game.horizon} of {len(self.outcomes)} rounds are replayed", stacklevel=2)
        return problem

    def ask(self, game: G, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        return None if self.instances is None else self._move(self.instances, state), memory

    def answer(
        self, game: G, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        outcomes = self._move(self.outcomes, state)
        return outcomes if state.round < len(self.outcomes) else game.idle_outcomes(state, instances, outcomes)

    def _move(self, moves: Array, state: State) -> Array:
        round = min(state.round, len(moves) - 1)
        return moves[round : round + 1].repeat(len(state.position), axis=0)

    def _illegal_move(self, game: G) -> str | None:
        length = min(game.horizon, len(self.outcomes))
        instances = game.checked_instances(self.instances, len(self.outcomes))
        outcomes = game.checked_outcomes(self.outcomes, len(self.outcomes))[:length]
        state = game.start()
        for row in range(length):
            asked = instances[row : row + 1]
            if np.any(game.admit(state, asked) != asked):
                return self._problem_at(row, 0, self._why_not_asked(game))
            state, played = game.step(state, asked, game.first_action, outcomes[row : row + 1])
            if played.outcomes[0] != outcomes[row]:
                return self._problem_at(row, -1, self._why_not_given(game))
        return None

    def _why_not_asked(self, game: G) -> str:
        return "asks an instance that the rules forbid"

    def _why_not_given(self, game: G) -> str:
        return "gives an outcome that the rules forbid"

    def _problem_at(self, row: int, column: int, problem: str) -> str:
        return str(self._locate(row, column, problem)) if self._locate else f"round {row + 1} {problem}"


class StrategyReplay(Replay[Game], built_in=True):
    """Follows a strategy for so many rounds. Its memory is each game's node."""

    def __init__(self, strategy: Strategy, length: int) -> None:
        super().__init__(strategy.instances, strategy.outcomes)
        self._children, self.length = strategy.children, length

    def why_unfit(self, game: Game) -> str | None:
        if self.kind not in (None, game.kind) or self._children.shape[1] != game.n_actions:
            return "it is a strategy for another game"
        if game.oblivious or game.mode == "mixed":
            return "it adapts to the learner's draws, and here it would see none"
        game.checked_instances(self.instances, len(self.outcomes))
        game.checked_outcomes(self.outcomes, len(self.outcomes))
        return None

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return (np.zeros(size, np.int64),)

    def ask(self, game: Game, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        return None if self.instances is None else self.instances[memory[0]], memory

    def answer(
        self, game: Game, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return np.asarray(self.outcomes[memory[0]])

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        return (self._children[memory[0], game.actions_taken(played)],)


@singledispatch
def replay_in(game: Game, transcript: Transcript) -> Replay:
    replay = Replay[Game](transcript.rounds.instances, transcript.rounds.outcomes)
    replay.kind = game.kind
    return replay


def replay_of(transcript: Transcript, name: str | None = None) -> Replay:
    """The adversary that repeats the transcript's moves."""
    if transcript.strategy is None:
        replay = replay_in(transcript.game, transcript)
    else:
        replay = StrategyReplay(transcript.strategy, len(transcript))
        replay.kind = transcript.game.kind
    replay.spec = name
    return replay


def replay_of_moves(game: Game, instances: Instances, outcomes: Array) -> Replay:
    blank = game.first_action.repeat(len(outcomes), axis=0)
    return replay_of(Transcript(game, Round(instances, blank, outcomes, None, None, np.zeros(len(outcomes)))))
