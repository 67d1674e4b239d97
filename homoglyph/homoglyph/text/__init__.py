"""Characters and scripts: what is common, and what counts as the same."""
