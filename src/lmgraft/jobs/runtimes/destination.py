"""The two files of an export, and how an earlier export is known."""

from pathlib import Path

from lmgraft.errors import require
from lmgraft.files.output_file import OutputFiles

MARK = "Written by lmgraft"  # near the start of both files


def export_files(gguf: Path, *, overwrite: bool) -> OutputFiles:
    """The GGUF file, then its Modelfile."""
    name = gguf.name
    # A Modelfile has no escapes for the name that it points to.
    require(name == name.strip() != "" and name.isprintable(), "--gguf", str(gguf), "a plain file name")
    modelfile = gguf.with_name(f"{gguf.stem if gguf.suffix.lower() == '.gguf' else name}.Modelfile")
    return OutputFiles(paths=[gguf, modelfile], overwrite=overwrite, is_ours=_is_ours, flag="--gguf")


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return MARK.encode() in file.read(256)
