"""`varieties compare`: how far apart some language varieties are."""

import time
from contextlib import nullcontext
from dataclasses import asdict
from os import PathLike
from pathlib import Path

from lmgraft.errors import require_extra
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.varieties.inputs import read_varieties
from lmgraft.jobs.varieties.options import CompareVarietiesOptions, CompareVarietiesResult
from lmgraft.text.corpus import Paths


def compare_varieties(
    inputs: Paths,
    *,
    by: str | None = None,
    out: str | PathLike[str] | None = None,
    options: CompareVarietiesOptions | None = None,
    text_field: str | None = None,
    report: bool = True,
    overwrite: bool = False,
    progress: bool = False,
) -> CompareVarietiesResult:
    """Each input is a variety, or with `by` each value of that column. `out` gets the report and any LSTMs."""
    started, options, out = time.monotonic(), options or CompareVarietiesOptions(), None if out is None else Path(out)
    require_extra("sklearn", extra="varieties")
    varieties = read_varieties(inputs, by=by, text_field=text_field, fields=options.fields, seed=options.seed)
    if out:
        check_output(out, overwrite=overwrite, inputs=varieties.paths)

    from lmgraft.jobs.varieties.job import compare
    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import start_run

    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) if out else nullcontext() as stage:
        run = start_run(options, started=started, progress=show)
        result = compare(varieties, options, run, out=out, folder=stage.folder if stage else None, report=report)
        if stage:
            settings = {"by": by, "text_field": text_field, **asdict(options)}
            stage.untrained = run.starved.is_set()
            write_manifest(stage.folder, kind="varieties compare", options=settings, inputs=varieties.paths)
    return result
