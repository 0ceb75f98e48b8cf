"""Wikidata analogies: extracting them, scoring an encoder on them, and teaching them to it."""
