"""`lmgraft correct`."""

import codecs
import sys
from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text, print_warnings
from lmgraft.errors import InputError
from lmgraft.files.encodings import HEAD_BYTES, encoding_of
from lmgraft.files.lines import open_bytes
from lmgraft.jobs.spelling.options import Change, CorrectOptions, CorrectResult, Words
from lmgraft.jobs.spelling.speller import Speller, gathered
from lmgraft.options import Argument, Model, PathName, TextField, TrustRemoteCode
from lmgraft.text.formats import plain_lines
from lmgraft.training.progress import progress_display

_BYTE_ORDERS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}

app = Commands()


def correct(
    model: Model,
    file: Annotated[PathName, Argument("FILE", "A plain text. It is not changed.")],
    *,
    words: Words,
    options: CorrectOptions | None = None,
    text_field: TextField = None,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> CorrectResult:
    """Put back a text's marks and special letters, and fix its slips. For text in memory, make a `Speller`."""
    text = _Text(Path(file))
    speller = _speller(model, words, options, text_field, trust_remote_code)
    return gathered(text.corrected(speller, options, progress), speller.warnings)


@app.printer_of(correct, streams=True)
def _print_text(
    model: Model, file: PathName, words: Words, options: CorrectOptions, text_field: TextField, trust_remote_code: bool
) -> None:
    """Put back accents, tone marks and special letters, and fix slips. All else is printed byte for byte.

    \b
    Example, after that of `train`:
      lmgraft correct da-ngram da.typed.txt --words da.train.txt
    """
    text = _Text(Path(file))
    speller = _speller(model, words, options, text_field, trust_remote_code)
    print_warnings(speller.warnings)
    if sys.stdout.isatty():
        for line, _ in text.corrected(speller, options, progress=False):
            print_text(line.rstrip("\r\n"))
        return
    encoder, out = codecs.getincrementalencoder(text.encoding)(), sys.stdout.buffer
    out.write(text.mark)
    for number, (line, _) in enumerate(text.corrected(speller, options, progress=True), 1):
        try:
            out.write(encoder.encode(line))
        except UnicodeEncodeError as error:
            raise InputError(
                f"{file}, line {number}: its encoding, {text.encoding}, has no {line[error.start]!r}; save it as UTF-8."
            ) from error


def _speller(model: Model, words: Words, options: CorrectOptions | None, field: TextField, trusted: bool) -> Speller:
    own = options or CorrectOptions()
    return Speller(
        model, words, device=own.device, precision=own.precision, text_field=field, trust_remote_code=trusted
    )


class _Text:
    """A file with its own line ends, encoding and byte-order mark. It is read once first, so that a fault shows now."""

    def __init__(self, path: Path) -> None:
        self.path, self.lines = path, sum(1 for _ in plain_lines(path))
        with open_bytes(path) as stream:
            head = stream.read(HEAD_BYTES + 1)
        self.mark = next(filter(head.startswith, _BYTE_ORDERS), b"")
        self.encoding = _BYTE_ORDERS.get(self.mark) or encoding_of(str(path), head)

    def corrected(
        self, speller: Speller, options: CorrectOptions | None, progress: bool
    ) -> Iterator[tuple[str, list[Change]]]:
        with open_bytes(self.path) as stream, progress_display(progress) as show:
            stream.read(len(self.mark))
            lines = TextIOWrapper(stream, self.encoding, newline="")
            for number, each in enumerate(speller.correct_lines(lines, options), 1):
                show("Correcting", number / self.lines, "")
                yield each
