"""The one exception that means "the user can fix this"."""


class InputError(Exception):
    """A mistake in what the user gave. The message is one line: the file, the cause and the way out."""
