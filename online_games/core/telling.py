"""What follows from a game's rules about what its players are told."""

from typing import Any

import numpy as np

from online_games.core.inspection.reachable import is_users
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Round
from online_games.core.rules import Rules


class Telling(Rules):
    """A part of `Game`. The built-in games replace some of its defaults."""

    is_simultaneous = False  # True if the adversary gives its outcome without seeing the prediction
    silence: int | None = None  # the signal that tells nothing, if every other signal is the outcome
    shows_told_position = False  # True if `told_position` gives a learner a position under partial feedback

    @property
    def has_partial_feedback(self) -> bool:
        """Whether the learner is told a signal in place of the outcome."""
        return type(self).signal is not Rules.signal

    @property
    def hides_feedback(self) -> bool:
        """Whether feedback is partial or late. No theorem or solver of the plain game then applies."""
        return self.delay > 0 or self.has_partial_feedback

    @property
    def has_chance(self) -> bool:
        """Whether an expected score needs a mean over the draws, since they decide signals or a user's score."""
        return self.mode == "sampled" and (self.has_partial_feedback or is_users(type(self.score)))

    def told_loss(self, signals: Array) -> Array:
        """[batch]: the part of the learner's loss that its signals show."""
        return np.zeros(len(signals))

    def told_position(self, positions: Array, told: Round) -> Array:
        """What the positions of the rounds told so far become, after a round that holds signals as its outcomes."""
        raise NotImplementedError

    def shown_to_adversary(self, predictions: Array) -> Array:
        """The predictions, or even weights in their place if the adversary may not see them."""
        is_hidden = self.is_simultaneous or self.oblivious
        return np.full(predictions.shape, 1 / self.n_actions) if is_hidden else predictions

    def feedback_text(self, kind: str = "full") -> str:
        """What `str` adds about the feedback and the adversary."""
        text = f", {kind} feedback" * (kind != "full") + f", delay {self.delay}" * (self.delay > 0)
        return text + f", {'oblivious' if self.oblivious else 'adaptive'} adversary" * self.has_chance


def feedback_settings(game: Rules, kind: str = "full") -> dict[str, Any]:
    """A built-in game's settings of feedback, where they differ from the defaults."""
    settings = {"feedback": kind != "full" and kind, "delay": int(game.delay), "oblivious": bool(game.oblivious)}
    return {name: value for name, value in settings.items() if value}
