"""Everything that touches another OCR program."""
