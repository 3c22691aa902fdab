"""Rollouts, and their rescue.

A rule does not look ahead, so it may teach the learner the target when another point would have kept the game going.
A promising rollout that is stuck therefore backs up a few rounds, strays from the rule, and tries again.
"""

import math
from collections.abc import Iterator, Sequence

from online_games.classification.search.rollouts.sparring import Rollout, Sparring
from online_games.core.budget import Budget
from online_games.core.rounds import Rng

_FIRST_REPORT, _WORTH_A_REPORT = 256, 1.5
_LONGEST_RESCUE = 16  # times the work of the game itself
_ROUNDING = 1e-4  # a retry may cost just what the game did, and earlier work must not decide that tie
_CHECKPOINTS, _ROUNDS_APART = 6, 8
_MEAN_ROUNDS_BACK, _MEAN_STRAY_ROUNDS, _STRAY_HEATS = 8, 2.5, (0.3, 1, 3)


class _Line:
    """A game, and copies of it as it stood after a few of its last mistakes."""

    def __init__(self, game: Sparring, promising: float, checkpoints: Sequence[Sparring] = ()) -> None:
        self.game, self._promising, self._checkpoints = game, promising, list(checkpoints)

    def show(self, move: tuple[int, int]) -> None:
        game, kept = self.game, self._checkpoints
        is_near = game.score >= self._promising - _CHECKPOINTS * _ROUNDS_APART and not game.idle_rounds
        if is_near and (not kept or len(game.moves) >= len(kept[-1].moves) + _ROUNDS_APART) and (copy := game.branch()):
            self._checkpoints = [*kept[1 - _CHECKPOINTS :], copy]
        game.show(*move)

    def play_on(self, heat: float, rng: Rng, rounds: float = math.inf) -> Iterator[Rollout]:
        game, end = self.game, len(self.game.moves) + rounds
        while len(game.moves) < end and not game.is_over and (move := game.next_move(heat, rng)):
            self.show(move)
            if len(game.moves) >= _FIRST_REPORT and len(game.moves).bit_count() == 1:
                yield game.so_far()

    @property
    def is_worth_a_rescue(self) -> bool:
        return bool(self._checkpoints) and self.game.score >= self._promising and not self.game.is_over

    def backed_up(self, rounds: int) -> "_Line":
        moves = self.game.moves
        length = len(moves) - self.game.idle_rounds - rounds
        kept = [each for each in self._checkpoints if len(each.moves) <= length] or self._checkpoints[:1]
        if (game := kept[-1].branch()) is None:
            return _Line(self.game, math.inf)
        line = _Line(game, self._promising, kept)
        for move in moves[len(game.moves) : max(0, length)]:
            line.show(move)
        return line


def roll_out(
    game: Sparring, opening: Sequence[tuple[int, int]], heat: float, promising: float, work: Budget, rng: Rng
) -> Iterator[Rollout]:
    """Yields the game so far whenever it has grown much, in case the budget ends it; and last, the whole game.

    It is rescued if its score is `promising`, until a gain has been sought for as long as the game first took.
    """
    line, began = _Line(game, promising), work.spent
    for move in opening:
        if not game.is_over:
            line.show(move)
    yield from line.play_on(heat, rng)
    allowance, last_gain, reported = work.spent - began - _ROUNDING, work.spent, line.game.score
    while line.is_worth_a_rescue and work.spent < min(last_gain + allowance, began + _LONGEST_RESCUE * allowance):
        other = line.backed_up(rng.geometric(1 / _MEAN_ROUNDS_BACK))
        yield from other.play_on(rng.choice(_STRAY_HEATS), rng, rng.geometric(1 / _MEAN_STRAY_ROUNDS))
        yield from other.play_on(heat, rng)
        last_gain = work.spent if other.game.score > line.game.score else last_gain
        line = other if other.game.score >= line.game.score else line
        if line.game.score > _WORTH_A_REPORT * reported:
            reported = line.game.score
            yield line.game.so_far()
    yield line.game.so_far()
