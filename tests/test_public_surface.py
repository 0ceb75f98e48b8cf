"""What users may rely on. A line of public_surface.txt is never changed or removed; new names get new lines."""

import dataclasses
import inspect
import typing
from pathlib import Path

import typer

import lmgraft
from lmgraft.cli import app


def keys(kind, path):
    """The fields below a result or options class, which are its JSON keys, and their choices."""
    if dataclasses.is_dataclass(kind):
        for name, inner in typing.get_type_hints(kind).items():
            yield f"{path}.{name}"
            yield from keys(inner, f"{path}.{name}")
    for inner in typing.get_args(kind):
        yield from [f"{path} = {inner}"] if isinstance(inner, str) else keys(inner, path)


def flags(group, path):
    for name, command in getattr(group, "commands", {}).items():
        yield from flags(command, f"{path} {name}")
        for parameter in command.params:
            for flag in parameter.opts + parameter.secondary_opts:
                yield f"{path} {name} {flag}{': required' * parameter.required}"


def surface():
    for name in lmgraft.__all__:
        yield name
        value = getattr(lmgraft, name)
        yield from keys(value, name)
        if inspect.isfunction(value):
            for place, parameter in enumerate(inspect.signature(value).parameters.values()):
                where = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"position {place}"
                yield f"{name}({parameter.name}): {where}{', required' * (parameter.default is parameter.empty)}"
    yield from flags(typer.main.get_command(app), "lmgraft")


def test_the_public_surface_is_the_recorded_one():
    assert sorted(surface()) == Path(__file__).with_name("public_surface.txt").read_text().splitlines()
