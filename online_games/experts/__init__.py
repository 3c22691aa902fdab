"""All that is particular to prediction with expert advice."""
