"""The searches that cover every move, and so prove upper bounds."""
