"""Plays recorded moves through the rules again."""

from collections.abc import Iterator

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Instances, Round, State


def replayed_rounds(
    game: Game,
    instances: Instances,
    predictions: Array,
    outcomes: Array,
    draws: Array | None,
    rival: Array | None = None,
) -> Iterator[tuple[State, Round]]:
    state, memory = game.start(), tuple(game.score.start(game, 1))
    for round in range(len(outcomes)):
        row = slice(round, round + 1)
        asked = game.admit(state, None if instances is None else instances[row])
        after, played = game.step(state, asked, predictions[row], outcomes[row], None if draws is None else draws[row])
        if game.score is not game.step_score:
            played, memory = game.rescored(state, played._replace(rival=None if rival is None else rival[row]), memory)
        yield (state := after), played


def final_state(game: Game, rounds: Round | None) -> State:
    state = game.start()
    for state, _ in replayed_rounds(game, *rounds[:4], rounds.rival) if rounds else ():  # noqa: B007 (only the last is wanted)
        pass
    return state
