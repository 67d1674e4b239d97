"""Plugins that put this toolkit inside other programs."""
