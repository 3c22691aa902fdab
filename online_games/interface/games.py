"""Games, players, matches, grades, budgets and errors."""

from online_games.core import limits
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.mixture import AdversaryMixture
from online_games.core.baselines.replay import Replay, replay_of
from online_games.core.budget import UNLIMITED, Budget, charge, working
from online_games.core.checks import one_of
from online_games.core.errors import MissingExtra, OutOfCalls, require_extra, unknown
from online_games.core.game_checks import require_game
from online_games.core.inspection.randomness import generator_states, watching_draws
from online_games.core.match import Match, OpponentAware, has_rows, record, rounds
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.numeric.intervals import intervals
from online_games.core.players import ROLES, Cost, Purpose, other_role, take
from online_games.core.records.grades import ROUNDING, TOLERANCE, Grade
from online_games.core.records.notation import notation_of
from online_games.core.records.stored_games import game_fields, stored_game
from online_games.core.records.summaries import score_text
from online_games.core.records.transcript import steps
from online_games.core.registry import GAMES
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.wrappers.pair import Pair, scored_by_gap
