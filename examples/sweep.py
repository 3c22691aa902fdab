"""Sweep sizes and seeds into one table and one figure: how many mistakes chance forces on three learners."""

import pandas as pd
from matplotlib.figure import Figure

import online_agents
import online_games as og

frames = []
for size in (7, 15, 31, 63):
    game = og.ClassificationGame(f"thresholds:{size}", horizon=40)
    for seed in range(3):
        result = online_agents.compare(
            game, ["soa", "consistent", "perceptron"], ["contrarian"], episodes=50, seed=seed, search=False
        )
        frames.append(result.to_frame("episodes").assign(size=size, seed=seed))

episodes = pd.concat(frames, ignore_index=True)
table = episodes.groupby(["learner", "size"])["score"].agg(["mean", "sem", "count"])
table.to_csv("sweep.csv")
print(table.round(2))

figure = Figure((5, 3.5), layout="constrained")
axes = figure.add_subplot(xlabel="points", ylabel="mean mistakes in 40 rounds", xscale="log")
for learner, rows in table.reset_index().groupby("learner"):
    axes.errorbar(rows["size"], rows["mean"], rows["sem"], marker="o", capsize=3, label=learner)
axes.legend(title="± one standard error")
figure.savefig("sweep.png")
