"""A trail lists the rounds that led to a game. It is a linked list, so a search can branch it without a copy."""

import functools
from typing import Any

import numpy as np

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array, objects
from online_games.core.records.transcript import Transcript
from online_games.core.referee import replayed_rounds
from online_games.core.rounds import Round
from online_games.core.scores import Gap

Trail = tuple[Any, ...] | None  # the earlier trail, then the last round's instance, prediction, outcome and any draw
_MOST_ROUNDS = 2**22  # of all the games of a batch


def start(game: Game, size: int) -> Array | None:
    """An empty trail for each game, or None if the batch's rounds would take too much memory."""
    return np.full(size, None) if size == 1 or size * game.horizon <= _MOST_ROUNDS else None


def extended(trails: Array, played: Round) -> Array:
    instances = [None] * len(trails) if played.instances is None else played.instances.tolist()
    moves = [_packed(each) for each in (played.predictions, played.outcomes, played.draws) if each is not None]
    return objects(zip(trails.tolist(), instances, *moves, strict=True))


def listed(trail: Trail) -> list[tuple[Any, ...]]:
    """The rounds in order. Unlike a trail, they can be pickled however many they are."""
    rounds = []
    while trail is not None:
        rounds.append(trail[1:])
        trail = trail[0]
    return rounds[::-1]


def linked(rounds: list[tuple[Any, ...]]) -> Trail:
    empty: Trail = None
    return functools.reduce(lambda trail, round: (trail, *round), rounds, empty)


def transcript(game: Game, trail: Trail, learner: str) -> Transcript:
    rounds = listed(trail)
    instances, predictions, outcomes = zip(*(each[:3] for each in rounds), strict=True)
    game, draws = game.in_expectation(), np.array([each[3] for each in rounds]) if game.has_chance else None
    game = game.with_own_score() if game.score == Gap() else game  # a trail holds no rival
    moves = game.checked_instances(instances, len(instances)), _unpacked(predictions), _unpacked(outcomes)
    replayed = (played for _, played in replayed_rounds(game, *moves, draws))
    return Transcript.of(game, replayed, learner, "the sequence that broke it")


def _packed(moves: Array) -> list[Any]:
    """A row of floats takes a quarter of the room as bytes."""
    if moves.ndim > 1:
        moves = np.ascontiguousarray(moves, float).view(f"V{8 * moves.shape[1]}")[:, 0]
    return list(moves.tolist())


def _unpacked(moves: tuple[Any, ...]) -> Array:
    return np.array([np.frombuffer(move) if isinstance(move, bytes) else move for move in moves])
