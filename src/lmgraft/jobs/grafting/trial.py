"""The long part of `forecast_transfer`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lmgraft.jobs.grafting.core import find_core
from lmgraft.jobs.grafting.forecast import forecast
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.outcome import TransferForecast
from lmgraft.jobs.grafting.request import Request, Texts
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.source import fetch_source, size_up, within_memory
from lmgraft.models.hardware import memory_of
from lmgraft.training.progress import progress_display
from lmgraft.training.run import start_run


def try_out(request: Request, texts: Texts, material: Material, *, progress: bool) -> TransferForecast:
    with progress_display(progress) as show, TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        run = start_run(request.options, started=request.started, progress=show)
        shape, layout = size_up(request, request.options, material.split.train.size, run)
        with within_memory(request, layout, run):
            source, run = fetch_source(request, layout, run)
            core, options = find_core(source, layout.context), request.options
            setup = Setup(
                source=source, core=core, material=material, options=options, layout=layout, folder=Path(folder)
            )
            found = forecast(setup, shape, run)
    return TransferForecast(
        model=request.model,
        plan=found.plan,
        corpus=texts.facts(material),
        steps=found.steps,
        seconds=found.seconds,
        memory_bytes=found.memory_bytes,
        available_bytes=memory_of(run.device),
    )
