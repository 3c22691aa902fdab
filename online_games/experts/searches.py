"""Hard sequences of losses: a beam over 0/1 losses, and a local search that may make them fractional.

With k switches, the beam plans for a switch at the end of each of k + 1 equal blocks of rounds. Another search tries
sequences in which only one path's experts escape loss, and moves that path's switches.
"""

import itertools
import math

import numpy as np

from online_games.core.budget import BYTES_PER_UNIT
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.rounds import Rng
from online_games.experts.rules import ExpertsGame
from online_games.experts.shifting import block_ends
from online_games.search.attempt import Attempt, Search, round_cost
from online_games.search.beam import Beam, Guide, trial_lengths
from online_games.search.guards import no_randomness

_SPREAD = 0.62  # of an expert's remaining loss, in units of √(rounds left); fair coins would give 0.5
_MOST_PREFIXES, _RANDOM_HALVES = 16, 6
_MUTANTS, _MUTANT_CELLS = 128, 2**20
_SWITCHING_STEPS = 8

# For the expected maximum of normal variables: their distribution function in steps of 1/64, from -4 deviations.
_FINENESS, _STRIDE = 64, 32
_NORMAL = np.array([(1 + math.erf((step / _FINENESS - 4) / math.sqrt(2))) / 2 for step in range(9 * _FINENESS)])


class LossGuide(Guide):
    """Ranks the experts by their lags, and gives loss 1 to prefixes of that ranking, to combs and to random halves.

    Losses also go to the experts that the learner trusts most. The heuristic is E[max(Z - lags)], for normal Z.
    """

    def __init__(self, game: ExpertsGame, rng: Rng, length: int | None = None) -> None:
        self._rng, self.length = rng, length or game.horizon
        ranks = np.arange(game.n_experts)
        lengths = np.unique(np.geomspace(1, max(1, game.n_experts - 1), _MOST_PREFIXES).round())
        prefixes = ranks < lengths[:, None]
        combs = np.array([ranks % 2 == 0, (ranks + 1) % 4 < 2, ranks == 0, ranks < game.n_experts // 2])
        self._by_rank = np.unique(np.concatenate([prefixes, combs, ~combs, [ranks < 0]]), axis=0)
        self.tries = len(self._by_rank) + _RANDOM_HALVES + 3
        self.heuristic_cost = 0.1 + game.n_experts / 40

    def answers(self, asked: Match) -> Array:
        gaps, weights = self._gaps(asked), asked.predictions
        assert weights is not None
        ranks = np.lexsort((-weights, gaps)).argsort(axis=1)
        trust = np.argsort(-weights, axis=1, kind="stable").argsort(axis=1)
        halves = self._rng.random((len(gaps), _RANDOM_HALVES, gaps.shape[1])) < 0.5
        trusted = np.stack([trust == 0, trust < gaps.shape[1] // 2, weights > 1 / gaps.shape[1]], axis=1)
        return np.concatenate([self._by_rank[:, ranks].swapaxes(0, 1), halves, trusted], axis=1).astype(float)

    def heuristic(self, match: Match, notes: Array) -> Array:
        deviation = _SPREAD * math.sqrt(self.length - match.state.round)
        return deviation * _expected_maximum(match.state.position / deviation, _NORMAL)

    def position_key(self, match: Match) -> Array:
        """Sorted lags. Most learners treat the experts alike, so a beam of one position's permutations is wasted."""
        return np.sort(match.state.position, axis=1)

    def _gaps(self, match: Match) -> Array:
        return match.state.position


class ShiftingGuide(LossGuide):
    """Plans for a switch at the end of each of equal blocks of rounds, and plays each block as a game of its own.

    In block j, an expert's lag is that of the best path which has reached it with j switches.
    """

    def __init__(self, game: ExpertsGame, rng: Rng, length: int | None = None) -> None:
        super().__init__(game, rng, length)
        self._ends = block_ends(self.length, game.switches)

    def heuristic(self, match: Match, notes: Array) -> Array:
        block = int(np.searchsorted(self._ends, match.state.round))  # that of the round just played
        behind, left = self._paths(match)[:, block], self._ends[block] - match.state.round
        least, deviation = behind.min(axis=1), _SPREAD * math.sqrt(left)
        if not left:
            return -least
        return np.asarray(deviation * _expected_maximum((behind - least[:, None]) / deviation, _NORMAL) - least)

    def position_key(self, match: Match) -> Array:
        """Unsorted lags, since the paths' losses in the memory are in the experts' own order."""
        return match.state.position

    def _gaps(self, match: Match) -> Array:
        return self._paths(match)[:, np.searchsorted(self._ends, match.state.round, side="right")]

    def _paths(self, match: Match) -> Array:
        assert match.score_memory is not None
        return match.score_memory[0]


def loss_guide(game: ExpertsGame, rng: Rng, length: int | None = None) -> LossGuide:
    return (ShiftingGuide if game.switches and game.has_known_score else LossGuide)(game, rng, length)


@compiled
def _expected_maximum(gaps: Array, normal: Array) -> Array:
    """E[max(Z - gaps)] for independent standard normal Z, up to a constant."""
    means, below = np.zeros(len(gaps)), np.empty(len(normal) // _STRIDE)
    for row in range(len(gaps)):
        below[:] = 1.0
        for gap in gaps[row]:
            shift = int(min(gap * _FINENESS + 0.5, len(normal)))
            for node in range((len(normal) - shift + _STRIDE - 1) // _STRIDE):
                below[node] *= normal[shift + node * _STRIDE]
        means[row] = (len(below) - below.sum()) * _STRIDE / _FINENESS
    return means


@Search
def beams_and_local_search(game: ExpertsGame, attempt: Attempt, on_grid: bool = False) -> None:
    """Ever wider beams, each followed by local search from the hardest sequence so far."""
    rng, losses, regret = np.random.default_rng(attempt.seed), np.zeros(0), -np.inf
    rules = game.replace(losses="binary") if on_grid else game
    if game.switches:
        losses, regret = _best_switching(game, attempt, rng)
    for length in trial_lengths(game):
        Beam(attempt, loss_guide(game, rng, length), 1).run("beam search")
    for power in itertools.count():
        found = Beam(attempt, loss_guide(game, rng), 4**power).run("beam search")
        if found.scores[0] > regret:
            losses, regret = found.outcomes[0], found.scores[0]
        for _ in range(4**power // 32):
            losses, regret = _polished(rules, attempt, losses, 8, rng)
            attempt.offer_sequence(None, losses, regret, "local search")
        if attempt.best.exact or 4**power > 16 * (game.horizon + 1) ** min(game.width, 8):
            return


@Search
def local_search(game: ExpertsGame, attempt: Attempt) -> None:
    """Improves the hardest sequence so far, until many steps in a row have gained nothing."""
    if attempt.best.transcript is None:
        return
    rng, losses, regret = np.random.default_rng(attempt.seed), attempt.best.transcript.losses, -np.inf
    losses = np.pad(losses, [(0, game.horizon - len(losses)), (0, 0)])
    while not attempt.best.exact:
        before = regret
        losses, regret = _polished(game, attempt, losses, 32, rng)
        if regret <= before + 1e-9:
            return
        attempt.offer_sequence(None, losses, regret, "local search")


def _best_switching(game: ExpertsGame, attempt: Attempt, rng: Rng) -> tuple[Array, float]:
    """Gives loss 1 to all but one path's experts, and hill-climbs over when that path switches, and to whom.

    A learner that is slow to forget loses most in this way, and a beam misses it, since the first rounds gain nothing.
    """
    horizon, d = game.horizon, game.n_experts
    size = int(np.clip(_MUTANT_CELLS // (horizon * d), 2, _MUTANTS // 4))
    attempt.budget.expect(6 * size * horizon * d * 8 / BYTES_PER_UNIT)
    even = block_ends(horizon, game.switches)
    count, rows = len(even), np.arange(size)
    # Between two experts, the first and the last stretch are best half as long as the others.
    halved = np.append((2 * np.arange(count - 1) + 1) * horizon // max(1, 2 * count - 2), horizon)
    ends = np.where(rows[:, None] % 2, halved, even)
    experts = (np.arange(count) % np.where(rows % 4 < 2, d, min(d, 2))[:, None] + rows[:, None] // 4) % d
    losses, regret, idle = np.zeros(0), -np.inf, 0
    for _ in range(_SWITCHING_STEPS):
        paths = [np.repeat(who, np.diff(when, prepend=0)) for who, when in zip(experts, ends, strict=True)]
        tried = (np.array(paths)[:, :, None] != np.arange(d)).astype(float)
        regrets = _regrets(attempt, tried)
        best, idle = int(regrets.argmax()), idle + 1
        if regrets[best] > regret + 1e-9:
            losses, regret, idle = tried[best], float(regrets[best]), 0
            attempt.offer_sequence(None, losses, regret, "search over switches")
        if idle == 2:
            break
        ends, experts = ends[[best] * size], experts[[best] * size]  # row 0 stays as it is
        shifts = rng.standard_normal((size - 1, count - 1)) * horizon / count * 2 ** rng.uniform(-6, -1, (size - 1, 1))
        ends[1:, :-1] = np.sort(np.clip(ends[1:, :-1] + np.rint(shifts).astype(int), 0, horizon), axis=1)
        experts[rows[1::4], rng.integers(count, size=len(rows[1::4]))] = rng.integers(d, size=len(rows[1::4]))
    return losses, regret


def _polished(game: ExpertsGame, attempt: Attempt, losses: Array, steps: int, rng: Rng) -> tuple[Array, float]:
    """Local search. Each step tries small changes singly, and together those that helped in the step before."""
    size = int(np.clip(_MUTANT_CELLS // losses.size, 2, _MUTANTS))
    attempt.budget.expect(6 * size * losses.nbytes / BYTES_PER_UNIT)
    regret, combined = float(_regrets(attempt, losses[None])[0]), np.zeros((0, *losses.shape))
    for _ in range(steps):
        mutants = _mutants(losses, size, game.losses == "binary", rng)
        tried = np.concatenate([mutants, combined])
        regrets = _regrets(attempt, tried)
        helpful = np.argsort(-regrets[:size])[: min(16, int((regrets[:size] > regret + 1e-9).sum()))]
        combined = np.clip(losses + (mutants[helpful] - losses).cumsum(axis=0)[1:], 0, 1)
        if regrets.max() > regret + 1e-9:
            losses, regret = tried[regrets.argmax()], float(regrets.max())
    return losses, regret


def _mutants(losses: Array, size: int, binary: bool, rng: Rng) -> Array:
    """Copies with one loss changed, some loss moved to another round, a round changed, or two rounds swapped."""
    horizon, n_experts = losses.shape
    mutants = losses[None].repeat(size, axis=0)
    rows, kinds = np.arange(size), rng.integers(5, size=size)
    rounds, experts = rng.integers(horizon, size=size), rng.integers(n_experts, size=size)
    others = (rounds + rng.choice([-1, 1], size) * rng.geometric(0.4, size)) % horizon
    amounts = np.ones(size) if binary else np.minimum(1, 2 ** rng.uniform(-5, 2, size))
    old = losses[rounds, experts]
    change = np.clip(old + np.where(rng.random(size) < old, -amounts, amounts), 0, 1) - old

    mutants[rows, rounds, experts] += change * (kinds < 3)
    mutants[rows, others, experts] -= change * ((kinds == 1) | (kinds == 2))
    whole, swapped = kinds == 3, kinds == 4
    towards = rng.random((int(whole.sum()), n_experts)) < 0.5
    mutants[rows[whole], rounds[whole]] += amounts[whole, None] * (towards - losses[rounds[whole]])
    mutants[rows[swapped], rounds[swapped]] = losses[others[swapped]]
    mutants[rows[swapped], others[swapped]] = losses[rounds[swapped]]
    return mutants.clip(0, 1)


def _regrets(attempt: Attempt, sequences: Array) -> Array:
    """The learner's regret on each sequence [sequences, rounds, experts]."""
    game = attempt.game
    attempt.budget.charge(300 + game.horizon * round_cost(game, 2 * len(sequences)))
    match, regrets = attempt.start(len(sequences)), np.zeros(len(sequences))
    for losses in np.ascontiguousarray(sequences.swapaxes(0, 1)):
        match.play_on(no_randomness(attempt.learner))
        regrets += match.answer(losses, None).gains
    return regrets
