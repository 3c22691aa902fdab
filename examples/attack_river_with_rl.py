"""Trains an adversary that sees what a River model would predict, and plays it against the model."""

from river import linear_model

import online_agents
import online_games as og

game = og.ClassificationGame("conjunctions:3", horizon=60)
model = linear_model.Perceptron()

# Without the searches, RL alone finds the sequence.
run = online_agents.train(game, "adversary", model, steps=12_000, search=False)

print(f"random examples force {og.play(game, model, 'random').score:g} mistakes")
print(f"the untrained network forces {run.to_dict()['beside']['untrained network']:g}")
print(f"the trained adversary forces {og.play(game, model, run.agent).score:g}")
