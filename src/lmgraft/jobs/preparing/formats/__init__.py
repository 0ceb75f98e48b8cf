"""The text of one document, a module for each family of formats."""
