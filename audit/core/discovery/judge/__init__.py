"""Scores whole readings, and picks the best."""
