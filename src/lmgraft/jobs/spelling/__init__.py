"""Word suggestions, accents and spelling, with any language model."""
