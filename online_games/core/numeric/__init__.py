"""Arrays, compiled loops and formulas that know nothing of games."""
