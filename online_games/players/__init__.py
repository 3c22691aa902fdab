"""The baselines. Each serves as an opponent in the environments, and as a yardstick for agents."""
