"""Turns the readings that won into the manifest's groups."""
