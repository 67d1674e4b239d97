"""The `homoglyph` command, which only parses, calls and prints."""
