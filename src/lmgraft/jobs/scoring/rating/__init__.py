"""Blind rating sheets for people to fill in, and what their marks come to."""
