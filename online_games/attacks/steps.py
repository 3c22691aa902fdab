"""The steps of the plans that depend on what an attack has found so far."""

import copy
import math
from dataclasses import replace

from online_games.classification.search.rollouts.race import TargetRace
from online_games.core.baselines.replay import replay_of
from online_games.core.budget import UNLIMITED, current_budget
from online_games.core.errors import LearnerFailed
from online_games.core.game import Game
from online_games.core.players import Purpose
from online_games.core.records.grades import ROUNDING
from online_games.core.scores import Mistakes
from online_games.core.wrappers.pair import Pair
from online_games.experts.searches import local_search
from online_games.orders.search.greedy import greedy_orders
from online_games.search.attack import Attack
from online_games.search.attempt import harder
from online_games.search.degenerate import degenerate
from online_games.search.guards import SecretRandomness
from online_games.search.improvers import improve, improver_of
from online_games.search.retries import fails_again
from online_games.search.scheduler import Step
from online_games.search.scripted import one_game


def greedy_rules(attack: Attack, work: float) -> None:
    """The first steps of the race between targets."""
    race = improver_of(attack, TargetRace)
    improve(attack, UNLIMITED if attack.has_only_seconds else work, improver=race, only_greedy=True)


def greedy_passes(attack: Attack, work: float) -> None:
    greedy_orders(attack, UNLIMITED if attack.has_only_seconds else work)


def any_game(attack: Attack, work: float) -> None:
    if attack.best.transcript is None:
        degenerate(attack, work)


def off_the_grid(attack: Attack, work: float) -> None:
    """Local search from the exact worst case on a grid of losses."""
    if attack.covered is not None and attack.covered.on_grid:
        found = local_search.alone(attack.game, attack.learner, work, attack.covered, attack.seed)
        attack.best = harder(attack.best, found)


def by_theorem(attack: Attack, work: float) -> None:
    if attack.game.has_own_score and (known := attack.learner.grade_by_theorem(attack.game, round(work))):
        attack.theorem, attack.best = known, harder(attack.best, known)


def on_trust(solve: Step, attack: Attack, work: float) -> None:
    """Solves as if the user's claims, such as a `key`, were true. They may not be, so only the sequence counts."""
    trusting = copy.copy(attack)
    trusting.learner, trusting.best = attack.learner.view(Purpose.TRUST), attack.nothing
    try:
        solve(trusting, work)
    except (SecretRandomness, LearnerFailed) as error:
        if isinstance(error, LearnerFailed) and fails_again(attack.game, attack.learner, error):
            raise
        return
    if (found := trusting.best).transcript is not None:
        replay = replay_of(found.transcript, "best response")
        played = one_game.alone(attack.game, attack.learner, work, adversary=replay, length=replay.length)
        played = replace(played, method="search that took the learner at its word", beside={})
        attack.best = harder(attack.best, played)
        attack.covered = played if trusting.is_solved() and abs(played.lower - found.lower) < ROUNDING else None


def against_the_first(plan: Step, game: Game, attack: Attack, work: float) -> None:
    """Attacks the first learner of a pair alone, in its own game, and plays its hardest sequence against both."""
    assert isinstance(attack.learner, Pair)
    budget = None if attack.has_only_seconds else attack.work
    alone = Attack(game, attack.learner.learner, budget, attack.seed, jobs=attack.jobs)
    plan(alone, work)
    if (found := alone.result()).transcript is not None:
        replay = replay_of(found.transcript, "the hardest sequence for the first learner")
        with current_budget().part(overtime=math.inf):
            one_game(attack, UNLIMITED, adversary=replay, length=replay.length if attack.game.can_idle else None)
    if game.score == Mistakes():  # no loss is negative
        attack.best = replace(attack.best, upper=max(attack.best.lower, min(attack.best.upper, found.upper)))
