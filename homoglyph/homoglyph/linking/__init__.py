"""Linking tables of names: methods, one-to-one assignment, clusters, explanations and reports."""
