"""The kinds of text that a transfer trains on, each with its loss. The recipe lists those that it mixes."""
