"""`samples`: the files that the manual's examples name."""
