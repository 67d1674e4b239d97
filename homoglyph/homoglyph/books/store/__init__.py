"""The folder that `flag` writes."""
