"""Claimed bounds: whether a learner keeps one after every round, and how what can be forced on it grows."""
