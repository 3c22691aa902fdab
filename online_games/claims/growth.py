"""Attacks on one learner in ever larger games."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from online_games.adapters.players import make_player
from online_games.claims.bounds import Bound, best_losses
from online_games.claims.curves import Growth, SizeResult
from online_games.core import limits
from online_games.core.baselines.plain import FirstAction
from online_games.core.baselines.replay import Replay
from online_games.core.budget import work_of
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.game_checks import require_game
from online_games.core.io.termination import sigterm_as_ctrl_c
from online_games.core.match import record
from online_games.core.records.transcript import Transcript
from online_games.matches import attack
from online_games.search.exact.values import game_value


@sigterm_as_ctrl_c()
def growth(
    game: Game | Callable[[int], Game],
    learner: Any,
    sizes: Iterable[int],
    bound: Callable[..., float] | float | None = None,
    *,
    budget: int | None = None,
    seed: int = 0,
    seconds: float | None = None,
    jobs: int = 1,
) -> Growth:
    """Attacks the learner at each size, from the smallest up. Each attack starts from the sequence of the last.

    The keyword arguments are those of `attack`, and hold for each size. Ctrl-C keeps the sizes that were reached.

    Args:
        game: A game, whose horizon is set to each size; or a function that makes the game of a size.
        learner: A learner that fits every game, or a mapping with a learner for each size.
        sizes: Whole numbers.
        bound: What is claimed for the whole game: a number, a function of the size, or a function of the horizon and of
            the best comparator's loss on the sequence found. Unlike in `check`, it is not tested after every round.
    """
    sizes = sorted({limits.whole_number("a size", size) for size in sizes}) if isinstance(sizes, Iterable) else []
    if not sizes:
        raise InputError("`sizes` must list at least one whole number")
    claim = None if bound is None else Bound(bound)
    games = [game(size) if callable(game) else _with_horizon(game, size) for size in sizes]
    if isinstance(learner, Mapping) and (missing := [size for size in sizes if size not in learner]):
        raise InputError(f"there is no learner for the size {missing[0]}")
    own = [learner[size] if isinstance(learner, Mapping) else learner for size in sizes]
    players = [make_player(each, at, "learner") for each, at in zip(own, games, strict=True)]
    results: list[SizeResult] = []
    try:
        for size, at, player in zip(sizes, games, players, strict=True):
            start = _carried_over(results[-1].grade.transcript, at) if results else None
            value = game_value(at, max(1, work_of(budget) // 4))
            found = attack(at, player, budget, seed, seconds=seconds, jobs=jobs, start=start)
            claimed = None if claim is None else _claimed(claim, size, at, found.transcript)
            results.append(SizeResult(size, at, found, value, claimed))
            if found.interrupted:
                break
    except KeyboardInterrupt:
        if not results:
            raise
    is_whole = len(results) == len(sizes) and not results[-1].grade.interrupted
    return Growth(players[0].name, "size" if callable(game) else "horizon", results, not is_whole)


def _with_horizon(game: Game, horizon: int) -> Game:
    require_game(game)
    return game.replace(horizon=horizon)


def _claimed(bound: Bound, size: int, game: Game, found: Transcript | None) -> float | None:
    if not bound.takes_best:
        return bound.at(size, 0)
    if found is not None and found.strategy is not None:
        raise InputError(
            "against an adaptive adversary the best comparator's loss depends on the draws, so one game does not give "
            "the bound; use `check`, which takes the mean, or a bound that depends on the size alone"
        )
    return None if found is None else bound.at(game.horizon, float(best_losses(found)[-1]))


def _carried_over(earlier: Transcript | None, game: Game) -> Transcript | None:
    """Points keep their numbers, and new experts always lose. The rules replace any label that they now forbid."""
    if earlier is None or earlier.game.kind != game.kind:
        return None
    instances, outcomes = earlier.rounds.instances, earlier.outcomes
    if instances is None:
        outcomes = np.pad(outcomes, [(0, 0), (0, game.n_actions)], constant_values=1)[:, : game.n_actions]
    with contextlib.suppress(InputError):
        moves = game.checked_instances(instances, len(earlier)), game.checked_outcomes(outcomes, len(earlier))
        return record(game.in_expectation(), FirstAction(), Replay[Game](*moves), np.random.default_rng(0))
    return None
