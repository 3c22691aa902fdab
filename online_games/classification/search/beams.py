"""Beams over points and labels: wide ones that find hard sequences, and pruned ones that prove a worst case."""

import itertools
import math

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.classification.search.mistakes import contradict, mistakes_suffice
from online_games.core.budget import charge
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.bitsets import sizes
from online_games.core.players import Learner
from online_games.core.rounds import Rng, Round
from online_games.core.scores import Mistakes
from online_games.search.attempt import Attempt, Search
from online_games.search.beam import Beam, prove_by_pruning, trial_lengths
from online_games.search.plain_beams import PlainGuide

_WEIGHT_OF_ROOM = 0.8  # under 1, so that a mistake that halves the version space ranks above doing nothing
_MOST_ROUNDS, _MOST_POINTS = 20, 16  # past these, `by_rounds_left` would only double the time of a failed exact search


class LabelGuide(PlainGuide):
    """Tries both labels, or only the one that contradicts. Positions of equal score are ranked at random."""

    _game: FiniteGame

    def __init__(self, game: FiniteGame, learner: Learner, rng: Rng, only_mistakes: bool, width: int) -> None:
        super().__init__(game, rng, width)
        self._learner, self.tries, self.may_stop = learner, 1 if only_mistakes else 2, not game.is_agnostic

    def answers(self, asked: Match) -> Array:
        return contradict(asked) if self.tries == 1 else super().answers(asked)

    def ceiling(self, match: Match) -> Array | None:
        bound = self._learner.guarantee_from(self._game, match.state, match.learner_memory)
        return None if bound is None else np.minimum(bound, self._game.horizon - match.state.round)


class RoomGuide(LabelGuide):
    """Prefers positions that leave the adversary the most room: in the realizable game, large version spaces."""

    def heuristic(self, match: Match, notes: Array) -> Array:
        charge(match.state.position.nbytes / (50 if self._game.noise else 1000))
        return _WEIGHT_OF_ROOM * self._room(match) + super().heuristic(match, notes)

    def _room(self, match: Match) -> Array:
        """About how much more the adversary could force on a good learner."""
        game, position = self._game, match.state.position
        if game.is_agnostic:  # the potential of exponential weights, tuned to the rounds left
            rate = math.sqrt(8 * math.log(len(game.hypotheses) + 1) / (self.length - match.state.round))
            return np.log(np.exp(-rate * position).sum(axis=1)) / rate
        if game.noise:  # each wrong label that a hypothesis can still survive is worth two mistakes
            spare = game.allowed_errors - position.astype(float)
            return game.coin_loss * np.log2(np.where(spare < 0, 0, 4**spare).sum(axis=1))
        return game.coin_loss * np.log2(sizes(position))


class BalanceGuide(LabelGuide):
    """Prefers sequences whose mistakes cancel out, so that Σ ±(x, 1) is short. They teach a linear learner least."""

    def first_notes(self) -> Array:
        return np.zeros((1, self._game.hypotheses.features.shape[1] + 1))

    def noted(self, notes: Array, played: Round) -> Array:
        charge(notes.size / 50)
        examples = np.column_stack([self._game.hypotheses.features[played.instances], np.ones(len(notes))])
        return np.asarray(notes + (played.outcomes - played.predictions)[:, None] * examples)

    def heuristic(self, match: Match, notes: Array) -> Array:
        lengths = (notes**2).sum(axis=1)
        return np.asarray(super().heuristic(match, notes) - lengths / (1e-12 + lengths.max()))


@Search
def greedy_beam(game: FiniteGame, attempt: Attempt) -> None:
    """Takes the mistake that leaves the adversary the most room."""
    guide = RoomGuide(game, attempt.learner, np.random.default_rng(attempt.seed), not game.is_agnostic, 1)
    Beam(attempt, guide, 1).run("greedy play")


@Search
def beams(game: FiniteGame, attempt: Attempt) -> None:
    """Ever wider beams under each guide that suits the learner."""
    learner, rng = attempt.learner, np.random.default_rng(attempt.seed)
    styles = [(RoomGuide, True), (LabelGuide if learner.reads_position else BalanceGuide, True)]
    if not mistakes_suffice(game, learner):
        styles.append((RoomGuide, False))
    for length in trial_lengths(game) if game.is_agnostic else ():
        trial = RoomGuide(game, learner, rng, False, 1)
        trial.length = length
        Beam(attempt, trial, 1).run("beam search")
    for width in (4**power for power in itertools.count()):
        for guide, only_mistakes in list(styles):
            made = guide(game, learner, rng, only_mistakes, width)
            if (
                Beam(attempt, made, width).run("beam search").complete and made.asks_everything
            ):  # a wider beam would find no more
                styles = [style for style in styles if style[1] != only_mistakes]
            if attempt.best.exact or not styles:
                return


def can_prune(game: Game, learner: Learner) -> bool:
    if not isinstance(game, FiniteGame) or learner.users_code:
        return False
    memory = learner.start(game, 1, np.random.default_rng(0))
    return (
        game.score == game.step_score == Mistakes() and learner.guarantee_from(game, game.start(), memory) is not None
    )


@Search
def by_pruning(game: FiniteGame, attempt: Attempt) -> None:
    """The exact search that drops each position from which the learner's guarantee rules out a harder sequence."""
    if can_prune(game, learner := attempt.learner):
        guide = RoomGuide(game, learner, np.random.default_rng(0), mistakes_suffice(game, learner), game.n_instances)
        prove_by_pruning(attempt, guide, "search pruned by the learner's guarantee")


class _RoundsLeftGuide(RoomGuide):
    def ceiling(self, match: Match) -> Array:
        return np.full(len(match), self._game.horizon - match.state.round)


def rounds_left_can_prune(game: Game, learner: Learner) -> bool:
    if not isinstance(game, FiniteGame) or mistakes_suffice(game, learner):
        return False
    is_small = game.horizon <= _MOST_ROUNDS and game.hypotheses.n_points <= _MOST_POINTS
    return is_small and game.mode == "pure" and game.score == game.step_score == Mistakes()


@Search
def by_rounds_left(game: FiniteGame, attempt: Attempt) -> None:
    """The exact search for a short game against a learner whose positions do not merge.

    A sequence with more than k mistakes in T rounds has fewer than T − k rounds without one, and so have its first
    rounds. Those are far fewer than all sequences. Each k from T − 1 down is refuted in turn, and lowers the bound.
    """
    if not rounds_left_can_prune(game, attempt.learner):
        return
    guide = _RoundsLeftGuide(game, attempt.learner, np.random.default_rng(0), False, game.hypotheses.n_points)
    prove_by_pruning(attempt, guide, "search pruned by the rounds left", from_above=True)
