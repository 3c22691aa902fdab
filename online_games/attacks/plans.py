"""The plans of `attack`, `worst_case` and the reports. A new search needs one line here."""

import math
from functools import partial

from online_games.attacks import conditions as when
from online_games.attacks import steps
from online_games.classification.search.beams import (
    beams,
    by_pruning,
    by_rounds_left,
    can_prune,
    greedy_beam,
    rounds_left_can_prune,
)
from online_games.classification.search.mistakes import mistakes_suffice, over_mistakes
from online_games.classification.search.rollouts.race import TargetRace, can_race
from online_games.classification.search.targets import by_targets
from online_games.core.budget import UNLIMITED
from online_games.core.game import Game
from online_games.core.limits import DEFAULT_BUDGET
from online_games.experts.searches import beams_and_local_search
from online_games.orders.search.exact import all_orders, has_few_orders
from online_games.orders.search.tuning import TunedRule
from online_games.search.attack import Attack
from online_games.search.attempt import LEAST_FOR_ONE_GAME
from online_games.search.blackbox.first_mistakes import first_mistakes
from online_games.search.cross_entropy import cross_entropy
from online_games.search.degenerate import degenerate
from online_games.search.exact.chance import over_draws
from online_games.search.exact.exhaustive import exhaustive
from online_games.search.jobs import improve_in_jobs, in_jobs
from online_games.search.plain_beams import plain_beams, plain_greedy
from online_games.search.scheduler import JUST_TO_BEGIN, Plan, Stage, never
from online_games.search.scripted import SECONDS_FOR_ONE_GAME, attackers, first_random_game, random_games, scripts

QUICK, FOR_PLAY = 100_000, 500_000  # the least work of a beam, and of a few games

OVER_POSITIONS = Plan(
    Attack.is_solved,
    Stage(over_mistakes, 1, mistakes_suffice),
    # The pruned search is by far the quicker where positions do not merge, and the slower where they do.
    Stage(exhaustive, 1 / 64, rounds_left_can_prune),
    Stage(by_rounds_left.going_on, 1 / 4, rounds_left_can_prune),
    Stage(exhaustive, 1, when.needs_every_move),
)
EXACT = Plan(
    Attack.is_solved,
    Stage(by_pruning, 1 / 2, can_prune),
    Stage(by_targets, 1, when.only_targets),
    Stage(by_targets, 1 / 4, when.targets_first),
    Stage(OVER_POSITIONS, 1 / 4, when.targets_first),
    Stage(OVER_POSITIONS, 1, when.only_positions),
    Stage(all_orders, 1, has_few_orders),
)
GREEDY = Plan(
    Attack.is_exact,
    Stage(steps.greedy_rules, 3 / 4, can_race),
    Stage(greedy_beam, 1, when.is_plain_classification, least=QUICK),
    Stage(steps.greedy_passes, 1, when.is_order, least=QUICK),
    Stage(plain_greedy, 1, when.unless(when.is_plain_classification, when.is_order, when.is_real), least=QUICK),
)
BEAMS, BEAMS_ON_GRID = (
    Plan(
        Attack.is_exact,
        Stage(beams, 1, when.is_plain_classification, least=QUICK),
        Stage(partial(beams_and_local_search, on_grid=on_grid), 1, when.is_experts, least=QUICK),
        Stage(cross_entropy, 1, when.is_real, least=QUICK),
        Stage(plain_beams, 1, when.has_no_guide, least=QUICK),
    )
    for on_grid in (False, True)
)
SOLVE = Plan(
    when.is_settled,
    # A narrow beam often meets the upper bound, long before a large exact search would give up.
    Stage(EXACT, 1 / 2, when.is_pure, most=QUICK),
    Stage(BEAMS_ON_GRID, 1 / 2, when.is_pure, most=QUICK),
    Stage(steps.by_theorem),
    Stage(EXACT),
    Stage(partial(steps.on_trust, EXACT), 1, when.has_claims),
)

START = Stage(attackers, 1, least=UNLIMITED, overtime=math.inf)
# BREAK comes early, since an attack that meets its upper bound would stop before it had tried to break the learner.
BREAK = Stage(degenerate, 1 / 4, when.may_break, least=FOR_PLAY)
AT_RANDOM = (
    Stage(first_random_game, 1, when.is_order, least=UNLIMITED, overtime=math.inf),
    Stage(first_random_game, 1 / 8, when.is_no_order, least=LEAST_FOR_ONE_GAME, overtime=SECONDS_FOR_ONE_GAME),
    Stage(random_games, 1 / 16),
)
SCRIPTS = Stage(scripts, 1 / 8, least=FOR_PLAY)
SOLVED_SCRIPTS = Stage(partial(scripts, are_solved=True), 1 / 8, least=FOR_PLAY)
ANY_GAME = Stage(steps.any_game, least=LEAST_FOR_ONE_GAME, overtime=SECONDS_FOR_ONE_GAME)
RACE = Stage(partial(improve_in_jobs, TargetRace), 1, can_race)
TUNING = Stage(partial(improve_in_jobs, TunedRule), 1, when.is_order)
IMPROVE = Stage(BEAMS, 1 / 4, can_race), Stage(partial(in_jobs, BEAMS), 1 / 4, when.has_no_improver), RACE, TUNING

# The cheap stages come first, so that a second already gives a good sequence. Then come proofs, and then improvements.
ATTACK = Plan(
    Attack.is_exact,
    START,
    BREAK,
    *AT_RANDOM,
    SCRIPTS,
    Stage(GREEDY, 1, when.is_order),
    Stage(GREEDY, 1 / 2, when.is_no_order),
    Stage(SOLVE),
    Stage(steps.off_the_grid, 1 / 16, when.is_experts),
    SOLVED_SCRIPTS,
    ANY_GAME,
    *IMPROVE,
)


def for_pair(game: Game) -> Plan:
    """The plan for `versus`. It also attacks the first learner alone, whose hardest sequence is often the best."""
    against_both = Stage(ATTACK, 2 / 3, overtime=JUST_TO_BEGIN)
    return Plan(Attack.is_exact, against_both, Stage(partial(steps.against_the_first, ATTACK, game)))


SHUFFLES = Stage(Plan(Attack.is_exact, *AT_RANDOM), 1, when.is_order)
GAMES = Plan(never, SCRIPTS, SOLVED_SCRIPTS, ANY_GAME)
WORST_CASE = Plan(Attack.is_solved, SHUFFLES, Stage(SOLVE), Stage(GAMES), Stage(GREEDY), Stage(BEAMS_ON_GRID, 1 / 16))

# Where the draws matter, a single game proves nothing.
OVER_DRAWS = Plan(Attack.is_exact, Stage(over_draws))

# Reports stop at the exact worst case on a grid, unless one of the attackers leaves the grid to do more harm.
ATTACKERS = Stage(attackers, least=DEFAULT_BUDGET)
SEARCH_ON = Plan(when.is_on_grid, Stage(GAMES), Stage(GREEDY, 1, when.has_improver), *IMPROVE)
REPORT = Plan(Attack.is_exact, BREAK, SHUFFLES, Stage(SOLVE), ATTACKERS, Stage(SEARCH_ON))
GAMES_ONLY = Plan(Attack.is_exact, Stage(GAMES), ATTACKERS)

# Under a limit on the calls, the cheapest greedy passes may take them all.
FIRST_CALLS = Plan(
    Attack.is_exact,
    START,
    Stage(partial(first_mistakes.going_on, passes=range(1)), 1, when.has_points),
    Stage(partial(first_mistakes.going_on, passes=range(1, 2)), 1, when.has_points),
    Stage(GREEDY, 1, when.has_no_points),
    Stage(GAMES, 1, when.has_no_points),
    ANY_GAME._replace(share=1),
)
FEW_CALLS = Plan(
    Attack.is_exact,
    *FIRST_CALLS.stages,
    Stage(Plan(Attack.is_exact, *AT_RANDOM), 1 / 10, when.has_calls_for_games),
    Stage(first_mistakes.going_on, 1 / 5, when.has_points),
    Stage(GREEDY),
    Stage(SOLVE, 2 / 3, when.has_calls_for_games),
    RACE._replace(share=1 / 2),
    TUNING._replace(share=1 / 2),
    Stage(BEAMS, 1 / 2, when.has_points),
    Stage(BEAMS, 1, when.has_no_points),
    Stage(first_mistakes.going_on, 1, when.has_points),
    Stage(SOLVE),
)
