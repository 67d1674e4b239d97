"""Synthetic data: name sources, rendering, degradation and training."""
