"""Stored files, tables, progress bars, specs, worker processes and signals."""
