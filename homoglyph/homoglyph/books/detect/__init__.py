"""From the glyph table to a verdict on each glyph: whether it is misread, and what to write."""
