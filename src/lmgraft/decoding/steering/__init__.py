"""Steering a frozen model towards an attribute: words, a vector, or a label of a classifier."""
