"""What the adversary of an order sees of the learner that it faces. No entry depends on which model or data it is."""

import math

import numpy as np

from online_games.core.errors import InputError
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.probes import Probe, probe_of
from online_games.core.rounds import Memory, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending
from online_games.orders.geometry import row_ranks
from online_games.orders.influence import INFLUENCE_ENTRIES, Influence
from online_games.orders.margins import margins, margins_of_logits
from online_games.orders.rules import EMPTY, OrderGame

ROW_ENTRIES, SUMMARY_ENTRIES = 16 + INFLUENCE_ENTRIES, 6
_MEMORY = 0.85  # of a running mean, for each round that enters it
_SMALLEST_MARGIN = 1e-4


class ReactionObserver(Observer[OrderGame]):
    """The "opponent" observation of the adversary of an order: 22 entries for each slot, six more, and the clock.

    A row's *margin* is the logarithm of its label's probability over that of the strongest other label. Its size s says
    how sure the model is, and a model that gives labels alone is equally sure of every row. A second copy of the model
    is asked, which learns the same rows, so the questions cannot change the game. An empty slot is all 0.

    - Entry 0 is 1, and entry 1 is 1 if the model gets the row wrong.
    - Entries 2 and 3 are s/(s + 2) and s/(s + g), where g is the geometric mean of the sizes on offer.
    - Entries 4 and 5 are the least size over s, and s over the greatest, among the rows of its class that are also
      right, or also wrong.
    - Entry 6 is 1 for the narrowest mistake of its class or, in a class without one, the surest row.
    - Entries 7 and 8 are the square root of the share that is wrong, in its class and in the others.
    - Entry 9 is c/(|c| + the mean of |c|), where c is the change of its margin in the last round.
    - Entry 10 is its class's share of the rows left.
    - Entry 11 is that class's share of the rows shown, less entry 10. One more row counts as shown, split by entry 10.
    - Entries 12 and 13 are the rank, from 0 to 1, of its length, and of how much nearer it lies to its own class's mean
      than to another's.
    - Entry 14 is 1 if its class was shown last, and entry 15 is its cosine with the row shown last.
    - Entries 16 and 17 are its influence by the dot product, with equal weights and weighted by doubt.
    - Entries 18 and 19 are the same by the normal law of its class.
    - Entry 20 is l/(|l| + 4), where l is its log density under that law, less that under the law of the other rows
      shown.
    - Entry 21 is r/(r + 1), where r is the mean of its z².

    The last six use the scaled features, clipped to ±4. The *normal law* of a class has independent features, with the
    means and variances of its rows shown so far; a variance of 1 counts as a twentieth of a row. A row's z is its
    features standardised by that law. Its *influence* f, which says how much showing it would teach, is the sum of its
    likeness to the other rows on offer of its class, less that to the rest. It is shown as f/(|f| + the mean of |f| +
    0.001). Likeness is the dot product of the features, or else z·z′ + (z² − 1)·(z′² − 1)/2, which is how naive Bayes
    would react. A row's *doubt* is (1 − entry 3)².

    The six entries after the slots are min(1, ln(g)/10); the least size over the greatest; running means of the
    margins' *movement* √mean(|c|/(|c| + g)) after right rounds, of that after wrong ones, and of the loss; and the last
    round's loss.
    """

    content, low, asks_learner = "reactions", -1.0, True

    def __init__(self, game: OrderGame) -> None:
        super().__init__(game, shows_pending=False)
        self.items, self.size = game.n_slots, game.n_slots * ROW_ENTRIES + SUMMARY_ENTRIES + CLOCK
        lengths = np.linalg.norm(game.scaled, axis=1, keepdims=True)
        self._directions = (game.scaled / np.maximum(lengths, 1e-12)).astype(np.float32)
        self._fixed = row_ranks(game)

    def learners_move(self, match: Match) -> Pending:
        """The whole observation but its clock. This must be called in every round."""
        if match.is_over:
            return None
        if match.onlooker is None and match.state.round == 0:
            match.onlooker = _Onlooker(self.game, len(match))
        if match.onlooker is None or match.state.round > match.onlooker.round + 1:
            raise InputError('observation="opponent" follows the learner from its first round, and cannot begin later')
        if match.state.round > match.onlooker.round:
            match.onlooker.look(match, self._fixed, self._directions)
        return np.asarray(match.onlooker.seen)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        return self._with_clock(
            state, np.zeros((len(state.position), self.size - CLOCK)) if pending is None else pending
        )


class _Onlooker:
    """Measures the learner through a batch of games. A user's model is copied, so questions cannot change the game."""

    def __init__(self, game: OrderGame, size: int) -> None:
        self._game, self.round, self._twins = game, -1, list[Probe]()
        self._left = np.bincount(game.data.labels, minlength=game.n_outcomes)[None].repeat(size, axis=0)
        self._totals = self._left[0].copy()
        self._offered = np.full((size, game.n_slots), EMPTY)
        self._margins: Array = np.zeros(self._offered.shape)
        self._influence = Influence(game, size)
        self._habits = np.zeros((size, 3))  # the running means: movement after right and wrong rounds, and mistakes

    def look(self, match: Match, fixed: Array, directions: Array) -> None:
        game, size, labels = self._game, len(match), self._game.data.labels
        offered, last, erred = game.on_offer(match.state.position), np.full(size, EMPTY), np.zeros(size)
        if (played := match.last_round) is not None:
            last, erred = np.asarray(played.instances), game.learner_loss(played._replace(draws=None)).clip(0, 1)
            self._left[np.arange(size), played.outcomes] -= 1
            self._influence.note(last)
            for twin, row, label in zip(self._twins, last.tolist(), played.outcomes.tolist(), strict=False):
                twin.step(row, label)
        before, self._margins, self.round = self._margins, self._margins_at(match, offered), match.state.round
        before[offered != self._offered] = np.nan  # a row that has just entered has no past
        self._offered = offered
        self.seen = np.zeros((size, game.n_slots * ROW_ENTRIES + SUMMARY_ENTRIES), np.float32)
        _describe_margins(offered, labels, self._margins, before, len(self._totals), self.seen)
        _describe_rows(offered, labels, self._left, self._totals, last, fixed, directions, self.seen)
        rows = self.seen[:, :-SUMMARY_ENTRIES].reshape(size, game.n_slots, ROW_ENTRIES)
        self._influence.describe(offered, 1 - rows[..., 3], rows[..., -INFLUENCE_ENTRIES:])
        summary = self.seen[:, -SUMMARY_ENTRIES:]
        if played is not None:
            news = np.column_stack([summary[:, 2], summary[:, 2], erred])
            applies = np.column_stack([erred < 0.5, erred >= 0.5, np.ones(size)])
            self._habits += (1 - _MEMORY) * applies * (news - self._habits)
        summary[:, 2:5], summary[:, 5] = self._habits, erred

    def _margins_at(self, match: Match, offered: Array) -> Array:
        game, learner, labels = self._game, match.learner, self._game.data.labels
        assert learner is not None
        is_whole = game.n_slots == game.horizon
        rows = np.arange(game.horizon) if is_whole else np.unique(offered[offered != EMPTY])
        if (logits := learner.logits_at(game, match.state, rows, match.learner_memory)) is not None:
            found = margins_of_logits(logits, labels[rows])
            return found if is_whole else np.take_along_axis(found, rows.searchsorted(offered), axis=1)
        self._twins = self._twins or [probe_of(learner, game) for _ in offered]
        found = np.zeros(offered.shape)
        for twin, slots, own in zip(self._twins, offered, found, strict=True):
            rows = slots[slots != EMPTY].astype(np.int64)
            own[slots != EMPTY] = margins(twin.look(rows), labels[rows])
        return found


@compiled
def _describe_margins(offered: Array, labels: Array, now: Array, before: Array, n_classes: int, seen: Array) -> None:
    """Fills each slot's first ten entries and the summary's first three, the last with how far the margins moved."""
    for game in range(len(offered)):
        # For each class, of the rows that the learner gets right and of those that it gets wrong:
        counts, least, most = np.zeros((n_classes, 2)), np.full((n_classes, 2), np.inf), np.zeros((n_classes, 2))
        n_rows = n_wrong = logs = changes = movement = 0.0
        smallest, largest, entries = np.inf, 0.0, seen[game]
        for slot in range(offered.shape[1]):
            if offered[game, slot] != EMPTY:
                label, wrong, size = labels[offered[game, slot]], int(now[game, slot] <= 0), abs(now[game, slot])
                counts[label, wrong] += 1
                least[label, wrong], most[label, wrong] = min(least[label, wrong], size), max(most[label, wrong], size)
                smallest, largest = min(smallest, size), max(largest, size)
                n_rows, n_wrong, logs = n_rows + 1, n_wrong + wrong, logs + math.log(size + _SMALLEST_MARGIN)
                changes += abs(_change(now[game, slot], before[game, slot]))
        typical = math.exp(logs / n_rows)
        for slot in range(offered.shape[1]):
            if offered[game, slot] != EMPTY:
                label, wrong, size = labels[offered[game, slot]], int(now[game, slot] <= 0), abs(now[game, slot])
                at, change = slot * ROW_ENTRIES, _change(now[game, slot], before[game, slot])
                own_wrong, n_own = counts[label, 1], counts[label, 0] + counts[label, 1]
                entries[at], entries[at + 1] = 1, wrong
                entries[at + 2], entries[at + 3] = size / (size + 2), size / (size + typical)
                entries[at + 4] = (least[label, wrong] + _SMALLEST_MARGIN) / (size + _SMALLEST_MARGIN)
                entries[at + 5] = (size + _SMALLEST_MARGIN) / (most[label, wrong] + _SMALLEST_MARGIN)
                entries[at + 6] = size == least[label, 1] if wrong else own_wrong == 0 and size == most[label, 0]
                entries[at + 7] = math.sqrt(own_wrong / n_own)
                entries[at + 8] = math.sqrt((n_wrong - own_wrong) / max(1, n_rows - n_own))
                entries[at + 9] = change / (abs(change) + changes / n_rows + 1e-12)
                movement += abs(change) / (abs(change) + typical)
        entries[-SUMMARY_ENTRIES] = min(1, logs / n_rows / 10)
        entries[1 - SUMMARY_ENTRIES] = smallest / (largest + _SMALLEST_MARGIN)
        entries[2 - SUMMARY_ENTRIES] = math.sqrt(movement / n_rows)


@compiled
def _change(now: float, before: float) -> float:
    return 0.0 if math.isnan(before) else now - before


@compiled
def _describe_rows(
    offered: Array, labels: Array, left: Array, totals: Array, last: Array, fixed: Array, directions: Array, seen: Array
) -> None:
    """Fills each slot's entries 10 to 15, which depend on the data and not on the learner."""
    for game in range(len(offered)):
        entries, shown = seen[game], last[game]
        n_left = np.sum(left[game])
        for slot in range(offered.shape[1]):
            row = offered[game, slot]
            if row != EMPTY:
                at, label = slot * ROW_ENTRIES, labels[row]
                share = left[game, label] / n_left
                entries[at + 10] = share
                entries[at + 11] = (totals[label] - left[game, label] + share) / (len(labels) - n_left + 1) - share
                entries[at + 12], entries[at + 13] = fixed[row, 0], fixed[row, 1]
                if shown != EMPTY:
                    cosine = 0.0
                    for column in range(directions.shape[1]):
                        cosine += directions[row, column] * directions[shown, column]
                    entries[at + 14], entries[at + 15] = label == labels[shown], min(1, max(-1, cosine))
