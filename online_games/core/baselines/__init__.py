"""The built-in players that every game has, and how a game names its own."""
