"""Turning a model's next-token scores into text."""
