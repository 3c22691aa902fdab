"""The one way to expand a position: every move that the adversary has in a round, played from a batch of games."""

from typing import NamedTuple

import numpy as np

from online_games.core.arrays import Array
from online_games.core.game import Game, Instances, Moves, State
from online_games.core.match import Match
from online_games.search.guards import check_memory, check_repeatable, no_randomness


class Expansion(NamedTuple):
    gains: Array  # [batch, moves], with -inf for a forbidden label
    children: Match  # a game for each legal move, in the order of `gains`


def expand(match: Match, moves: Moves) -> Expansion:
    """The match has a learner and no adversary, and stands at the start of a round."""
    after, gains = every_outcome(every_question(match, moves), moves.outcomes)
    check_memory(after)
    if not (legal := gains > -np.inf).all():
        after = after.take(legal)
    if moves.snap is not None:
        after.state = State(after.state.round, moves.snap(after.state.position))
    return Expansion(gains.reshape(len(match), -1), after)


def every_question(match: Match, moves: Moves) -> Match:
    """Each game once for each point, with the learner's prediction made."""
    assert match.learner is not None
    check_memory(match)
    asked = match.repeat(1 if moves.instances is None else len(moves.instances))
    asked.ask(None if moves.instances is None else np.tile(moves.instances, len(match)))
    check_repeatable(asked)
    asked.play_on(no_randomness(match.learner))
    check_memory(asked)
    return asked


def every_outcome(match: Match, outcomes: Array) -> tuple[Match, Array]:
    """Each game once for each outcome, with its round finished; and the gains, with -inf for a forbidden label."""
    after = match.repeat(len(outcomes))
    played = after.answer(np.tile(outcomes, (len(match), *[1] * (outcomes.ndim - 1))), None)
    return after, played.gains if played.overruled is None else np.where(played.overruled, -np.inf, played.gains)


def outcomes_after(
    game: Game, state: State, instances: Instances, predictions: Array, outcomes: Array
) -> tuple[State, Array]:
    """`every_outcome`, for predictions that come from no player."""
    match = Match(game, state)
    match.ask(instances)
    match.predict(predictions)
    after, gains = every_outcome(match, outcomes)
    return after.state, gains
