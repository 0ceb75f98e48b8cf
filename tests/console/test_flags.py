"""A made-up job, with each kind of option."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
from typer.testing import CliRunner

from lmgraft import InputError
from lmgraft.console.commands import Commands, Variant
from lmgraft.options import Argument, Option, Options, Out, checked, listed, option


@dataclass(frozen=True, kw_only=True)
class PruneOptions(Options):
    share: float = option(0.5, "Of the twigs.", above=0, most=1, group="Cutting")
    tool: Literal["saw", "knife"] | None = option(None, "To cut with.", group="Cutting")
    seal: bool = option(True, "Wax the cuts.")
    months: tuple[str, ...] = option(("jan", "feb"), "When.", parse=listed)
    start_from: Sequence[str] = option((), "Branches.", flag="--from")


@dataclass(frozen=True)
class Pruned:
    given: dict
    options: PruneOptions
    warnings: list


Tree = Annotated[str, Argument("TREE", "Its name.")]


@checked
def prune(
    tree: Tree,
    *,
    out: Out,
    cuts: Annotated[int, Option("How many.", least=1)] = 1,
    options: PruneOptions | None = None,
    progress: bool = False,
) -> Pruned:
    return Pruned({"tree": tree, "out": out, "cuts": cuts, "progress": progress}, options, ["it is late"])


def fell(tree: Tree, *, angle: Annotated[int, Option("Of the fall.")] = 0) -> Pruned:
    return Pruned({"tree": tree, "angle": angle}, PruneOptions(), [])


app = Commands()


@app.printer_of(
    prune,
    interrupted=lambda result: result.given["cuts"] == 7,
    failed=lambda result: result.given["cuts"] == 13,
    variant=Variant("fell", "Take it all.", fell, lambda result: print(result.given), strict=True),
)
def _print(result, tree):
    """Prune a tree."""
    print(tree, result.options.share)


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def test_flags_reach_the_function_and_its_options():
    line = "pear --out here --cuts 2 --share 1 --tool SAW --no-seal --months mar,apr --from a --from b --json"
    printed = json.loads(run(line).stdout)
    assert printed["given"] == {"tree": "pear", "out": "here", "cuts": 2, "progress": True}
    assert list(printed["options"].values()) == [1, "saw", False, ["mar", "apr"], ["a", "b"]]


def test_without_flags_the_defaults_hold_and_the_printer_prints():
    done = run("pear --out here")
    assert (done.stdout, done.stderr) == ("pear 0.5\n", "warning: it is late\n")
    options = json.loads(run("pear --out here --json").stdout)["options"]
    assert list(options.values()) == [0.5, None, True, ["jan", "feb"], []]


@pytest.mark.parametrize(("cuts", "status"), [(1, 0), (7, 130), (13, 1)])
def test_the_result_decides_the_exit_status(cuts, status):
    assert run(f"pear --out here --cuts {cuts}").exit_code == status


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PruneOptions(share=0), "--share is 0, and must be above 0 and at most 1."),
        (lambda: PruneOptions(share=float("nan")), "--share is nan"),
        (lambda: PruneOptions(tool="axe"), "--tool is 'axe', and must be one of saw, knife."),
        (lambda: prune("pear", out="here", cuts=0), "--cuts is 0, and must be at least 1."),
        (lambda: run("pear --out here --share 2"), "--share is 2.0"),
        (lambda: run("pear --out here --out=there"), "--out is given 2 times"),
        (lambda: run("pear --out here --months mar --months apr"), "--months is given 2 times"),
        (lambda: run("pear --out here --seal --no-seal"), "--seal or --no-seal is given 2 times"),
        (lambda: run("pear"), "--out is missing; name the folder to write."),
        (lambda: run("pear --out here --angle 3"), "--angle goes with --fell"),
        (lambda: run("pear --fell --cuts 3"), "--cuts does not go with --fell"),
    ],
)
def test_a_wrong_value_is_refused_in_python_as_on_the_command_line(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_variant_needs_only_its_own_flags():
    assert run("pear --fell --angle 3").stdout == "{'tree': 'pear', 'angle': 3}\n"


def test_help_shows_a_group_under_its_heading():
    others, _, cutting = run("--help").stdout.partition("Cutting:")
    assert [flag in cutting for flag in ("--share", "--tool", "--seal")] == [True, True, False]
    assert "--seal / --no-seal" in others
