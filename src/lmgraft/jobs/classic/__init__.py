"""Training the classic language models from nothing, or from an earlier stage."""
