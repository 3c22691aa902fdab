"""Games with partial or late feedback, and their grades and values from the definitions, in plain Python."""

import functools
import itertools
import zlib

import numpy as np
from scipy.optimize import linprog

import online_games as og


class Tabled(og.Game):
    """A seeded random game. A position is one of three states, and rules out some moves."""

    n_instances = n_actions = n_outcomes = 2

    def __init__(self, seed, horizon, mode, delay=0, oblivious=False, regret=False):
        rng = np.random.default_rng(seed)
        self.horizon, self.mode, self.delay, self.oblivious = horizon, mode, delay, oblivious
        self.score = og.Regret() if regret else og.Mistakes()
        self.losses, self.signals = rng.integers(5, size=(2, 2, 2)) / 4, rng.integers(2, size=(2, 2, 2))
        self.after, self.forbidden = rng.integers(3, size=(3, 2, 2)), rng.integers(5, size=(3, 2))

    def first_position(self):
        return np.zeros(1, np.int64)

    def legal_outcomes(self, positions, instances):
        return self.forbidden[positions[:, 0], instances][:, None] != np.arange(2)

    def action_losses(self, instances, outcomes):
        return self.losses[instances, outcomes]

    def advance(self, positions, instances, outcomes):
        return self.after[positions[:, 0], instances, outcomes][:, None]

    def observe(self, positions):
        return positions / 2


class Signalled(Tabled):
    def signal(self, instances, actions, outcomes):
        return self.signals[instances, actions, outcomes]


def moves_after(game, moves):
    state = functools.reduce(lambda state, move: game.after[(state, *move)], moves, 0)
    return [(x, y) for x in range(2) for y in range(2) if game.forbidden[state, x] != y]


def sequences(game, moves=()):
    if len(moves) == game.horizon:
        return [moves]
    return [whole for move in moves_after(game, moves) for whole in sequences(game, (*moves, move))]


def told(game, moves, actions):
    """The rounds that the learner has heard of, each as (instance, action, signal)."""
    rounds = list(zip(moves, actions, strict=True))[: max(0, len(moves) - game.delay)]
    return tuple((x, a, int(game.signals[x, a, y]) if isinstance(game, Signalled) else y) for (x, y), a in rounds)


def score(game, moves, actions):
    best = min(sum(game.losses[x, y, a] for x, y in moves) for a in range(2)) if game.score == og.Regret() else 0
    return sum(game.losses[x, y, a] for (x, y), a in zip(moves, actions, strict=True)) - best


def random_rule(seed, pure):
    """The chance of action 1, as a seeded function of what was told and of the instance."""

    def chance(heard, instance):
        number = zlib.crc32(repr((seed, heard, instance)).encode()) // 7
        return number % 2 if pure else number % 5 / 4

    return chance


class RuleLearner(og.Learner):
    def __init__(self, rule):
        self.rule = rule

    def start(self, game, size, rng):
        return (np.zeros((size, 0, 3), np.int64),)

    def act(self, game, state, instances, memory, rng):
        heard = [tuple(map(tuple, rounds)) for rounds in memory[0].tolist()]
        chances = np.array(list(map(self.rule, heard, instances.tolist())), float)
        return np.column_stack([1 - chances, chances]), memory

    def remember(self, game, state, played, memory):
        actions = played.predictions.argmax(axis=1) if played.draws is None else played.draws
        latest = np.column_stack([played.instances, actions, played.outcomes])
        return (np.concatenate([memory[0], latest[:, None]], axis=1),)


def expected(game, rule, options, moves=(), actions=()):
    """The mean score when the adversary picks the best of `options(moves)` in each round."""
    if len(moves) == game.horizon:
        return score(game, moves, actions)

    def after(move):
        chance = rule(told(game, moves, actions), move[0])
        draws = [(action, weight) for action, weight in enumerate([1 - chance, chance]) if weight]
        return sum(weight * expected(game, rule, options, (*moves, move), (*actions, a)) for a, weight in draws)

    return max(map(after, options(moves)))


def worst_case(game, rule):
    if not game.oblivious:
        return expected(game, rule, functools.partial(moves_after, game))
    return max(expected(game, rule, lambda moves, whole=whole: [whole[len(moves)]]) for whole in sequences(game))


def pure_value(game, plays=((),), actions=()):
    """`plays` are the sequences so far that the learner cannot tell apart."""
    if len(actions) == game.horizon:
        return max(score(game, moves, actions) for moves in plays)

    def after(instance, action):
        longer = [(*moves, move) for moves in plays for move in moves_after(game, moves) if move[0] == instance]
        heard = {moves: told(game, moves, (*actions, action)) for moves in longer}
        alike = [[moves for moves in longer if heard[moves] == each] for each in set(heard.values())]
        return max(pure_value(game, each, (*actions, action)) for each in alike)

    return max(min(after(instance, action) for action in range(2)) for instance in range(2))


def mixed_value_of_two_rounds(game):
    """The value of the matrix game between every deterministic learner and every deterministic adversary."""
    plans = [
        (first, replies)
        for first in moves_after(game, ())
        for replies in itertools.product(moves_after(game, (first,)), repeat=2)
        if not game.oblivious or replies[0] == replies[1]
    ]
    payoffs = set()
    for openings, later in itertools.product(itertools.product(range(2), repeat=2), range(2**8)):
        row = []
        for first, replies in plans:
            action = openings[first[0]]
            heard = told(game, (first,), (action,))
            question = 4 * first[0] + 2 * (heard[0][2] if heard else 0) + replies[action][0]
            row.append(score(game, (first, replies[action]), (action, later >> question & 1)))
        payoffs.add(tuple(row))
    matrix = np.array(sorted(payoffs)).T
    count = matrix.shape[1]
    at_most, bounds = np.column_stack([matrix, -np.ones(len(matrix))]), [(0, 1)] * count + [(None, None)]
    return linprog([0] * count + [1], at_most, np.zeros(len(matrix)), [[1] * count + [0]], [1], bounds).fun
