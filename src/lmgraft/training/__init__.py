"""The one training loop, and how each kind of model is fitted with it."""
