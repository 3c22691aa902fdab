"""Observations and actions."""

from online_games.core.spaces.actions import has_memory, learner_actions
from online_games.core.spaces.encoding import Encoding
from online_games.core.spaces.layout import Layout, layout_of, with_layout
from online_games.core.spaces.observations import CLOCK, Observer, observers_of
from online_games.core.spaces.signals import observations_for
from online_games.experts.arm_observations import ADVERSARYS_BLOCKS
from online_games.orders.reactions import ROW_ENTRIES, SUMMARY_ENTRIES
