"""Wrapping an engine object, so that what it returns is corrected."""
