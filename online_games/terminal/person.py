"""`play_at_terminal`, and the learner and the adversary that ask a person for each move."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

import numpy as np
import typer

from online_games.adapters.players import make_player
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.errors import BudgetExceeded, InputError
from online_games.core.game import Game
from online_games.core.io.text import printable
from online_games.core.match import record
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Learner, Player, other_role
from online_games.core.records.notation import notation_of
from online_games.core.records.summaries import score_text
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Instances, Rng, Round, State
from online_games.core.wrappers.told import told
from online_games.terminal.prompts import Prompt, prompts

Adviser = TypeVar("Adviser", Learner, Adversary)


class _Person(Player, Generic[Adviser]):
    """A person at the terminal. The player's memory is that of the adviser, a baseline that gives the hints."""

    spec = "person"

    def __init__(self, adviser: Adviser, always_hint: bool) -> None:
        self._adviser: Adviser = adviser
        self._always_hint, self._score = always_hint, 0.0

    def start(self, game: Game, size: int, rng: Rng) -> Any:
        self._score_memory = tuple(game.score.start(game, size))
        return self._adviser.start(game, size, rng)

    def remember(self, game: Game, state: State, played: Round, memory: Any) -> Any:
        drawn = "" if played.draws is None else printable(f", drawn {notation_of(game).action_names(played.draws)[0]}")
        when = f"round {state.round + 1}: " * (game.delay > 0)
        typer.echo(f"  {when}{prompts(game).outcome_text(played)}{drawn}{self._running_total(game, state, played)}")
        return self._adviser.remember(game, state, played, memory)

    def _running_total(self, game: Game, state: State, played: Round) -> str:
        """Adds the round to as much of the score as this seat may know, and says how much that is."""
        if game.oblivious and isinstance(self, Adversary):
            return ""
        hears_signals = game.has_partial_feedback and isinstance(self, Learner)
        if not (game.has_own_score or hears_signals):  # `played` holds the gains of the built-in score
            played, self._score_memory = game.rescored(state, played, self._score_memory)
        self._score += played.gains[0]
        return f"; {'loss told' if hears_signals else game.score.name} so far: {score_text(self._score, 4)}"

    def _announce(self, game: Game, state: State) -> None:
        typer.echo(f"\nRound {state.round + 1} of {game.horizon}; {notation_of(game).position_text(state)}")

    def _move(self, prompt: Prompt, advised: Callable[[], Array]) -> Array:
        if prompt.context:
            typer.echo(f"  {prompt.context}")
        answer = "?" if self._always_hint else typer.prompt(f"  {prompt.question}").strip()
        while True:
            try:
                if answer.lower() not in ("?", "hint"):
                    return prompt.read(answer)
                typer.echo(f"  hint from {self._adviser.name}: {prompt.write(advised())}")
            except (InputError, BudgetExceeded) as error:
                typer.echo(f"  {printable(error)}")
            answer = typer.prompt(f"  {prompt.question}").strip()


class _PersonLearner(_Person[Learner], Learner):
    takes_signals = True

    def act(self, game: Game, state: State, instances: Instances, memory: Any, rng: Rng) -> tuple[Array, Any]:
        self._announce(game, state)
        prompt = prompts(game).prediction(instances)
        return self._move(prompt, lambda: self._adviser.act(game, state, instances, memory, rng)[0]), memory


class _PersonAdversary(_Person[Adversary], Adversary):
    def ask(self, game: Game, state: State, memory: Any, rng: Rng) -> tuple[Instances, Any]:
        self._announce(game, state)
        if (prompt := prompts(game).point(state)) is None:
            return None, memory
        return self._move(prompt, lambda: self._adviser.ask(game, state, memory, rng)[0]), memory

    def answer(
        self, game: Game, state: State, instances: Instances, predictions: Array, memory: Any, rng: Rng
    ) -> Array:
        if (prompt := prompts(game).outcome(state, instances, predictions)) is None:
            assert instances is not None
            return game.contradiction(state, instances, predictions)
        return self._move(prompt, lambda: self._adviser.answer(game, state, instances, predictions, memory, rng))


def play_at_terminal(game: Game, role: str, opponent: Any, always_hint: bool, seed: int) -> Transcript:
    own, others = baselines_of(game, role), baselines_of(game, other_role(role))
    other: Any = make_player(opponent or others.against_person or others.default, game, other_role(role))
    if role == "learner":
        learner, adversary = told(_PersonLearner(cast(Learner, own.make(own.adviser)), always_hint), game), other
    else:
        learner, adversary = other, _PersonAdversary(make_player(own.adviser, game, "adversary"), always_hint)
    typer.echo(f"{printable(game)}\nYou are the {role}, against {printable(other.name)}. Type ? for a hint.")
    return record(game, learner, adversary, np.random.default_rng(seed))
