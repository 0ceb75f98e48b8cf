"""`lmgraft export`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from lmgraft.console.common import Json, print_json, print_text
from lmgraft.jobs.runtimes.export import export as export_folder
from lmgraft.jobs.runtimes.options import ExportOptions, WeightsChoice


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A Llama, Qwen or Gemma model folder.")],
    gguf: Annotated[Path, typer.Option(metavar="FILE", help="The file to write. NAME.Modelfile goes beside it.")],
    weights: Annotated[
        WeightsChoice, typer.Option(case_sensitive=False, help="auto is bf16 for a folder in bf16, else f16.")
    ] = ExportOptions.weights,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export.")] = False,
    as_json: Json = False,
) -> None:
    """Write a model for llama.cpp and Ollama.

    \b
    Examples:
      lmgraft transfer HuggingFaceTB/SmolLM2-135M da.train.txt --minutes 2 --out da-smol
      lmgraft export da-smol --gguf da.gguf
      ollama create danish -f da.Modelfile
    """
    options = ExportOptions(weights=weights)
    result = export_folder(folder, gguf=gguf, options=options, overwrite=overwrite, progress=True)
    if as_json:
        print_json(result)
        return
    print_text(f"Wrote {result.gguf} ({result.architecture}, {result.weights}, {result.bytes / 1e6:,.1f} MB).")
    for note in result.notes:
        print_text(note)
    print_text(f"For Ollama: ollama create my-model -f {shlex.quote(result.modelfile)}")
