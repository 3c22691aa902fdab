"""Train an adversary against Halving, and see how near it comes to the hardest sequence there is."""

import online_agents
import online_games as og

game = og.ClassificationGame("intervals:11")
run = online_agents.train(game, "adversary", opponent="halving", seed=0)

print(f"forced {run.score:g} mistakes; the most possible is {run.optimum:g}")
print("points:", run.transcript.instances)
print("labels:", run.transcript.labels)
run.transcript.save("hard_sequence.json")
og.draw(run.transcript, "hard_sequence.png")
