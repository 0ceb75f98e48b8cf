"""Word vectors, bilingual dictionaries, and the alignment of one space with another."""
