"""The verdicts as tables, findings and a summary."""
