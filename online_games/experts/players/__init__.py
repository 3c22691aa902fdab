"""The built-in learners and adversaries of the experts game."""
