"""OCR formats: hOCR, ALTO, PAGE, the engines' own results, and tables of glyphs."""
