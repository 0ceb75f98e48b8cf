"""A model of a language from its word vectors and a dictionary, with no text of that language (Garneau 3.1)."""
