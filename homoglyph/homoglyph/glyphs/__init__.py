"""The glyph space: fonts, the encoder, its vectors and their neighbours."""
