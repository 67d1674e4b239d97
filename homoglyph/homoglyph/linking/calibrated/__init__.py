"""The default method: a model of how OCR damages text, fitted to the two tables without labels."""
