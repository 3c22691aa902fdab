"""What the agents use of the classification game, its observations and its hypothesis classes."""

from online_games.classification.dimensions.report import DimensionReport
from online_games.classification.observations.history import MARKS
from online_games.classification.observations.opponent import OPPONENT_BLOCKS
from online_games.classification.observations.pairs import PAIR_BLOCKS
from online_games.classification.observations.rivals import RIVAL_BLOCKS
from online_games.classification.observations.sides import LEADING_POINTS, LOG_SCALE, SIDE_COUNTS, SideObserver, split
from online_games.classification.players.roles import FiniteAdversary
from online_games.classification.pools import ClassPool
from online_games.classification.rules import FiniteGame
from online_games.core.numeric.bitsets import count_votes, sizes
from online_games.hypotheses import is_path
from online_games.hypotheses.finite import FiniteClass
from online_games.hypotheses.littlestone import littlestone_solver
