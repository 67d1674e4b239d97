"""Recognisers of characters that they never saw, and the protocol that compares them."""
