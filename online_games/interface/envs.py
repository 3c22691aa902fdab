"""Seats, and the parts of our environments from which the agents build their VecEnv."""

from online_games.envs.pooled_seat import PooledSeat
from online_games.envs.reports import warn_of_unknown
from online_games.envs.seat import Seat, make_opponent, make_seat
from online_games.envs.single import Seated, SeatEnv, game_or_pool
from online_games.envs.vector import ClassificationLearnerVectorEnv, last_round
