"""What the two seats of an order see, and how the adversary acts."""

from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.actions import AdversaryActions, read_indices
from online_games.core.spaces.observations import CLOCK, Observer, Pending
from online_games.orders.rules import EMPTY, OrderGame

_MOST_DEVIATIONS = 4  # a feature this far from its mean is shown as ±1


class SlotActions(AdversaryActions[OrderGame, Array]):
    """Shows the row in a slot of the window. An empty slot shows the earliest row, and is masked."""

    reports_mask = True

    def __init__(self, game: OrderGame) -> None:
        super().__init__(game)
        self.choices = np.arange(game.n_slots, dtype=np.int64)
        self.space = spaces.Discrete(game.n_slots)

    def decode(self, actions: Any, state: State) -> tuple[Array, Array]:
        slots = read_indices(actions, (len(state.position),), self.game.n_slots)
        return self.game.on_offer(state.position)[np.arange(len(slots)), slots].astype(np.int64), slots

    def encode(self, state: State, instances: Array, predictions: Array, outcomes: Array) -> Array:
        return self.game.slots_of(state.position, instances)

    def outcomes(self, state: State, instances: Array, intents: Array, predictions: Array) -> Array:
        return self.game.contradiction(state, instances, predictions)

    def masks(self, state: State) -> Array:
        """Masks the empty slots, but none once the game is over, since a sampler needs some action."""
        is_filled = self.game.on_offer(state.position) != EMPTY
        return np.asarray(is_filled | (state.round == self.game.horizon), np.int8)


class SlotObserver(Observer[OrderGame]):
    """The "basic" observation of the adversary of an order.

    The rows on offer stand in n *slots*, where n is the window, or else the number of rows. A block of n for each class
    has 1 where the slot holds a row of that class. Then come the last label, one-hot, the last round's loss, and the
    clock.
    """

    content = "slots"

    def __init__(self, game: OrderGame) -> None:
        super().__init__(game, shows_pending=False)
        self.items, self.size = game.n_slots, (game.n_slots + 1) * game.n_outcomes + 1 + CLOCK
        self._labels = np.append(game.data.labels, EMPTY)

    def start(self, size: int) -> Memory:
        return (np.zeros((size, self.game.n_outcomes + 1)),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        gains_are_losses = played.rival is None and self.game.has_own_score
        losses = played.gains if gains_are_losses else self.game.learner_loss(played)
        return (np.column_stack([self.game.one_hot(played.outcomes), losses.clip(0, 1)]),)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        labels = self._labels[self.game.on_offer(state.position)]
        slots = labels[:, None] == np.arange(self.game.n_outcomes)[:, None]
        return self._with_clock(state, slots.reshape(len(slots), -1), memory[0])


class RowObserver(Observer[OrderGame]):
    """The "basic" observation of the learner of an order.

    1. First come the features of the row asked, scaled to mean 0 and deviation 1, divided by 4 and clipped to [−1, 1].
    2. A block for each class holds the mean of those over its rows so far, or 0 before any.
    3. An entry for each class holds its rows that were told, over the rounds played, and the clock follows.
    """

    content, low = "rows", -1.0

    def __init__(self, game: OrderGame) -> None:
        super().__init__(game, shows_pending=True)
        self._rows = (game.scaled / _MOST_DEVIATIONS).clip(-1, 1)
        self.items = self._rows.shape[1]
        self.size = self.items + game.n_outcomes * (self.items + 1) + CLOCK

    def start(self, size: int) -> Memory:
        return np.zeros((size, self.game.n_outcomes, self.items)), np.zeros((size, self.game.n_outcomes))

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        shown = self.game.one_hot(played.outcomes)
        return memory[0] + shown[:, :, None] * self._rows[played.instances][:, None], memory[1] + shown

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        (sums, counts), size = memory, len(state.position)
        asked = np.zeros((size, self.items)) if pending is None else self._rows[pending]
        means = (sums / np.maximum(counts, 1)[:, :, None]).clip(-1, 1)
        return self._with_clock(state, asked, means.reshape(size, -1), counts / max(1, state.round))
