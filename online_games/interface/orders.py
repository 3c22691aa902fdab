"""What the agents use of the game of ordering labelled data."""

from online_games.orders.influence import with_example
from online_games.orders.search.greedy import whole_greedy_passes
