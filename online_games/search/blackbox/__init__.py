"""Attacks on learners that are too slow or too random to be asked freely."""
