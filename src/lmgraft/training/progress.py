"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress as Bars, TextColumn

from lmgraft.training.options import TrainingOptions

if TYPE_CHECKING:
    from lmgraft.training.run import Run

SECONDS_BETWEEN_LINES = 20

# The stage's name, the share of it that is done (None where that is unknown), and a note such as the loss.
Progress = Callable[[str, float | None, str], None]


def silent(stage: str, done: float | None, note: str) -> None:
    """Show no progress."""


@contextmanager
def running(options: TrainingOptions, started: float, progress: bool) -> Iterator["Run"]:
    """A command's run, with its progress shown for as long as it lasts."""
    from lmgraft.training.run import start_run  # and so PyTorch, which a display alone does not need

    with progress_display(progress) as show:
        yield start_run(options, started=started, progress=show)


@contextmanager
def progress_display(shown: bool) -> Iterator[Progress]:
    if not shown:
        yield silent
        return
    console = Console(stderr=True, markup=False, highlight=False)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[note]}")
    with Bars(*columns, console=console, transient=True, refresh_per_second=2, disable=not console.is_terminal) as bars:
        current, began, printed = "", 0.0, 0.0
        task = bars.add_task("", total=None, note="")

        def show(stage: str, done: float | None, note: str) -> None:
            nonlocal current, began, printed, task
            now = time.monotonic()
            if stage != current:
                current, began, printed = stage, now, now - SECONDS_BETWEEN_LINES
                bars.remove_task(task)
                task = bars.add_task(stage, total=None if done is None else 1, note=note)
            if done and now - began > 2:
                minutes, seconds = divmod(round((now - began) * (1 - done) / done), 60)
                note = ", ".join(filter(None, [f"{done:.0%}", note, f"{minutes}:{seconds:02} left"]))
            bars.update(task, completed=done, note=note)
            if not console.is_terminal and now - printed >= SECONDS_BETWEEN_LINES:
                console.print(f"{stage}: {note}" if note else stage, soft_wrap=True)
                printed = now

        yield show
