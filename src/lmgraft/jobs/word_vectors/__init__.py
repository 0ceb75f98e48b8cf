"""`vectors`: training, aligning and translating word vectors."""
