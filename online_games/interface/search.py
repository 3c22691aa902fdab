"""Searches, and the value of a game."""

from online_games.attacks.allowance import Allowance, Metered
from online_games.attacks.estimates import on_average
from online_games.attacks.few_calls import TooFewCalls, is_limited
from online_games.attacks.grades import attack_learner, grade_learner, worst_case_of
from online_games.audits.walk import Onlooker, require_littlestone_game, walk
from online_games.classification.search.rollouts.race import TargetRace, can_race
from online_games.experts.searches import loss_guide
from online_games.search.attempt import attempting, harder
from online_games.search.beam import Beam
from online_games.search.exact.exhaustive import BestResponse, check_loss_levels
from online_games.search.exact.observed import observed_levels
from online_games.search.exact.values import game_value, position_values, solved_value
from online_games.search.guards import SecretRandomness, check_memory, no_randomness
from online_games.search.improvers import improve
from online_games.search.moves import outcomes_after
