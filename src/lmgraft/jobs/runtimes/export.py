"""`export`: write a model folder for llama.cpp and Ollama."""

from os import PathLike
from pathlib import Path

from lmgraft.errors import require_extra
from lmgraft.jobs.runtimes.destination import export_files
from lmgraft.jobs.runtimes.families import find_family
from lmgraft.jobs.runtimes.options import ExportOptions, ExportResult


def export(
    folder: str | PathLike[str],
    *,
    gguf: str | PathLike[str],
    options: ExportOptions | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> ExportResult:
    """Write the Llama, Qwen or Gemma model in `folder` to the file `gguf`, with an Ollama Modelfile beside it.

    Raises InputError for whatever the caller can mend, and for a model that llama.cpp would not run faithfully.
    """
    family = find_family(Path(folder))
    files = export_files(Path(gguf), overwrite=overwrite)
    files.check()
    require_extra("gguf", extra="gguf")

    from lmgraft.jobs.runtimes import job
    from lmgraft.training.progress import progress_display

    with progress_display(progress) as show:
        return job.export(Path(folder), family, files, options or ExportOptions(), show)
