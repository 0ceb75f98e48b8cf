"""The one exception that means "the user can fix this"."""

import sys
from importlib.util import find_spec
from unicodedata import category


class InputError(Exception):
    """A mistake in what the user gave. The message is one line: the file, the cause and the way out."""


def require(holds: bool, flag: str, value: object, wanted: str) -> None:
    """Refuse an option's value, naming it as the command line does."""
    if not holds:
        raise InputError(f"{flag} is {value!r}, and must be {wanted}.")


def require_choice(flag: str, value: object, choices: tuple[str, ...]) -> None:
    require(value in choices, flag, value, "one of " + ", ".join(choices))


def require_utf8(what: str, typed: str) -> None:
    """Python passes on the bytes of an argument that it cannot decode as surrogates."""
    if any(category(character) == "Cs" for character in typed):
        raise InputError(f"{what} holds bytes that are not UTF-8; set the terminal's encoding to UTF-8.")


def require_extra(package: str, *, extra: str) -> None:
    if find_spec(package) is None:
        pip = f"{sys.executable} -m pip"  # this one finds the installed lmgraft, and adds only what the extra lacks
        raise InputError(f'this needs the {package} package; run: {pip} install "lmgraft[{extra}]"')
