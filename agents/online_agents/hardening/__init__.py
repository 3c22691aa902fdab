"""`harden`: a user's torch module, trained against its own counterexamples."""
