"""Expands a batch of positions by one round: with every move of the adversary, or with chosen ones."""

from collections.abc import Callable, Iterator

import numpy as np

from online_games.core.budget import BYTES_PER_UNIT, Budget
from online_games.core.game import Game, Moves
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Instances, Round, State
from online_games.search.guards import check_memory, no_randomness

# Given games in which the learner has just predicted, the outcomes to try in each: [batch, tries, ...].
Answers = Callable[[Match], Array]
_BLOCK_BYTES = 2**20
_BLOCK_COST, _MOVE_COST, _BYTES_MOVED_PER_UNIT = 100, 0.3, 400
_COPIES_IN_PLAY = 12  # of a position, that the rules and a learner may hold while a move is played


def expand(
    match: Match, moves: Moves, answer: Callable[..., tuple[Match, Round, Array]] | None = None
) -> tuple[Array, Match, Round]:
    """Plays every move in each game of a match that has only a learner, and stands at the start of a round.

    Returns the gains [batch, moves], with -inf for a forbidden move; a game for each legal move, in that order; and
    the round played in each. Their trails lack that round, since a search keeps few of them. `answer` stands in for
    `every_outcome`.
    """
    check_memory(match)
    asked = match.repeat(1 if moves.instances is None else len(moves.instances))
    _ask_learner(asked, None if moves.instances is None else np.tile(moves.instances, len(match)))
    after, played, gains = (answer or every_outcome)(asked, moves.outcomes)
    if moves.instances is not None:  # another instance stood in for one that may not be asked
        gains[np.repeat(asked.instances != np.tile(moves.instances, len(match)), len(gains) // len(asked))] = -np.inf
    check_memory(after)
    if not (legal := gains > -np.inf).all():
        after, played = after.take(legal), played.take(legal)
    if moves.snap is not None:
        after.state = State(after.state.round, moves.snap(after.state.position))
    return gains.reshape(len(match), -1), after, played


def _ask_learner(match: Match, instances: Instances) -> None:
    assert match.learner is not None
    match.ask(instances)
    match.play_on(no_randomness(match.learner))
    check_memory(match)


def every_outcome(match: Match, outcomes: Array) -> tuple[Match, Round, Array]:
    """Each game once for each outcome; its round, not yet traced; and the gains, with -inf for a forbidden label."""
    after = match.repeat(len(outcomes))
    played = after.answer(np.tile(outcomes, (len(match), *[1] * (outcomes.ndim - 1))), None, traces=False)
    gains = played.gains if played.overruled is None else np.where(played.overruled, -np.inf, played.gains)
    return after, played, gains


def outcomes_after(
    game: Game, state: State, instances: Instances, predictions: Array, outcomes: Array
) -> tuple[State, Array]:
    """`every_outcome`, for predictions that come from no player."""
    match = Match(game, state)
    match.ask(instances)
    match.predict(predictions)
    after, _, gains = every_outcome(match, outcomes)
    return after.state, gains


def branches(
    match: Match, rows: Array, instances: Instances, answers: Answers, tries: int, work: Budget
) -> Iterator[tuple[Array, Round, Match]]:
    """Asks each instance in its row of the match, and gives those of the `tries` answers that the rules allow.

    Unlike `expand`, it plays only chosen moves, charges for them, and yields them in blocks of bounded size. A block
    holds, for each move: the row of the match that it was played from, its round, and the game after it.
    """
    check_memory(match)
    size = row_bytes(match)
    expect_room(tries, size, work)
    step = max(1, _BLOCK_BYTES // (tries * (size + 32)))
    for first in range(0, len(rows), step):
        parents = rows[first : first + step]
        work.charge(_BLOCK_COST + len(parents) * tries * (_MOVE_COST + size / _BYTES_MOVED_PER_UNIT))
        asked = match.take(parents)
        _ask_learner(asked, None if instances is None else instances[first : first + step])
        outcomes, after, parents = answers(asked), asked.repeat(tries) if tries > 1 else asked, parents.repeat(tries)
        played = after.answer(outcomes.reshape(len(parents), *outcomes.shape[2:]), None)
        check_memory(after)
        if played.overruled is not None and played.overruled.any():
            legal = np.flatnonzero(~played.overruled)
            played = played.take(legal)
            after, parents = after.take(legal), parents[legal]
        if len(parents):
            yield parents, played, after


def every_instance(match: Match, instances: Instances) -> tuple[Array, Instances]:
    """The `rows` and `instances` that ask each of these in each game."""
    rows = np.arange(len(match))
    return (rows, None) if instances is None else (rows.repeat(len(instances)), np.tile(instances, len(match)))


def row_bytes(match: Match) -> int:
    """The bytes of one game's position and memory, or of its weights if the game has very many actions."""
    return max(sum(array[:1].nbytes for array in (match.state.position, *match.memory)), 4 * match.game.n_actions)


def expect_room(n_moves: int, position_bytes: int, work: Budget) -> None:
    """Gives up at once if the moves from even one position would take more memory than the budget stands for."""
    work.expect(n_moves * position_bytes * _COPIES_IN_PLAY / BYTES_PER_UNIT)


def joined(matches: list[Match]) -> Match:
    """One match of all these games, which stand at the start of the same round."""
    columns = zip(*(match.rows() for match in matches), strict=True)
    return matches[0].with_rows(matches[0].state.round, map(np.concatenate, columns))
