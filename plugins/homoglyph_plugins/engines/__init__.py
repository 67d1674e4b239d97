"""The built-in OCR engines. Each imports its package only when it is made."""
