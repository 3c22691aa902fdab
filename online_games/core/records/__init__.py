"""What is kept of a game: its rounds, its transcript, its grade, and how these are written down."""
