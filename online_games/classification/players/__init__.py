"""The built-in learners and adversaries of classification."""
