"""The rules of both games. Nothing here knows of solvers, players or environments."""
