"""Distances between language varieties, and telling which one a text belongs to."""
