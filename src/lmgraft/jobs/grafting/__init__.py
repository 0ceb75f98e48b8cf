"""The main job: a new vocabulary, table and translation layers on a pretrained backbone (Garneau 3.1)."""
