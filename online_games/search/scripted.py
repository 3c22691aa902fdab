"""The steps in which adversaries only play: the random one, the other scripted ones, and those that a user names."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.replay import replay_of
from online_games.core.budget import BYTES_PER_UNIT, apart, current_budget
from online_games.core.game import Game
from online_games.core.inspection.randomness import unwatched
from online_games.core.match import has_rows, record, rounds
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Round
from online_games.search.attempt import Attempt, Search, round_cost
from online_games.search.guards import GuardedCalls

RANDOM_GAMES, SECONDS_FOR_ONE_GAME = 20, 2  # the seconds are overtime, so that the shortest attack gives a sequence
_MOST_CELLS_AT_ONCE = 2**22


def first_random_game(attack: Any, work: float) -> None:
    _random_play(attack, work, curves=attack.random_scores, count=1)


def random_games(attack: Any, work: float) -> None:
    """Plays the other random games. Their mean score is the `baseline` of the attack's grade."""
    if attack.random_scores:
        _random_play(attack, work, curves=attack.random_scores, count=RANDOM_GAMES)


def scripts(attack: Any, work: float, are_solved: bool = False) -> None:
    """One game by each scripted adversary: those that solve the game first if `are_solved`, or else the others."""
    baselines = baselines_of(attack.game, "adversary")
    for name in (names := baselines.usual()):
        has_played = attack.random_scores and name == baselines.random
        if (name in baselines.solved_when_made) == are_solved and not (has_played or current_budget().is_up):
            one_game(attack, work / len(names), adversary=name)


def attackers(attack: Any, work: float) -> None:
    for adversary in attack.attackers:
        length = min(adversary.length, attack.game.horizon) if adversary.length and attack.game.can_idle else None
        attack.starts += filter(None, [one_game(attack, work, adversary=adversary, length=length).transcript])


@Search
def one_game(game: Game, attempt: Attempt, adversary: Any, length: int | None = None) -> None:
    """An adversary that is named by a spec is made here, so that the budget pays for that."""
    adversary = baselines_of(game, "adversary").make(adversary) if isinstance(adversary, str) else adversary
    if adversary.users_code:  # the adversary's draws must not be taken for the learner's
        with unwatched(), apart():
            played = record(game, attempt.learner, adversary, np.random.default_rng(attempt.seed))
        adversary = replay_of(played, played.adversary)
    transcript = attempt.play(adversary, f"attack by {adversary.name}", attempt.seed, length)
    attempt.best = replace(attempt.best, beside={adversary.name: transcript.score})


@Search
def _random_play(game: Game, attempt: Attempt, curves: list[Array], count: int) -> None:
    """Plays until `curves` holds the score after each round of `count` whole games. The first is played alone."""
    baselines = baselines_of(game, "adversary")
    adversary = cast(Adversary, baselines.make(baselines.random))
    method, memory = "random play", attempt.start(2).learner_memory
    # A user's model gains nothing from a batch, and a batch that the budget cuts short gives no whole game.
    can_batch = has_rows(memory, 2) and not any(part.dtype.hasobject for part in memory)
    attempt.budget.expect(game.horizon * round_cost(game))
    while len(curves) < count:
        size = min(count - len(curves), _MOST_CELLS_AT_ONCE // (game.horizon * game.width)) if can_batch else 1
        own_seed = attempt.seed * RANDOM_GAMES + len(curves)
        if size <= 1 or not curves:
            curves.append(attempt.play(adversary, method, own_seed).scores)
            continue
        played = _batch(attempt, adversary, size, own_seed)
        scores = np.cumsum([each.gains for each in played], axis=0).T
        curves.extend(scores)
        row = np.array([scores[:, -1].argmax()])
        best = Transcript.of(game, (each.take(row) for each in played))
        attempt.offer_sequence(best.rounds.instances, best.outcomes, best.score, method)


def _batch(attempt: Attempt, adversary: Adversary, size: int, seed: int) -> list[Round]:
    game, played = attempt.game, []
    cost = round_cost(game, size) + adversary.search_cost(game).of(size)
    learner = GuardedCalls(attempt.learner, game, attempt.budget)
    for each in rounds(game, learner, adversary, size, np.random.default_rng(seed)):
        attempt.budget.charge(cost + 4 * each.outcomes.nbytes / BYTES_PER_UNIT)
        played.append(each)
    return played
