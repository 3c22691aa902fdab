"""The learners that the order adversary trains against. They play whole batches, far faster than a library's models."""

import math
from abc import abstractmethod

import numpy as np

from online_games import Learner, OrderGame
from online_games.interface.games import Array, Memory, Rng, Round, State, compiled
from online_games.interface.orders import with_example

_NEVER, _LOG_LEAST_DENSITY, _TIE_BREAK = -700.0, math.log(1e-9), 1e-9
_UNSEEN_CLASS = -1e300  # a logit below any seen class's, and finite so that differences are not NaN
_SCALING_SHARES = {"online": 0.55, "whole": 0.15, "none": 0.3}
_KIND_SHARES, _LABELS_ALONE_SHARE = (0.28, 0.4, 0.02, 0.15, 0.13, 0.02), 0.08


class _BatchLearner(Learner[OrderGame, Memory, Array], built_in=True):
    game_type = OrderGame
    gives_labels_alone, answers_at_once = False, True

    @abstractmethod
    def logits(self, rows: Array, memory: Memory) -> Array:
        """[batch, rows, classes], for rows [1 or batch, rows, features]."""

    def logits_at(self, game: OrderGame, state: State, instances: Array, memory: Memory) -> Array:
        logits = self.logits(game.matrix[instances][None], memory)
        if state.round == 0 and not self.answers_at_once:
            return np.full(logits.shape, -np.inf)
        if self.gives_labels_alone:
            return np.where(logits.argmax(axis=2)[..., None] == np.arange(game.n_outcomes), 0, _NEVER)
        return logits

    def act(self, game: OrderGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        predictions = game.one_hot(self.logits(game.matrix[instances][:, None], memory)[:, 0].argmax(axis=1))
        return predictions * (state.round > 0 or self.answers_at_once), memory


class Linear(_BatchLearner, built_in=True):
    """Weights for each class.

    Args:
        rule: "logistic", "passive-aggressive" or "perceptron".
        rate: The step size, or for passive-aggressive its cap.
        scaling: The features are standardised by the rows so far if it is "online", or by all if it is "whole". With
            "none" they stay as they are.
    """

    def __init__(self, rule: str, rate: float, scaling: str) -> None:
        self._rule, self._rate, self._scaling = rule, rate, scaling

    def start(self, game: OrderGame, size: int, rng: Rng) -> Memory:
        rows = game.matrix
        first = {"online": (0, 0, 0), "whole": (1, rows.mean(axis=0), rows.var(axis=0)), "none": (1, 0, 1)}
        widths = 1, rows.shape[1], rows.shape[1]
        moments = (np.full((size, 1, n), part, float) for part, n in zip(first[self._scaling], widths, strict=True))
        return np.zeros((size, game.n_outcomes, rows.shape[1])), np.zeros((size, 1, game.n_outcomes)), *moments

    def logits(self, rows: Array, memory: Memory) -> Array:
        weights = (memory[0] * self._scales(memory[2:])).swapaxes(1, 2)
        return np.asarray(rows @ weights + (memory[1] - memory[3] @ weights))

    def remember(self, game: OrderGame, state: State, played: Round, memory: Memory) -> Memory:
        rows, truth = game.matrix[played.instances][:, None], game.one_hot(played.outcomes)
        moments = with_example(memory[2:], rows, np.ones(1)) if self._scaling == "online" else memory[2:]
        logits, scaled = self.logits(rows, (*memory[:2], *moments))[:, 0], (rows - moments[1]) * self._scales(moments)
        if self._rule == "logistic":
            chances = np.exp(logits - logits.max(axis=1, keepdims=True))
            steps = self._rate * (truth - chances / chances.sum(axis=1, keepdims=True))
        else:
            towards = truth - game.one_hot(np.where(truth, -np.inf, logits).argmax(axis=1))
            lead = (logits * towards).sum(axis=1, keepdims=True)
            lengths = (scaled**2).sum(axis=2)
            needed = np.maximum(1 - lead, 0) / np.where(lengths > 0, lengths, np.inf)
            size = self._rate * (lead <= 0) if self._rule == "perceptron" else np.minimum(self._rate, needed)
            steps = towards * size
        return memory[0] + steps[:, :, None] * scaled / 2, memory[1] + steps[:, None] / 2, *moments

    def _scales(self, moments: Memory) -> Array:
        return np.asarray(np.sqrt(moments[0] / np.where(moments[2] > 1e-12, moments[2], np.inf)))


class Bayes(_BatchLearner, built_in=True):
    """Gaussian naive Bayes. Its first rounds and its ties are River's, since an attack's opening turns on them.

    Args:
        is_a_leaf: Act as a Hoeffding tree's leaf: give the classes' shares while those have been right more often,
            and pass over a feature that has no density.
    """

    answers_at_once = False

    def __init__(self, is_a_leaf: bool) -> None:
        self._is_a_leaf = is_a_leaf

    def start(self, game: OrderGame, size: int, rng: Rng) -> Memory:
        """The moments of each class, how far the shares are ahead of Bayes's rule, and each class's lead in a tie."""
        shape = size, game.n_outcomes
        return np.zeros((*shape, 1)), *np.zeros((2, *shape, game.matrix.shape[1])), np.zeros(size), np.zeros(shape)

    def logits(self, rows: Array, memory: Memory) -> Array:
        logits = _log_joint(rows, memory[0], memory[1], memory[2], memory[3] > 0, self._is_a_leaf)
        return logits if self._is_a_leaf else logits + memory[4][:, None]

    def remember(self, game: OrderGame, state: State, played: Round, memory: Memory) -> Memory:
        rows, (lead, seniority) = game.matrix[played.instances][:, None], memory[3:]
        if self._is_a_leaf:
            scores = memory[0][..., 0], self.logits(rows, (*memory[:3], 0 * lead))[:, 0]
            by_shares, by_bayes = ((each + seniority).argmax(axis=1) == played.outcomes for each in scores)
            lead = lead + by_shares - by_bayes if state.round else lead + 1
        moments = with_example(memory[:3], rows, game.one_hot(played.outcomes)[..., None])
        return *moments, lead, seniority + _TIE_BREAK * (moments[0][..., 0] > 0) / (state.round + 1)


@compiled
def _log_joint(rows: Array, counts: Array, means: Array, squares: Array, by_shares: Array, is_a_leaf: bool) -> Array:
    found = np.zeros((len(counts), counts.shape[1], rows.shape[1]))
    columns = np.ascontiguousarray(rows.transpose(0, 2, 1))
    for game in range(len(counts)):
        for label in range(counts.shape[1]):
            count, own = counts[game, label, 0], found[game, label]
            own[:] = math.log(count) if count else _UNSEEN_CLASS
            for feature in range(0 if by_shares[game] or not count else rows.shape[2]):
                variance, mean = squares[game, label, feature] / max(1, count - is_a_leaf), means[game, label, feature]
                values = columns[game % len(columns), feature]
                if variance < 1e-12:
                    own += 0 if is_a_leaf else _LOG_LEAST_DENSITY
                    continue
                peak, slope = -math.log(2 * math.pi * variance) / 2, 1 / (2 * variance)
                for row in range(len(values)):
                    density = peak - slope * (values[row] - mean) ** 2
                    own[row] += density if is_a_leaf else max(density, _LOG_LEAST_DENSITY)
    return found.transpose(0, 2, 1)


class NearestMean(_BatchLearner, built_in=True):
    """Predicts the class whose mean so far is nearest, in units of each feature's deviation."""

    def __init__(self, game: OrderGame) -> None:
        self._weights = 1 / (game.matrix.var(axis=0) + 1e-9)

    def start(self, game: OrderGame, size: int, rng: Rng) -> Memory:
        return np.zeros((size, game.n_outcomes, 1)), np.zeros((size, game.n_outcomes, game.matrix.shape[1]))

    def logits(self, rows: Array, memory: Memory) -> Array:
        means = (memory[1] / np.maximum(memory[0], 1)).swapaxes(1, 2)
        weights = means * self._weights[:, None]
        logits = rows @ weights - (means * weights).sum(axis=1, keepdims=True) / 2
        return np.asarray(np.where(memory[0].swapaxes(1, 2) > 0, logits, -1e9))

    def remember(self, game: OrderGame, state: State, played: Round, memory: Memory) -> Memory:
        truth = game.one_hot(played.outcomes)[..., None]
        return memory[0] + truth, memory[1] + truth * game.matrix[played.instances][:, None]


def random_learner(game: OrderGame, rng: Rng) -> Learner:
    kind = rng.choice(["logistic", "passive-aggressive", "perceptron", "bayes", "leaf", "mean"], p=_KIND_SHARES)
    learner: _BatchLearner
    if kind in ("bayes", "leaf"):
        learner = Bayes(kind == "leaf")
    elif kind == "mean":
        learner = NearestMean(game)
    else:
        lowest, highest = {"logistic": (-2.3, -0.5), "passive-aggressive": (-1, 0.5), "perceptron": (-1, 0)}[kind]
        learner = Linear(
            kind,
            10 ** rng.uniform(lowest, highest),
            str(rng.choice(list(_SCALING_SHARES), p=list(_SCALING_SHARES.values()))),
        )
    learner.spec, learner.gives_labels_alone = str(kind), rng.random() < _LABELS_ALONE_SHARE
    return learner
