"""Attacks that look inside a torch learner."""
