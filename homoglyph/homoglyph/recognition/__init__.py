"""Naming the character in a glyph image."""
