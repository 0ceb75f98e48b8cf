"""How an option is stated: once, on a field of its job's options or on a parameter of its function.

    context: int | None = option(None, "Tokens in a sequence.", least=2, group="Training")  # a field
    test: Annotated[Paths, Option("A text to score.", metavar="FILE")] = ()  # a parameter, or a shared alias

`console/commands.py` makes the flag from that. A `Literal` gives its choices, and a sequence makes it repeatable.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, Field, dataclass, field, fields
from functools import wraps
from inspect import signature
from os import PathLike
from types import UnionType
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from lmgraft.errors import require, require_choice

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    help: str
    _: KW_ONLY
    least: float | None = None
    above: float | None = None
    most: float | None = None
    group: str | None = None  # its heading in --help
    metavar: str | None = None
    flag: str | None = None  # by default, the name with hyphens
    parse: Callable[[Any], Any] | None = None  # from the text that was typed, or its list if the flag is `repeated`
    repeated: bool = False

    def flag_for(self, name: str) -> str:
        return self.flag or "--" + name.replace("_", "-")

    @property
    def range(self) -> str:
        """In words; empty if there is none."""
        if self.least is not None and self.most is not None:
            return f"from {self.least:,} to {self.most:,}"
        bounds = {"at least": self.least, "above": self.above, "at most": self.most}
        return " and ".join(f"{words} {bound:,}" for words, bound in bounds.items() if bound is not None)

    def allows(self, value: float) -> bool:
        return (
            -math.inf < value < math.inf
            and (self.least is None or value >= self.least)
            and (self.above is None or value > self.above)
            and (self.most is None or value <= self.most)
        )


@dataclass(frozen=True)
class Argument:
    """A function's parameter that the command line takes by position."""

    metavar: str
    help: str


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checks each field's range and choices. A subclass adds the rules that join several fields."""

    def __post_init__(self) -> None:
        for each in fields(self):
            _check(each.name, annotation_of(each), getattr(self, each.name))


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Checks the ranges and choices that a function's own parameters state."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        for name, value in signature(function).bind(*args, **kwargs).arguments.items():
            _check(name, function.__annotations__[name], value)
        return function(*args, **kwargs)

    return call


def _check(name: str, annotation: Any, value: Any) -> None:
    kind, how = stated(annotation)
    if isinstance(how, Option) and value is not None:
        if allowed := choices(kind):
            require_choice(how.flag_for(name), value, allowed)
        if how.range:
            require(how.allows(value), how.flag_for(name), value, how.range)


def option(default: Any, help: str, **settings: Any) -> Any:
    """A field of an `Options` class, with the settings of `Option`."""
    return field(default=default, metadata={"option": Option(help, **settings)})


def annotation_of(declared: Field[Any]) -> Any:
    return Annotated[declared.type, declared.metadata.get("option")]


def stated(annotation: Any) -> tuple[Any, Option | Argument | None]:
    """The type, and how it is given on the command line; None for what only Python can give."""
    kind, *notes = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    return kind, next((note for note in reversed(notes) if isinstance(note, Option | Argument)), None)


def alternatives(kind: Any) -> Iterator[Any]:
    """The members of a union, but for None."""
    members = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
    return (member for member in members if member is not type(None))


def choices(kind: Any) -> tuple[str, ...]:
    return tuple(choice for each in alternatives(kind) if get_origin(each) is Literal for choice in get_args(each))


def listed(value: str) -> tuple[str, ...]:
    """The names in a flag's value, parted by commas or spaces."""
    return tuple(dict.fromkeys(value.replace(",", " ").split()))


PathName = str | PathLike[str]

# What several jobs take.
Model = Annotated[PathName, Argument("MODEL", "A hub name or a folder.")]
Out = Annotated[PathName, Option("The folder to write.", metavar="DIR")]
Overwrite = Annotated[bool, Option("Replace an earlier result of lmgraft's.")]
TextField = Annotated[
    str | Sequence[str] | None,
    Option(
        "The column or key that holds the text, as in body or translation.sw; repeatable.",
        metavar="NAME",
        parse=lambda names: names if len(names) > 1 else names[0],
        repeated=True,
    ),
]
Paragraphs = Annotated[bool, Option("Empty lines part the texts, and not every line end.")]
TrustRemoteCode = Annotated[bool, Option("Run code that comes with the model.")]
Seed = Annotated[int, Option("Seed of everything random.", least=0, most=2**32 - 1)]
Device = Annotated[str, Option("auto, cpu, cuda, cuda:1, ...", group="Hardware")]
