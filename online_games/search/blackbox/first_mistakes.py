"""The greedy search that asks least: it tries points in turn, and stops at the first that the learner gets wrong."""

import contextlib
import itertools
import math
from functools import singledispatch

import numpy as np

from online_games.core.budget import current_budget
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Rng, Round, State
from online_games.search.attempt import Attempt, Search, kept_at_interrupt, round_cost
from online_games.search.guards import no_randomness

_FIXED_ORDERS = 2  # the passes that start from the first round
_PATIENCE = 20  # passes in a row that ask nothing new


@singledispatch
def question_order(game: Game, state: State, number: int, rng: Rng) -> Array:
    """The instances that may be asked in one game, as the pass of this number tries them."""
    return rng.permutation(np.flatnonzero(game.instance_mask(state)[0]))


@Search
def first_mistakes(game: Game, attempt: Attempt, passes: range | None = None) -> None:
    """Plays greedy passes. The later ones go on from a round of the best sequence, with the points shuffled."""
    whole, idle = attempt.budget.whole, 0
    for number in passes or itertools.count(1):
        rng, best, used = np.random.default_rng([attempt.seed, number]), attempt.best.transcript, whole.calls
        kept = int(rng.integers(len(best))) if best is not None and number >= _FIXED_ORDERS else 0
        _one_pass(attempt, best[:kept] if best is not None and kept else None, number, rng)
        idle = idle + 1 if whole.calls == used else 0
        if attempt.best.exact or idle > _PATIENCE or attempt.budget.calls_left < 1:
            return


def _one_pass(attempt: Attempt, opening: Transcript | None, number: int, rng: Rng) -> None:
    game, match, played = attempt.game, attempt.start(), list[Round]()
    with contextlib.suppress(OutOfWork), kept_at_interrupt():
        while not match.is_over:
            if opening is not None and len(played) < len(opening):
                row = slice(len(played), len(played) + 1)
                match, outcomes = _asked(attempt, match, opening.instances[row]), opening.outcomes[row]
            else:
                match, outcomes = _first_mistake(attempt, match, question_order(game, match.state, number, rng))
            played.append(match.answer(outcomes, None))
            if len(played) == 1:
                attempt.require_no_draws()
    if match.is_over or (played and game.can_idle):
        found = Transcript.of(game, played)
        found = found[: int(found.scores.argmax()) + 1] if game.can_idle else found
        attempt.offer_sequence(found.rounds.instances, found.outcomes, found.score, "a greedy rule")
    attempt.budget.charge(1)


def _first_mistake(attempt: Attempt, match: Match, order: Array) -> tuple[Match, Array]:
    """The first question that the learner gets wrong, or else the one on which it loses most; and its outcome."""
    game, best, most = attempt.game, None, -math.inf
    for place in range(min(len(order), _allowance(game, match))):
        asked = _asked(attempt, match, order[place : place + 1])
        assert asked.learner is not None and asked.instances is not None and asked.predictions is not None
        outcomes = game.contradiction(asked.state, asked.instances, asked.predictions)
        played = game.step(asked.state, asked.instances, asked.predictions, outcomes)[1]
        loss = game.learner_loss(played)[0]
        if (rival := asked.learner.rival_predictions(asked.learner_memory)) is not None:
            loss -= game.learner_loss(played._replace(predictions=rival))[0]
        if loss > most:
            best, most = (asked, played.outcomes), loss
        if loss >= 0.5:
            break
    assert best is not None
    return best


def _asked(attempt: Attempt, match: Match, instances: Array) -> Match:
    attempt.budget.charge(3 * round_cost(attempt.game))
    asked = match.take(slice(None))
    asked.ask(instances)
    asked.play_on(no_randomness(attempt.learner))
    return asked


def _allowance(game: Game, match: Match) -> int:
    """How many points to try now. If only a whole game counts, each later round needs two calls: play and confirm."""
    budget, rounds = current_budget(), game.horizon - match.state.round
    if game.can_idle:
        return game.n_instances
    spare = max(0, budget.calls_left / max(1, len(budget.whole.reserved)) - 2 * rounds)
    return 1 + int(min(spare, 2 * spare / rounds))
