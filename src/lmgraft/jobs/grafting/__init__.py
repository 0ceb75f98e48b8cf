"""The main job: a new vocabulary, table and translation layers on a pretrained core (Garneau 3.1)."""
