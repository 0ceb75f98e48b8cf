"""`lmgraft translate`."""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text, print_warnings
from lmgraft.errors import InputError, require_utf8
from lmgraft.files.encodings import decode
from lmgraft.files.lines import format_suffix
from lmgraft.models.any_kind import InferencePrecision, name_of, opened, require_model
from lmgraft.models.translator import Direction, Translator, Way, read_translator
from lmgraft.options import Argument, Device, Model, Option, Options, PathName, TrustRemoteCode, option
from lmgraft.text.entries import LARGEST_FILE
from lmgraft.text.formats import plain_lines
from lmgraft.text.languages import UNNAMED, is_same, tag_of
from lmgraft.training.progress import progress_display

_RECORDS = {".json", ".jsonl", ".ndjson", ".csv", ".parquet"}

app = Commands()


@dataclass(frozen=True, kw_only=True)
class TranslateOptions(Options):
    way: Literal["auto", "draft", "edited", "plain"] = option(
        "auto", "The phrase table's draft, the network's edit of it, or the network alone. auto takes what did best."
    )
    device: Device = "auto"
    precision: InferencePrecision = "auto"


@dataclass(frozen=True, kw_only=True)
class Flag:
    line: int  # from 1
    problem: Literal["loop", "number", "name", "empty", "language"]
    text: str  # in words


@dataclass(frozen=True, kw_only=True)
class TranslationResult:
    translations: list[str]  # one for each line
    source: str  # a language's tag
    target: str
    way: Way
    flags: list[Flag]


def translate(
    model: Model,
    file: Annotated[PathName, Argument("FILE", "A plain text. Default, or with -: standard input.")] = "-",
    *,
    to: Annotated[str, Option("One of the model's two, as in da or Danish.", metavar="LANGUAGE")],
    options: TranslateOptions | None = None,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> TranslationResult:
    """Translate a file line by line, with a model of `transfer --parallel`."""
    _direction(model, to)
    if format_suffix(Path(file)) in _RECORDS:
        raise InputError(f"{file} holds records, and their keys would be translated too; give its texts, one a line.")
    lines, size = [], 0
    for line in _typed_lines() if file == "-" else plain_lines(Path(file)):
        lines.append(line.rstrip("\n"))
        if (size := size + len(line)) > LARGEST_FILE:
            raise InputError(f"{file} holds over {LARGEST_FILE:,} characters; translate it in parts.")
    return translate_texts(model, lines, to=to, options=options, trust_remote_code=trust_remote_code, progress=progress)


def translate_texts(
    model: Any,
    texts: str | Sequence[str],
    *,
    to: str,
    options: TranslateOptions | None = None,
    trust_remote_code: bool = False,
    progress: bool = False,
) -> TranslationResult:
    """The same for a list of lines, or the lines of one text. `model` may also be what `load_model` returns."""
    options, (translator, direction) = options or TranslateOptions(), _direction(model, to)
    (other,) = (each for each in translator.directions if each is not direction)
    direction = direction if options.way == "auto" else replace(direction, way=options.way)
    lines = [unicodedata.normalize("NFC", line) for line in (texts.splitlines() if isinstance(texts, str) else texts)]
    require_utf8("the text", "".join(lines))

    from lmgraft.decoding.translating import translate_lines
    from lmgraft.evaluation.omissions import lost_names, lost_numbers
    from lmgraft.models.pretrained import Pretrained

    loading = opened(model, device=options.device, precision=options.precision, trust_remote_code=trust_remote_code)
    with loading as own, progress_display(progress) as show:
        assert isinstance(own, Pretrained)
        found, flags = translate_lines(own, direction, lines, lambda share: show("Translating", share, "")), []
    for number, (line, each) in enumerate(zip(lines, found, strict=True), 1):
        if other.table.knows(line) > 1.5 * direction.table.knows(line) + 5:
            flags.append(Flag(line=number, problem="language", text=f"it seems to be {direction.target_name} already"))
        if line.strip() and not each.text.strip():
            flags.append(Flag(line=number, problem="empty", text="the network wrote nothing"))
        if each.looped:
            cure = ", so the phrase table's draft stands in its place" * (direction.way == "edited")
            flags.append(Flag(line=number, problem="loop", text=f"the network's translation loops{cure}"))
        for lost in lost_numbers(line, each.text):
            flags.append(Flag(line=number, problem="number", text=f"the number {lost} is lost"))
        for lost in lost_names(direction, line, each.text):
            flags.append(Flag(line=number, problem="name", text=f"the name {lost} is lost"))
    return TranslationResult(
        translations=[each.text for each in found],
        source=direction.source,
        target=direction.target,
        way=direction.way,
        flags=flags,
    )


@app.printer_of(translate)
def _print_translations(result: TranslationResult) -> None:
    """Translate a text, and keep its lines and paragraphs. Doubtful lines are named on standard error.

    \b
    Example, after that of `transfer` with --parallel:
      lmgraft translate da-translator letter.txt --to Danish
    """
    for line in result.translations:
        print_text(line)
    print_warnings([f"line {flag.line}: {flag.text}." for flag in result.flags])


def _direction(model: Any, to: str) -> tuple[Translator, Direction]:
    require_model(model, any_kind=False)
    if not (translator := read_translator(name := name_of(model))):
        raise InputError(f"{name} was not taught to translate; make a translator with `lmgraft transfer --parallel`.")
    tag, both = tag_of(to), translator.directions
    exact = [each for each in both if each.target == tag or each.target_name.casefold() == to.strip().casefold()]
    close = [each for each in both if tag and is_same(each.target, tag)]
    if not (found := exact or close or [each for each in both if tag and each.target == UNNAMED]):
        names = " or ".join(f"{each.target_name} ({each.target})" for each in both)
        raise InputError(f"--to is {to!r}, and {name} translates into {names}; name one of them.")
    return translator, found[0]


def _typed_lines() -> list[str]:
    if sys.stdin.isatty():
        print_warnings(["Reading what you type; Ctrl-D ends it."])
    content = sys.stdin.buffer.read(4 * LARGEST_FILE + 1)
    lines = decode("standard input", content).replace("\r\n", "\n").replace("\r", "\n").split("\n") if content else []
    return lines[:-1] if lines[-1:] == [""] else lines
