"""Turns whatever a user offers as a player into one that fits the game."""
