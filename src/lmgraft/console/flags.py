"""From the options that a function states to Typer's parameters, and from what was typed to its arguments."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from inspect import Parameter
from os import PathLike
from typing import Annotated, Any, Literal, get_origin

import typer

from lmgraft.errors import InputError
from lmgraft.options import Argument, Option, alternatives, annotation_of, choices, stated


@dataclass(frozen=True)
class Flag:
    name: str
    kind: Any
    how: Option | Argument
    default: Any  # MISSING if it is required

    @property
    def label(self) -> str:
        return self.how.metavar if isinstance(self.how, Argument) else self.how.flag_for(self.name)

    def optional(self) -> "Flag":
        return Flag(self.name, self.kind, self.how, None) if self.default is MISSING else self

    def parameter(self) -> Parameter:
        """As Typer wants it."""
        how, kind, default = self.how, self._typed_kind(), self.default
        if default is MISSING:
            default = Parameter.empty
        elif get_origin(kind) is list:
            default = None
        elif isinstance(default, tuple):
            default = ",".join(map(str, default)) or None
        if isinstance(how, Argument):
            info = typer.Argument(metavar=how.metavar, help=how.help, case_sensitive=False)
        else:
            flag = f"{self.label}/--no-{self.label[2:]}" if kind is bool and default is not False else self.label
            metavar = how.metavar or ("PATH" if PathLike[str] in alternatives(self.kind) else None)
            info = typer.Option(flag, help=how.help, metavar=metavar, rich_help_panel=how.group, case_sensitive=False)
        return Parameter(self.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info])

    def value(self, typed: Any) -> Any:
        if typed is None:
            return self.default
        return self.how.parse(typed) if isinstance(self.how, Option) and self.how.parse else typed

    def _typed_kind(self) -> Any:
        if isinstance(self.how, Option) and self.how.parse:
            return list[str] if self.how.repeated else str
        members = list(alternatives(self.kind))
        if any(get_origin(each) in (Iterable, Sequence, list, tuple) for each in members):
            return list[str]
        if allowed := choices(self.kind):
            return Literal[allowed]
        return next((each for each in members if each in (bool, int, float)), str)


def _options_class(function: Callable[..., Any]) -> Any:
    parameter = inspect.signature(function).parameters.get("options")
    return parameter and next(filter(is_dataclass, alternatives(parameter.annotation)))


def flags_of(function: Callable[..., Any]) -> dict[str, Flag]:
    stating: list[tuple[str, Any, Any]] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name == "options":
            stating += [(each.name, annotation_of(each), each.default) for each in fields(_options_class(function))]
        else:
            stating.append(
                (name, parameter.annotation, MISSING if parameter.default is Parameter.empty else parameter.default)
            )
    found = ((name, *stated(annotation), default) for name, annotation, default in stating)
    return {name: Flag(name, kind, how, default) for name, kind, how, default in found if how}


def arguments_for(function: Callable[..., Any], values: dict[str, Any]) -> dict[str, Any]:
    flags, takes = flags_of(function), inspect.signature(function).parameters
    for name, flag in flags.items():
        if flag.default is MISSING and values[name] is None:  # required by only one of a command's variants
            raise InputError(f"{flag.label} is missing; name {flag.how.help[0].lower()}{flag.how.help[1:]}")
    arguments = {name: values[name] for name in flags if name in takes}
    if options := _options_class(function):
        arguments["options"] = options(**{name: values[name] for name in flags if name not in takes})
    if "progress" in takes:
        arguments["progress"] = True
    if "printing" in takes:  # it prints its result itself, as that grows
        arguments["printing"] = not values["json"]
    return arguments
