"""`lmgraft prepare`: check what the user gave, clean it, and save the corpus with an account of what went."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_table, print_text
from lmgraft.errors import InputError, require, require_extra
from lmgraft.files.folders import find_files
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.preparing.documents import Origin, Raw, Reason, Unread
from lmgraft.jobs.preparing.ledger import Ledger
from lmgraft.jobs.preparing.options import PrepareOptions
from lmgraft.jobs.preparing.page import is_our_page, write_page
from lmgraft.jobs.preparing.result import PrepareResult
from lmgraft.options import Argument, Option, Overwrite, PathName, TextField
from lmgraft.text.corpus import Paths, at_most, each_path, read_corpus
from lmgraft.text.hub import is_data_set
from lmgraft.training.progress import Progress, progress_display

if TYPE_CHECKING:
    from lmgraft.jobs.preparing.language import Language

app = Commands()

LARGEST_EXCLUDED = 200_000_000  # bytes
CLEAR_MAJORITY = 0.6
_PACKAGES = "docx fastwarc ftfy loky lxml mwparserfromhell odfdo pypdfium2 pysubs2 resiliparse scipy striprtf"
_SHOWN = 10  # files on the terminal


def prepare(
    sources: Annotated[Paths, Argument("SOURCE", "Files, folders, archives or hf:OWNER/NAME.")],
    *,
    out: Annotated[PathName, Option("The corpus to write, a .jsonl file.", metavar="FILE")],
    like: Annotated[Paths, Option("Text in the language to keep. Default: that of the bulk.", metavar="SAMPLE")] = (),
    exclude: Annotated[Paths, Option("A test text, whose copies are removed; repeatable.", metavar="FILE")] = (),
    options: PrepareOptions | None = None,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> PrepareResult:
    """Write the clean text of `sources` to `out`, and beside it what was dropped and a page that shows why."""
    options, out, names = options or PrepareOptions(), Path(out), each_path(sources)
    require(out.suffix.lower() == ".jsonl", "--out", str(out), "a file whose name ends in .jsonl")
    if not names:
        raise InputError("SOURCE is missing; name at least one file or folder.")
    if options.keep_foreign and each_path(like):
        raise InputError("--like chooses a language, and --keep-foreign keeps all; leave one out.")
    paths = [out, *(out.with_suffix(suffix) for suffix in (".dropped.jsonl", ".pairs.jsonl", ".report.html"))]
    inputs = _inputs(names, out)
    sample = read_corpus(like, text_field=text_field) if each_path(like) else None
    tests = read_corpus(exclude, text_field=text_field) if each_path(exclude) else None
    output = OutputFiles(paths=paths, overwrite=overwrite, is_ours=lambda _: is_our_page(paths[-1]))
    others = [path for corpus in (sample, tests) if corpus for path in corpus.paths]
    output.check([*(each for each in inputs if isinstance(each, Path)), *others])
    for package in _PACKAGES.split():
        require_extra(package, extra="prepare")
    from lmgraft.jobs.preparing.recipe import clean
    from lmgraft.jobs.preparing.spellings import mixed_spellings

    with output.staged() as stages, ExitStack() as stack:
        shown = stack.enter_context(progress_display(progress))
        ledger = Ledger(*(stack.enter_context(path.open("w", encoding="utf-8", newline="\n")) for path in stages[:3]))
        found = clean(
            _documents(inputs, text_field, shown),
            ledger,
            like=sample,
            exclude=tests and at_most(LARGEST_EXCLUDED, tests, "excluded"),
            options=options,
            spool=Path(stack.enter_context(tempfile.TemporaryDirectory(dir=stages[0].parent))),
            progress=shown,
        )
        if not ledger.total.documents:
            raise InputError(_why_nothing(names, ledger, found.unread))
        warnings = [*_doubts(found.language, chosen=sample is not None), *mixed_spellings(ledger.sample.lines())]
        result = PrepareResult(
            out=str(out),
            dropped=str(paths[1]),
            parallel=str(paths[2]) if ledger.pairs else None,
            report=str(paths[3]),
            total=ledger.total,
            sources=dict(ledger.sources),
            pairs=ledger.pairs,
            repaired_lines=ledger.repaired,
            masked=ledger.masked,
            unread=found.unread,
            warnings=[] if options.keep_foreign else warnings,
        )
        write_page(stages[3], result, ledger)
    if not ledger.pairs:
        paths[2].unlink()
    return result


def _inputs(names: Sequence[str], out: Path) -> list[Path | str]:
    """Each file once, and the names of data sets. A folder may hold the result of an earlier run."""
    found: dict[Path | str, Path | str] = {}
    for name in names:
        if is_data_set(name):
            found[name] = name
        else:
            files = {file.resolve(): file for file in find_files(Path(name))}
            if Path(name).is_dir() and is_our_page(out.with_suffix(".report.html")):
                files.pop(out.resolve(), None)
            found.update(files.items())
    return list(found.values())


def _documents(inputs: Sequence[Path | str], text_field: TextField, progress: Progress) -> Iterator[Raw | Unread]:
    from lmgraft.jobs.preparing.sources import from_document, raw_documents

    sizes = [each.stat().st_size if isinstance(each, Path) else 0 for each in inputs]
    total, done, count = sum(sizes) + 1, 0, 0
    for each, size in zip(inputs, sizes, strict=True):
        if isinstance(each, Path):
            documents = raw_documents(each, text_field)
        else:
            origin = Origin(file=each, source=each)
            documents = (from_document(origin, row) for row in read_corpus(each, text_field=text_field))
        for document in documents:
            if count % 20 == 0:
                progress("Reading", done / total if len(inputs) > 1 else None, f"document {count + 1:,}")
            count += 1
            yield document
        done += size


def _why_nothing(names: Sequence[str], ledger: Ledger, unread: list[str]) -> str:
    if unread and not ledger.total.read_bytes:
        return unread[0] + " No other file gave text either." * (len(unread) > 1)
    reasons = ", ".join(f"{size:,} bytes {reason}" for reason, size in ledger.total.dropped_bytes.items())
    return f"no text of {', '.join(names[:3])} is left ({reasons or 'it holds none'}); check it, --like and --exclude."


def _doubts(language: "Language | None", *, chosen: bool) -> list[str]:
    if language is None:
        return ["there is too little text to tell its language from others, so all is kept; add --like SAMPLE."]
    if language.share < CLEAR_MAJORITY and not chosen:
        return [
            f"only {language.share:.0%} of the text is in the language that was kept; if that is wrong, add --like."
        ]
    return []


@app.printer_of(prepare)
def _print_result(result: PrepareResult) -> None:
    """Make a clean corpus of pages, PDFs, Word files, subtitles, dumps and crawls.

    \b
    Example:
      lmgraft prepare da.page.html da.train.txt --exclude da.test.txt --out da.jsonl
    """
    reasons = [reason for reason in get_args(Reason) if reason in result.total.dropped_bytes]
    largest = sorted(result.sources.items(), key=lambda each: -each[1].read_bytes)[:_SHOWN]
    rows = [*largest, *[(f"All {len(result.sources):,} files", result.total)] * (len(result.sources) > 1)]
    print_table(
        ["Bytes", "Kept", *map(str.capitalize, reasons)],
        ([name, f"{own.kept_bytes:,}", *(f"{own.dropped_bytes.get(r, 0):,}" for r in reasons)] for name, own in rows),
    )
    print_text()
    for cause in result.unread[:_SHOWN]:
        print_text(f"Passed over: {cause}")
    if len(result.unread) > _SHOWN:
        print_text(f"Passed over: {len(result.unread) - _SHOWN:,} more, which the report lists.")
    print_text(
        f"Lines repaired: {result.repaired_lines:,}. Mail addresses and phone numbers masked: {result.masked:,}."
    )
    if result.parallel:
        print_text(f"Sentence pairs: {result.pairs:,}, in {result.parallel}")
    print_text(f"Documents: {result.total.documents:,}, in {result.out}; the report is {result.report}")
