"""Classification games as text and as pictures."""
