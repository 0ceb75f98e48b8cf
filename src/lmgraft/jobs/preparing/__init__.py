"""From raw material to a clean corpus."""
