"""A person in either seat, at the terminal."""

from collections.abc import Callable
from typing import Any

import numpy as np
import typer

from online_games.adapters.players import make_player
from online_games.core.arrays import Array
from online_games.core.encoding import other_role
from online_games.core.errors import BudgetExceeded, InputError, unknown
from online_games.core.game import Instances, Round, State
from online_games.core.players import Adversary, AnyGame, Learner, Memory, Player, Rng
from online_games.core.transcript import Transcript
from online_games.display.text import numbers_text, position_text, printable, score_name, score_text
from online_games.envs.seat import default_learner
from online_games.hypotheses.real import coordinates, exact_text
from online_games.matches import record


class _Person(Player):
    """Its memory is that of the adviser, which follows the game in order to give hints."""

    spec = "person"

    def __init__(self, game: AnyGame, role: str, always_hint: bool) -> None:
        adviser = "minimax"
        if game.is_real:
            adviser = "bisection" if role == "adversary" else "perceptron" if game.hypotheses.margin else "consistent"
        self._adviser, self._always_hint, self._score = make_player(adviser, game, role), always_hint, 0.0

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        return self._adviser.start(game, size, rng)

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        self._score += played.gains[0]
        outcome = (
            f"losses {numbers_text(played.outcomes[0])}" if game.kind == "experts" else f"label {played.outcomes[0]}"
        )
        drawn = "" if played.draws is None else f", drawn {played.draws[0]}"
        typer.echo(f"  {outcome}{drawn}; {score_name(game)} so far: {score_text(self._score, 4)}")
        return self._adviser.remember(game, state, played, memory)

    def _announce(self, game: AnyGame, state: State) -> None:
        typer.echo(f"\nRound {state.round + 1} of {game.horizon}; {position_text(game, state)}")

    def _prompt(self, question: str, read: Callable[[str], Any], advise: Callable[[], str]) -> Any:
        answer = "?" if self._always_hint else typer.prompt(f"  {question}").strip()
        while True:
            try:
                if answer.lower() not in ("?", "hint"):
                    return read(answer)
                typer.echo(f"  hint from {self._adviser.name}: {advise()}")
            except (InputError, BudgetExceeded) as error:
                typer.echo(f"  {printable(error)}")
            answer = typer.prompt(f"  {question}").strip()


def _numbers(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _precise(values: Array) -> str:
    """Enough digits that weights typed back still sum to 1."""
    return " ".join(f"{value:.7g}" for value in np.ravel(values))


class _PersonLearner(_Person, Learner):
    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        self._announce(game, state)
        pure, weighs = game.mode == "pure", game.kind == "experts" and game.mode != "pure"
        if game.kind == "experts":
            question = f"expert (0 to {game.n_experts - 1})" if pure else f"{game.n_experts} weights that sum to 1"
        else:
            point = printable(game.hypotheses.point_name(instances[0]))
            question = f"label of {point} (0 or 1)" if pure else f"probability that {point} has label 1"

        def advise() -> str:
            move = self._adviser.act(game, state, instances, memory, rng)[0]
            return _precise(move.argmax() if game.kind == "experts" and pure else move)

        def read(text: str) -> Array:
            return game.legal_predictions([_numbers(text) if weighs else text], 1)

        return self._prompt(question, read, advise), memory


class _PersonAdversary(_Person, Adversary):
    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        self._announce(game, state)
        if game.kind == "experts":
            return None, memory
        hypotheses = game.hypotheses
        names = () if game.is_real else hypotheses.point_names or ()

        def advise() -> str:
            point = self._adviser.ask(game, state, memory, rng)[0][0]
            return (
                " ".join(map(exact_text, coordinates(point)))
                if game.is_real
                else printable(hypotheses.point_name(point))
            )

        def read(text: str) -> Array:
            if names and text not in names:
                raise unknown("point", text, names)
            return game.legal_instances([names.index(text) if names else _numbers(text) if game.is_real else text], 1)

        kind = "a name" if names else "numbers or fractions" if game.is_real else f"0 to {hypotheses.n_points - 1}"
        return self._prompt(f"point ({kind})", read, advise), memory

    def answer(
        self, game: AnyGame, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        def advise() -> str:
            outcomes = self._adviser.answer(game, state, instances, predictions, memory, rng)
            return _precise(game.step(state, instances, predictions, outcomes)[1].outcomes)

        def read(text: str) -> Array:
            outcomes = game.legal_outcomes([_numbers(text) if instances is None else text], 1)
            if instances is not None and game.step(state, instances, predictions, outcomes)[1].overruled[0]:
                raise InputError("the class forbids that label, given the labels so far")
            return outcomes

        if instances is None:
            typer.echo(f"  the learner's weights: {numbers_text(predictions[0])}")
            return self._prompt(f"{game.n_experts} losses from 0 to 1", read, advise)
        typer.echo(f"  the learner predicts {predictions[0]:.4g}")
        return self._prompt("label (0 or 1)", read, advise)


def play_at_terminal(game: AnyGame, role: str, opponent: str | None, always_hint: bool, seed: int) -> Transcript:
    default = default_learner(game) if role == "adversary" else "mixture"
    rival = make_player(opponent or default, game, other_role(role))
    typer.echo(f"{printable(game)}\nYou are the {role}, against {printable(rival.name)}. Type ? for a hint.")
    rng = np.random.default_rng(seed)
    if role == "learner":
        return record(game, _PersonLearner(game, role, always_hint), rival, rng)
    return record(game, rival, _PersonAdversary(game, role, always_hint), rng)
