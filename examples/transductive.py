"""Transductive learning as a game of your own: the points come in an order that the learner knows beforehand."""

import numpy as np

import online_games as og


class Transductive(og.Game):
    """A position is the round, and then a 1 for each hypothesis that agrees with the labels so far."""

    n_actions = n_outcomes = 2

    def __init__(self, hypotheses, points):
        self.labels, self.horizon = og.hypothesis_class(hypotheses).table.T[points], len(points)

    def first_position(self):
        return np.append(0, np.ones(self.labels.shape[1], int))

    def legal_outcomes(self, positions, instances):
        return np.column_stack([self.left(positions, label).any(axis=1) for label in (0, 1)])

    def action_losses(self, instances, outcomes):
        return outcomes[:, None] != np.arange(2)

    def advance(self, positions, instances, outcomes):
        return np.column_stack([positions[:, 0] + 1, self.left(positions, outcomes[:, None])])

    def left(self, positions, labels):
        return positions[:, 1:] * (self.labels[positions[:, 0]] == labels)


for points in ([0, 1, 2, 3, 4, 5, 6], [3, 1, 5, 0, 2, 4, 6]):
    print(points, "forces", og.minimax_value(Transductive("thresholds:7", points)))
