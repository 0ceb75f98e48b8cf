"""`evaluate`, `compare-texts` and `rate`."""
