"""Benchmarks and the command line."""
