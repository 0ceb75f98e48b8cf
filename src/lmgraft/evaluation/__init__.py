"""Scoring models and texts."""
