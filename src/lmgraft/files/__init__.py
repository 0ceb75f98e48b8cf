"""Users' files in, whole folders out: encodings, tables, limits, atomic output and manifests."""
