"""The positional layer: a pointer network that puts the words of a sentence in order (Garneau 3.1)."""
