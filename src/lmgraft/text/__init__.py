"""Corpora, their splits, and the units that text is cut into."""
