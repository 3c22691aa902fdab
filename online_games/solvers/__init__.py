"""Dimensions, game values and best responses."""
