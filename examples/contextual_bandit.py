"""A contextual bandit as a game of your own: the learner sees a context, pulls an arm, and is told only its loss."""

import numpy as np

import online_games as og


class ContextualBandit(og.Game):
    """Each context has one arm without loss. An outcome names that arm, and a position holds those named so far."""

    def __init__(self, contexts, arms, horizon):
        self.n_instances, self.n_actions, self.n_outcomes, self.horizon = contexts, arms, arms, horizon

    def first_position(self):
        return np.ones((self.n_instances, self.n_outcomes), bool)

    def legal_outcomes(self, positions, instances):
        return positions[np.arange(len(positions)), instances]

    def action_losses(self, instances, outcomes):
        return outcomes[:, None] != np.arange(self.n_actions)

    def advance(self, positions, instances, outcomes):
        is_asked = instances[:, None] == np.arange(self.n_instances)
        return positions & ~(is_asked[:, :, None] & self.action_losses(instances, outcomes)[:, None])

    def signal(self, instances, actions, outcomes):
        return actions != outcomes


print("two contexts and three arms force", og.minimax_value(ContextualBandit(2, 3, horizon=6)))
