"""Learners side by side, as tables and as plots."""
