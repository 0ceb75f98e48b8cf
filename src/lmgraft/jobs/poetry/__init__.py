"""Scanning verse, and writing it in a poet's manner from a model of syllables."""
