"""Searches for a learner's hardest sequence, in either game."""
