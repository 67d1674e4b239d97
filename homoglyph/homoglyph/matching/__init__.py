"""Distances between strings, search, and the linking of tables."""
