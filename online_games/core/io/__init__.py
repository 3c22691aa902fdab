"""Stored files, tables, progress bars and specs."""
