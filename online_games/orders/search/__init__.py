"""The searches for a hard order."""
