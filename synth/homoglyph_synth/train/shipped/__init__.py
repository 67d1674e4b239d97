"""Programs that build the weights and tables that ship. Each is run with `python -m`."""
