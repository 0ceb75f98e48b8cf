"""Makes a command of a job's public function: its flags, the flags that all share, warnings and exit status."""

import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import typer
from typer.core import TyperCommand

from lmgraft.console.flags import Flag, arguments_for, flags_of
from lmgraft.console.printing import print_json, print_warnings
from lmgraft.errors import InputError
from lmgraft.files.encodings import text_encoding
from lmgraft.options import Option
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
    strict: bool = False  # refuse the flags that this function does not take, rather than ignore them


class Commands(typer.Typer):
    """A job's commands. With `help` they are a group, `lmgraft JOB NAME`; without, the only one is `lmgraft JOB`."""

    def __init__(self, help: str | None = None) -> None:
        super().__init__(help=help, no_args_is_help=True, rich_markup_mode=None, add_completion=False)

    def printer_of(
        self,
        function: Callable[..., Any],
        name: str | None = None,
        *,
        tracked: bool = False,
        reads_text: bool = True,
        streams: bool = False,
        interrupted: Callable[[Any], bool] = lambda result: False,
        failed: Callable[[Any], bool] = lambda result: False,
        variant: Variant | None = None,
    ) -> Callable[[Printer], Printer]:
        """Decorates what prints the function's result, and adds the command; the printer's docstring is its help.

        The flags are the function's annotated parameters and the fields of its `options`. After the result, a printer
        may name any of the function's parameters. One that `streams` takes no result: unless --json is given, it does
        the function's work itself, and prints as it goes. A function that prints as it goes takes `printing`.
        """
        own, others = flags_of(function), flags_of(variant.function if variant else function)
        flags = {key: each if key in others else each.optional() for key, each in own.items()}
        flags |= {key: each.optional() for key, each in others.items() if key not in own}
        if variant:
            flags[variant.name] = Flag(variant.name, bool, Option(variant.help), False)
        if reads_text:
            flags["encoding"] = Flag("encoding", str, _ENCODING, None)
        if tracked:
            flags["track"] = Flag("track", str, _TRACK, None)
        if inspect.signature(function).return_annotation is not None:
            flags["json"] = Flag("json", bool, Option("Print one JSON object."), False)

        def add(printer: Printer) -> Printer:
            def run(**typed: Any) -> None:
                values = {key: flag.value(typed[key]) for key, flag in flags.items()}
                with text_encoding(values.get("encoding")):
                    if variant and _is_chosen(variant, own, flags, values):
                        _run(variant.function, variant.printer, values)
                    elif streams and not values["json"]:
                        printer(**_named_by(printer, arguments_for(function, values)))
                    elif interrupted(result := _run(function, printer, values)):
                        raise typer.Exit(130)
                    elif failed(result):
                        raise typer.Exit(1)

            parameters = [flag.parameter() for flag in flags.values()]
            run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
            run.__annotations__ = {each.name: each.annotation for each in parameters}
            self.command(name, cls=_Command, help=inspect.getdoc(printer), no_args_is_help=True)(run)
            return printer

        return add


_ENCODING = Option("Of files that are not Unicode, as in cp1251. Default: detected.", metavar="NAME")
_TRACK = Option("Log the run to MLflow, as in sqlite:///mlflow.db.", metavar="URI")


def _is_chosen(variant: Variant, own: dict[str, Flag], flags: dict[str, Flag], values: dict[str, Any]) -> bool:
    """Refuses a flag that belongs only to the function that was not chosen."""
    chosen, switch, others = values[variant.name], flags[variant.name].label, flags_of(variant.function)
    for key in (key for key, flag in flags.items() if values[key] != flag.default):
        if not chosen and key in others and key not in own:
            raise InputError(f"{flags[key].label} goes with {switch}; add that, or leave it out.")
        if chosen and variant.strict and key in own and key not in others:
            raise InputError(f"{flags[key].label} does not go with {switch}; leave one of them out.")
    return chosen


def _named_by(printer: Callable[..., None], arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name in inspect.signature(printer).parameters}


def _run(function: Callable[..., Any], printer: Callable[..., None], values: dict[str, Any]) -> Any:
    arguments = arguments_for(function, values)
    result = track(function, values.get("track"))(**arguments)
    if is_follower():
        raise typer.Exit
    print_warnings(getattr(result, "warnings", ()))
    if values.get("json"):
        print_json(result)
    else:
        printer(result, **_named_by(printer, arguments))
    return result


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Click would keep the last of two values, and drop the first in silence."""
        given = [] if ctx.resilient_parsing else self.make_parser(ctx).parse_args(list(args))[2]
        for flag, times in Counter[Any](given).items():
            if times > 1 and not flag.multiple and (flag.secondary_opts or not flag.is_flag):
                names = " or ".join(flag.opts + flag.secondary_opts)
                raise InputError(f"{names} is given {times} times, and takes one value; give it once.")
        return super().parse_args(ctx, args)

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
