"""Training methods, and the loop that runs, saves and resumes them."""
