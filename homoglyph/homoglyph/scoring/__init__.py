"""Scoring readings against the truth, and comparing them."""
