"""Lists of names to render: where they come from, and a seeded sample of each."""
