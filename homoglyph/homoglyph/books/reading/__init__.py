"""A reading of the book, from its files or from an engine."""
