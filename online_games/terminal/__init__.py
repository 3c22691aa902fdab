"""A person as a player, at the terminal."""
