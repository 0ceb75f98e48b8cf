"""Makes a command of a job's public function: its flags, the flags that all share, warnings and exit status."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from inspect import Parameter
from typing import Annotated, Any, Literal, TypeVar, get_origin

import typer
from typer.core import TyperCommand

from lmgraft.console.printing import print_json, print_warnings
from lmgraft.errors import InputError
from lmgraft.files.encodings import text_encoding
from lmgraft.options import Argument, Option, alternatives, annotation_of, choices, stated
from lmgraft.training.launcher import is_follower
from lmgraft.training.tracking import track

Printer = TypeVar("Printer", bound=Callable[..., None])


@dataclass(frozen=True)
class Variant:
    """A flag that has the command call another function, as `--dry-run` does."""

    name: str
    help: str
    function: Callable[..., Any]
    printer: Callable[..., None]


class Commands(typer.Typer):
    """A job's commands. One alone is `lmgraft JOB`; several are `lmgraft JOB NAME`."""

    def __init__(self, help: str | None = None) -> None:
        super().__init__(help=help, no_args_is_help=True, rich_markup_mode=None, add_completion=False)

    def printer_of(
        self,
        function: Callable[..., Any],
        name: str | None = None,
        *,
        tracked: bool = False,
        reads_text: bool = True,
        interrupted: Callable[[Any], bool] = lambda result: False,
        variant: Variant | None = None,
    ) -> Callable[[Printer], Printer]:
        """Decorates what prints the function's result, and adds the command; the printer's docstring is its help.

        The flags are the function's annotated parameters and the fields of its `options`. After the result, a printer
        may name any of the function's parameters.
        """
        own, others = _flags(function), _flags(variant.function if variant else function)
        flags = {key: each if key in others else each.optional() for key, each in own.items()}
        flags |= {key: each.optional() for key, each in others.items() if key not in own}
        if variant:
            flags[variant.name] = _Flag(variant.name, bool, Option(variant.help), False)
        if reads_text:
            flags["encoding"] = _Flag("encoding", str, _ENCODING, None)
        if tracked:
            flags["track"] = _Flag("track", str, _TRACK, None)
        flags["json"] = _Flag("json", bool, Option("Print one JSON object."), False)

        def add(printer: Printer) -> Printer:
            def run(**typed: Any) -> None:
                values = {key: flag.value(typed[key]) for key, flag in flags.items()}
                if variant and values[variant.name]:
                    _run(variant.function, variant.printer, values)
                    return
                for key in others:
                    if variant and key not in own and values[key] != flags[key].default:
                        raise InputError(f"{flags[key].label} goes with {flags[variant.name].label}; add that.")
                if interrupted(_run(function, printer, values)):
                    raise typer.Exit(130)

            parameters = [flag.parameter() for flag in flags.values()]
            run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
            run.__annotations__ = {each.name: each.annotation for each in parameters}
            self.command(name, cls=_GroupedHelp, help=inspect.getdoc(printer), no_args_is_help=True)(run)
            return printer

        return add


_ENCODING = Option("Of files that are not Unicode, as in cp1251. Default: detected.", metavar="NAME")
_TRACK = Option("Log the run to MLflow, as in sqlite:///mlflow.db.", metavar="URI")


@dataclass(frozen=True)
class _Flag:
    name: str
    kind: Any
    how: Option | Argument
    default: Any  # MISSING if it is required

    @property
    def label(self) -> str:
        return self.how.metavar if isinstance(self.how, Argument) else self.how.flag_for(self.name)

    def optional(self) -> "_Flag":
        return _Flag(self.name, self.kind, self.how, None) if self.default is MISSING else self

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
            info = typer.Option(
                flag, help=how.help, metavar=how.metavar, rich_help_panel=how.group, case_sensitive=False
            )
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


def _flags(function: Callable[..., Any]) -> dict[str, _Flag]:
    stating: list[tuple[str, Any, Any]] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name == "options":
            stating += [(each.name, annotation_of(each), each.default) for each in fields(_options_class(function))]
        else:
            stating.append(
                (name, parameter.annotation, MISSING if parameter.default is Parameter.empty else parameter.default)
            )
    found = ((name, *stated(annotation), default) for name, annotation, default in stating)
    return {name: _Flag(name, kind, how, default) for name, kind, how, default in found if how}


def _run(function: Callable[..., Any], printer: Callable[..., None], values: dict[str, Any]) -> Any:
    flags, takes = _flags(function), inspect.signature(function).parameters
    for name, flag in flags.items():
        if flag.default is MISSING and values[name] is None:  # required by only one of a command's variants
            raise InputError(f"{flag.label} is missing; name {flag.how.help[0].lower()}{flag.how.help[1:]}")
    arguments = {name: values[name] for name in flags if name in takes}
    if options := _options_class(function):
        arguments["options"] = options(**{name: values[name] for name in flags if name not in takes})
    if "progress" in takes:
        arguments["progress"] = True
    with text_encoding(values.get("encoding")):
        result = track(function, values.get("track"))(**arguments)
    if is_follower():
        raise typer.Exit
    print_warnings(getattr(result, "warnings", ()))
    if values["json"]:
        print_json(result)
    else:
        printer(result, **{name: arguments[name] for name in list(inspect.signature(printer).parameters)[1:]})
    return result


class _GroupedHelp(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                plain = "Arguments" if parameter.param_type_name == "argument" else "Options"
                sections.setdefault(getattr(parameter, "rich_help_panel", None) or plain, []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
