"""The one exception that means "the user can fix this"."""


class InputError(Exception):
    """A mistake in what the user gave. The message is one line: the file, the cause and the way out."""


def require(holds: bool, flag: str, value: object, wanted: str) -> None:
    """Refuse an option's value, naming it as the command line does."""
    if not holds:
        raise InputError(f"{flag} is {value!r}, and must be {wanted}.")


def require_choice(flag: str, value: object, choices: tuple[str, ...]) -> None:
    require(value in choices, flag, value, "one of " + ", ".join(choices))
