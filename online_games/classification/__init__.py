"""All that is particular to online binary classification."""
