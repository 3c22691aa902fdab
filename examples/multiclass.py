"""A game of your own: n points in a row get the labels 0, 1 and 2, and the labels never step down."""

import itertools

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env

import online_games as og

LABELS = np.arange(3)


class Staircase(og.Game):
    """A position says which staircases agree with the labels so far."""

    n_actions = n_outcomes = len(LABELS)

    def __init__(self, points=5, horizon=8, mode="pure"):
        self.n_instances, self.horizon, self.mode = points, horizon, mode
        self.staircases = np.array(list(itertools.combinations_with_replacement(LABELS, points)))
        self.says = self.staircases.T[:, :, None] == LABELS  # [point, staircase, label]

    def first_position(self):
        return np.ones(len(self.staircases), bool)

    def legal_outcomes(self, positions, instances):
        return (positions[:, :, None] & self.says[instances]).any(axis=1)

    def action_losses(self, instances, outcomes):
        return outcomes[:, None] != LABELS

    def advance(self, positions, instances, outcomes):
        return positions & self.says[instances, :, outcomes]

    def observe(self, positions):
        """Each label's share of the votes at each point."""
        votes = np.einsum("bs,psl->bpl", positions.astype(float), self.says)
        return votes / positions.sum(axis=1)[:, None, None]

    def baselines(self, role):
        return {"plurality": og.simple_learner(plurality)} if role == "learner" else {}


def plurality(position):
    """The commonest label among the staircases that are left, as weights. A tie goes to the lowest."""
    votes = position.game.says[position.instance, position.array].sum(axis=0)
    return np.eye(len(LABELS))[votes.argmax()]


def main():
    from stable_baselines3 import PPO

    print("points  value  plurality")
    for points in (3, 4, 5, 8, 11):
        game = Staircase(points)
        print(f"{points:6}  {og.minimax_value(game):5g}  {og.worst_case(game, 'plurality').score:9g}")

    game = Staircase(5, horizon=5)
    for seat in ("Learner", "Adversary"):
        check_env(gymnasium.make(f"OnlineGames/{seat}-v0", game=game).unwrapped)

    env = gymnasium.make("OnlineGames/Adversary-v0", game=game, opponent="plurality")
    model = PPO("MlpPolicy", env, n_steps=500, batch_size=250, learning_rate=0.003, seed=0)
    untrained = og.play(game, "plurality", model).score
    played = og.play(game, "plurality", model.learn(10_000))
    print(f"PPO forces {played.score:g} mistakes, and {untrained:g} untrained")
    print(f"the most possible is {og.attack(game, 'plurality').score:g}")
    played.save("staircase.json")
    assert og.Transcript.load("staircase.json") == played


if __name__ == "__main__":
    main()
