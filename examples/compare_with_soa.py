"""Write a learner in one line, train another, and grade both beside SOA."""

import online_agents
import online_games as og

game = og.ClassificationGame("intervals:5")
cautious = og.simple_learner(lambda position: position.version_space[:, position.instance].all())
trained = online_agents.train(game, "learner", seed=0).agent

print(online_agents.compare(game, {"soa": "soa", "cautious": cautious, "trained": trained}))
