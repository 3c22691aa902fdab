"""The attack that scores suite 2's learners: beams of fixed width, the same for every learner.

The judge shares no search with `attack`, which may improve from one release to the next. Any change here changes
published scores, and so needs a new suite.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from online_games import ExpertsGame, Game, Learner, Transcript
from online_games.interface.classification import FiniteGame, sizes
from online_games.interface.games import Array, Match, Replay, generator_states, record
from online_games.interface.search import SecretRandomness, check_memory, no_randomness

_WIDTH_FOR_MISTAKES, _WIDTH_FOR_LABELS, _WIDTH_FOR_LOSSES = 256, 32, 256
_WEIGHT_OF_SIZE = 0.8  # under 1, so that a mistake that halves the version space ranks above doing nothing
_SOFTNESS = 0.9  # of the maximum that stands for the regret to come, in units of √(rounds left / ln d)
_RANDOM_SPLITS = 12
_REPLAY_TOLERANCE = 1e-3  # a float32 network's output depends a little on the size of its batch


class _Beam(NamedTuple):
    width: int
    points: Array | None  # the points to try in each round
    answers: Callable[[Match], Array]  # [games, tries, ...] the outcomes to try once the learner has moved
    heuristic: Callable[[Match], Array]  # [games] about how much more can be forced
    only_gains: bool = False  # drops a game in the first round that gains nothing


def hardest_labels(game: FiniteGame, learner: Learner, enough: float = math.inf) -> Transcript:
    """The harder of a wide beam over mistakes alone and a narrow one over both labels. Stops at `enough`."""

    def contradiction(asked: Match) -> Array:
        assert asked.predictions is not None
        return (asked.predictions[:, None] < 0.5).astype(np.int64)

    def both_labels(asked: Match) -> Array:
        return np.tile(np.arange(2), (len(asked), 1))

    def log_size(match: Match) -> Array:
        return _WEIGHT_OF_SIZE * np.log2(sizes(match.state.position))

    points = np.arange(game.hypotheses.n_points)
    over_mistakes = _Beam(_WIDTH_FOR_MISTAKES, points, contradiction, log_size, only_gains=True)
    first = _hardest(game, learner, over_mistakes, enough)
    if first.score >= min(enough, game.horizon):
        return first
    second = _hardest(game, learner, _Beam(_WIDTH_FOR_LABELS, points, both_labels, log_size), enough)
    return second if second.score > first.score else first


def hardest_losses(game: ExpertsGame, learner: Learner) -> Transcript:
    """A beam over 0/1 losses. With the experts ranked by lag, it tries prefixes, combs and splits of pairs."""
    rng, ranks = np.random.RandomState(0), np.arange(game.n_experts)  # NumPy never changes RandomState's stream
    usual = np.vstack([ranks < ranks[1::2, None], ranks % 2, (ranks + 1) // 2 % 2])

    def losses(asked: Match) -> Array:
        assert asked.predictions is not None
        splits = rng.randint(2, size=(_RANDOM_SPLITS, game.n_experts))[:, ranks // 2] ^ (ranks % 2)
        by_rank = np.vstack([usual, 1 - usual, splits, np.zeros_like(ranks)]).astype(float)
        places = asked.state.position.argsort(axis=1, kind="stable").argsort(axis=1)
        trusted = asked.predictions > 1 / game.n_experts + 1e-6
        return np.concatenate([by_rank[:, places].swapaxes(0, 1), trusted[:, None]], axis=1)

    def soft_maximum(match: Match) -> Array:
        scale = 1e-9 + _SOFTNESS * math.sqrt((game.horizon - match.state.round) / math.log(game.n_experts))
        return np.asarray(scale * np.log(np.exp(-match.state.position / scale).sum(axis=1)))

    return _hardest(game, learner, _Beam(_WIDTH_FOR_LOSSES, None, losses, soft_maximum))


def _hardest(game: Game, learner: Learner, beam: _Beam, enough: float = math.inf) -> Transcript:
    generators = generator_states()
    match, scores = Match.start(game, 1, learner, None, no_randomness(learner)), np.zeros(1)
    check_memory(match)
    trail = []  # for each round, the kept games' rows in the round before, and their moves
    while not match.is_over and scores.max() < enough:
        parents = np.arange(len(match))
        if beam.points is not None:
            match, parents = match.repeat(len(beam.points)), parents.repeat(len(beam.points))
            match.ask(np.resize(beam.points, len(match)))
        match.play_on(no_randomness(learner))
        answers = beam.answers(match)
        match, parents = match.repeat(answers.shape[1]), parents.repeat(answers.shape[1])
        played = match.answer(answers.reshape(-1, *answers.shape[2:]), None)
        reached = scores[parents] + played.gains
        # Rounded, so that the last bits of a processor's arithmetic break no ties.
        best_first = np.argsort(-(reached + beam.heuristic(match)).round(6), kind="stable")
        kept = _distinct(match, best_first[played.gains[best_first] > 0] if beam.only_gains else best_first, beam.width)
        if not len(kept):
            break
        trail.append(
            (parents[kept], None if played.instances is None else played.instances[kept], played.outcomes[kept])
        )
        match, scores = match.take(kept), reached[kept]
    if generator_states() != generators:
        raise SecretRandomness(learner)
    return _replayed(game, learner, trail, scores)


def _distinct(match: Match, rows: Array, most: int) -> Array:
    """The first rows that differ in their position or in the learner's memory."""
    first: dict[tuple[object, ...], int] = {}
    for row in rows.tolist():
        parts = (part[row : row + 1] for part in (match.state.position, *match.learner_memory))
        first.setdefault(tuple(tuple(part.flat) if part.dtype.hasobject else part.tobytes() for part in parts), row)
        if len(first) == most:
            break
    return np.array(list(first.values()), np.int64)


def _replayed(
    game: Game, learner: Learner, trail: list[tuple[Array, Array | None, Array]], scores: Array
) -> Transcript:
    """The best sequence, played again through the rules. One that ends early repeats its last move."""
    row, points, outcomes = int(scores.argmax()), [], []
    for parents, asked, answered in reversed(trail):
        points += [] if asked is None else [asked[row]]
        outcomes.append(answered[row])
        row = parents[row]
    rounds = np.maximum(len(trail) - 1 - np.arange(game.horizon), 0)
    adversary: Replay = Replay(np.array(points)[rounds] if points else None, np.array(outcomes)[rounds])
    adversary.spec = "the judge of suite 2"
    transcript = record(game, learner, adversary, np.random.default_rng(0))
    if abs(transcript.scores[len(trail) - 1] - scores.max()) > _REPLAY_TOLERANCE:
        raise SecretRandomness(learner)
    return transcript
