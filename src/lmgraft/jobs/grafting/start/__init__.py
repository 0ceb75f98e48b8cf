"""Where a graft starts: the embeddings and the head that training begins with."""
