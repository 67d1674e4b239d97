"""From scans and their reading to one table of glyphs, each with its box and its vector."""
