"""Log loss as a score of your own: the worst-case regret of the Krichevsky–Trofimov forecaster of bits."""

import numpy as np
from scipy.special import xlogy

import online_games as og


class LogLossRegret(og.Score):
    """The log loss in nats, less that of the best constant forecast. Its memory is the count of each bit."""

    def start(self, game, size):
        return (np.zeros((size, 2)),)

    def update(self, game, state, played, memory):
        is_given = played.outcomes[:, None] == np.arange(2)
        counts = memory[0] + is_given
        return -np.log(played.predictions[is_given]) - least_loss(counts) + least_loss(memory[0]), (counts,)

    def bounds(self, game, rounds):
        return -game.horizon * np.log(2), np.inf


def least_loss(counts):
    return -xlogy(counts, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).sum(axis=1)


class Bits(og.Game):
    """The learner gives the chances of 0 and 1. A position counts the bits so far."""

    n_actions = n_outcomes = 2
    mode, score = "mixed", LogLossRegret()

    def __init__(self, horizon):
        self.horizon = horizon

    def first_position(self):
        return np.zeros(2, int)

    def action_losses(self, instances, outcomes):
        return outcomes[:, None] != np.arange(2)

    def advance(self, positions, instances, outcomes):
        return positions + (outcomes[:, None] == np.arange(2))


found = og.worst_case(Bits(50), og.simple_learner(lambda position: (position.array + 0.5) / (position.round + 1)))
print(f"regret: {found.score:.6f}, exact: {found.exact}")
