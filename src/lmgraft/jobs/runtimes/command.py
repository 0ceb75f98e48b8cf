"""`lmgraft export`: write a model folder for llama.cpp and Ollama."""

import shlex
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text
from lmgraft.errors import require_extra
from lmgraft.jobs.runtimes.destination import export_files
from lmgraft.jobs.runtimes.families import find_family
from lmgraft.jobs.runtimes.options import ExportOptions, ExportResult
from lmgraft.options import (
    Argument,
    Option,
    Overwrite,
    PathName,
)

app = Commands()


def export(
    folder: Annotated[PathName, Argument("DIR", "A Llama, Qwen, Gemma, Mistral, Phi, OLMo or Granite folder.")],
    *,
    gguf: Annotated[PathName, Option("The file to write. NAME.Modelfile goes beside it.", metavar="FILE")],
    options: ExportOptions | None = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> ExportResult:
    """Write the model in `folder` to the file `gguf`, with an Ollama Modelfile beside it.

    Raises InputError for whatever the caller can fix, and for a model that llama.cpp would not run faithfully.
    """
    family = find_family(Path(folder))
    files = export_files(Path(gguf), overwrite=overwrite)
    files.check()
    require_extra("gguf", extra="gguf")

    from lmgraft.jobs.runtimes import job
    from lmgraft.training.progress import progress_display

    with progress_display(progress) as show:
        return job.export(Path(folder), family, files, options or ExportOptions(), show)


@app.printer_of(export, reads_text=False)
def _print_result(result: ExportResult) -> None:
    """Write a model for llama.cpp and Ollama.

    \b
    Examples:
      lmgraft transfer HuggingFaceTB/SmolLM2-135M da.train.txt --minutes 2 --out da-smol
      lmgraft export da-smol --gguf da.gguf
      ollama create danish -f da.Modelfile
    """
    print_text(f"Wrote {result.gguf} ({result.architecture}, {result.weights}, {result.bytes / 1e6:,.1f} MB).")
    for note in result.notes:
        print_text(note)
    print_text(f"For Ollama: ollama create my-model -f {shlex.quote(result.modelfile)}")
