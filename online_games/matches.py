"""Playing one game, and finding a learner's worst."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from online_games.adapters.players import make_player
from online_games.adapters.replay import Replay
from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.game import Round
from online_games.core.players import Adversary, AnyGame, Learner, Rng, play_round
from online_games.core.transcript import Transcript
from online_games.search.exhaustive import BestResponse, SecretRandomness

_REPLAY_TOLERANCE = 1e-5  # a float32 network's output depends a little on the size of its batch


@dataclass(frozen=True)
class WorstCase:
    score: float
    transcript: Transcript  # a game that reaches the score
    exact: bool  # whether the search covered every legal move; if not, the score is a lower bound


def play(game: AnyGame, learner: Any, adversary: Any, seed: int | None = 0) -> Transcript:
    """Play one game. Each player is anything that `make_player` takes."""
    players = make_player(learner, game, "learner"), make_player(adversary, game, "adversary")
    return record(game, *players, np.random.default_rng(seed))


def worst_case(game: AnyGame, learner: Any, loss_levels: int = 2, *, budget: int | None = None) -> WorstCase:
    """The highest score that any adversary can force on the learner, with a sequence that forces it.

    In the experts game the search covers losses on an even grid of `loss_levels` values, so it is exact only with
    `losses="binary"`. In sampled mode the score is an expectation, and the transcript is that of the mixed game.
    """
    return sequence_of(game, *best_response(game, learner, loss_levels, budget))


def best_response(game: AnyGame, learner: Any, loss_levels: int, budget: int | None) -> tuple[Learner, BestResponse]:
    player = make_player(learner, game, "learner")
    if game.is_real:
        raise InputError(
            f"{game.hypotheses.name} has infinitely many points to search; play against `bisection` instead"
        )
    check_loss_levels(game, loss_levels)
    return player, BestResponse(in_expectation(game), player, loss_levels, budget)


def check_loss_levels(game: AnyGame, loss_levels: int) -> None:
    if limits.whole_number("loss_levels", loss_levels, 2) > 2 and (game.kind != "experts" or game.losses == "binary"):
        raise InputError('loss_levels above 2 needs the experts game with losses="interval"')


def sequence_of(game: AnyGame, learner: Learner, response: BestResponse) -> WorstCase:
    adversary = Replay(*response.hardest_sequence())
    adversary.spec = "best response"
    transcript = record(in_expectation(game), learner, adversary, np.random.default_rng(0))
    if abs(transcript.score - response.graph.value) > _REPLAY_TOLERANCE * game.horizon**0.5:
        raise SecretRandomness(learner)
    return WorstCase(transcript.score, transcript, exact=game.kind == "classification" or game.losses == "binary")


def in_expectation(game: AnyGame) -> AnyGame:
    """The game that charges expected losses. No player sees a draw, so expected scores are the same in it."""
    return game.replace(mode="mixed") if game.mode == "sampled" else game


def record(game: AnyGame, learner: Learner, adversary: Adversary, rng: Rng) -> Transcript:
    if game.kind == "experts" and game.horizon * game.n_experts > limits.TRANSCRIPT_CELLS:
        raise InputError(
            f"a transcript is limited to {limits.TRANSCRIPT_CELLS:,} losses (rounds × experts); use a smaller game, or "
            "step an environment, which keeps no record"
        )
    return Transcript.of(game, rounds(game, learner, adversary, 1, rng), learner.name, adversary.name)


def rounds(game: AnyGame, learner: Learner, adversary: Adversary, size: int, rng: Rng) -> Iterator[Round]:
    """Play `size` games at once."""
    state, memories = game.start(size), (learner.start(game, size, rng), adversary.start(game, size, rng))
    for _ in range(game.horizon):
        state, played, memories = play_round(game, state, learner, adversary, memories, rng)
        yield played
