"""What is particular to orders of labelled data."""

from online_games.orders.influence import with_example
from online_games.orders.search.greedy import whole_greedy_passes
