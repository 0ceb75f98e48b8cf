"""Running `lmgraft` in a process of its own, and keeping what it printed in benchmarks/work/."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from lmgraft import read_corpus

WORK = Path(__file__).parent / "work"
DISTILGPT2, SMOLLM2 = "distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M"
PEAK = """import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print("", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)"""


def kept(name: str, measure: Callable[[], dict]) -> dict:
    """A row that is there already is not run again."""
    WORK.mkdir(exist_ok=True)
    path = WORK / f"{name}.json"
    if not path.exists():
        path.write_text(json.dumps(measure()))
    return json.loads(path.read_text())


def measured(command: list[str]) -> tuple[bytes, float]:
    """What a program printed, and its peak memory in gigabytes."""
    # A process's peak starts at its parent's, so a small one stands between.
    printed = subprocess.run([sys.executable, "-c", PEAK, *command], stdout=subprocess.PIPE, check=True).stdout
    output, _, kilobytes = printed.rpartition(b" ")
    return output, int(kilobytes) * 1024 / 1e9


def lmgraft(*arguments: object) -> dict:
    """The command's JSON, with its peak memory and the cores that it was given."""
    output, peak = measured([sys.executable, "-m", "lmgraft", *map(str, arguments), "--json"])
    return json.loads(output) | {"peak_gigabytes": peak, "cores": len(os.sched_getaffinity(0))}


def head(source: Path, size: int, name: str) -> Path:
    """Write the whole lines among the first `size` bytes of a corpus."""
    text, target = read_corpus(source).text().encode()[:size], WORK / name
    target.write_bytes(text[: text.rindex(b"\n") + 1])
    return target


def lines_file(name: str, lines: list[str]) -> Path:
    (path := WORK / name).write_text("\n".join([*lines, ""]), encoding="utf-8")
    return path


def print_header(*columns: str) -> None:
    print()
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
