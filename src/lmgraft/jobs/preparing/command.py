"""`lmgraft prepare`: check what the user gave, clean it, and save the corpus with an account of what went."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_table, print_text
from lmgraft.errors import InputError, require, require_extra
from lmgraft.files.folders import OURS, folder_entries
from lmgraft.files.lines import replacing_bad_bytes
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.preparing.documents import Origin, Raw, Unread
from lmgraft.jobs.preparing.ledger import Ledger
from lmgraft.jobs.preparing.options import PrepareOptions
from lmgraft.jobs.preparing.page import is_our_page, pairs_on_page, write_page
from lmgraft.jobs.preparing.result import PrepareResult, by_kind
from lmgraft.jobs.preparing.selection import Selection
from lmgraft.options import Argument, Option, Overwrite, PathName, TextField
from lmgraft.text.corpus import Paths, at_most, each_path, read_corpus
from lmgraft.text.formats import encodable
from lmgraft.text.hub import is_data_set
from lmgraft.text.languages import ENGLISH
from lmgraft.text.markup import is_archive
from lmgraft.training.progress import Progress, progress_display

if TYPE_CHECKING:
    from lmgraft.jobs.preparing.recipe import Findings

app = Commands()

LARGEST_EXCLUDED = 200_000_000  # bytes
CLEAR_MAJORITY = 0.6
_PACKAGES = "fastwarc ftfy loky lxml mwparserfromhell phonenumbers playa polib pypdfium2 pysubs2 resiliparse striprtf"
_SHOWN = 10  # files, and causes, on the terminal


@dataclass(frozen=True)
class _File:
    path: Path
    within: str  # its path in the folder that was named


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
    selection = Selection(each_path(options.include), each_path(options.skip))
    inputs = _inputs(names, selection, ours=paths if is_our_page(paths[-1]) else [])
    sample = read_corpus(like, text_field=text_field) if each_path(like) else None
    tests = read_corpus(exclude, text_field=text_field) if each_path(exclude) else None
    output = OutputFiles(paths=paths, overwrite=overwrite, is_ours=partial(_is_ours, paths))
    others = [path for corpus in (sample, tests) if corpus for path in corpus.paths]
    output.check([*(each.path for each in inputs if isinstance(each, _File)), *others])
    for package in _PACKAGES.split():
        require_extra(package, extra="prepare")
    from lmgraft.jobs.preparing.recipe import clean
    from lmgraft.jobs.preparing.spellings import mixed_spellings

    with output.staged() as stages, replacing_bad_bytes(), ExitStack() as stack:
        shown = stack.enter_context(progress_display(progress))
        ledger = Ledger(*(stack.enter_context(path.open("w", encoding="utf-8", newline="\n")) for path in stages[:3]))
        found = clean(
            _documents(inputs, text_field, selection, shown),
            ledger,
            like=sample,
            exclude=tests and at_most(LARGEST_EXCLUDED, tests, "excluded"),
            options=options,
            spool=Path(stack.enter_context(tempfile.TemporaryDirectory(dir=stages[0].parent))),
            progress=shown,
        )
        if not ledger.total.documents:
            raise InputError(_why_nothing(names, ledger))
        warnings = [*_doubts(found, ledger, chosen=sample is not None), *mixed_spellings(ledger.sample.lines())]
        result = PrepareResult(
            out=str(out),
            dropped=str(paths[1]),
            parallel=str(paths[2]) if ledger.pairs else None,
            report=str(paths[3]),
            total=ledger.total,
            sources=dict(ledger.sources),
            pairs=ledger.pairs.total(),
            repaired_lines=ledger.repaired,
            masked=ledger.masked,
            unread=[each.cause for each in ledger.unread],
            unread_kinds=by_kind(ledger.unread),
            warnings=[] if options.keep_foreign else warnings,
        )
        write_page(stages[3], result, ledger)
    if not ledger.pairs:
        paths[2].unlink()
    return result


def _is_ours(paths: Sequence[Path], path: Path) -> bool:
    """The report of an earlier run vouches for the files beside it, as far as they are what it describes."""
    corpus, _, pairs, page = paths
    if not is_our_page(page):
        return False
    with path.open("rb") as file:
        if path == pairs:
            return 0 < pairs_on_page(page) == sum(1 for _ in file)
        return path != corpus or (file.read(10) == b'{"text": "' and b'", "source": "' in file.readline())


def _inputs(names: Sequence[str], selection: Selection, ours: Sequence[Path]) -> list[_File | Unread | str]:
    """Each file once, and the names of data sets. A folder may hold `ours`, the result of an earlier run."""
    found: dict[Path | str, _File | Unread | str] = {}
    earlier = {path.resolve() for path in ours}
    for name in names:
        if is_data_set(name):
            found[name] = name
            continue
        for path, skipped_as in folder_entries(folder := Path(name)):
            real, source = path.resolve(), encodable(str(path))
            within = (path.relative_to(folder.parent) if path != folder else path).as_posix()
            if path != folder and (real in earlier or skipped_as == OURS):
                continue
            entry = selection.refusal(source, within, is_beside=bool(skipped_as), is_archive=is_archive(path))
            if not entry and not path.is_file():
                entry = Unread(source, f"{source} is a hidden folder, a pipe or a broken link; name its files.")
            if not isinstance(found.get(real), _File):
                found[real] = entry or _File(path, within)
    return list(found.values())


def _documents(
    inputs: Sequence[_File | Unread | str], text_field: TextField, selection: Selection, progress: Progress
) -> Iterator[Raw | Unread]:
    from lmgraft.jobs.preparing.sources import from_document, raw_documents

    sizes = [each.path.stat().st_size if isinstance(each, _File) else 0 for each in inputs]
    total, done, count = sum(sizes) + 1, 0, 0
    for each, size in zip(inputs, sizes, strict=True):
        if isinstance(each, _File):
            documents = raw_documents(each.path, each.within, text_field, selection)
        elif isinstance(each, Unread):
            documents = iter([each])
        else:
            origin = Origin(file=each, source=each)
            documents = (from_document(origin, row) for row in read_corpus(each, text_field=text_field))
        for document in documents:
            if count % 20 == 0:
                progress("Reading", done / total if len(inputs) > 1 else None, f"document {count + 1:,}")
            count += 1
            yield document
        done += size


def _why_nothing(names: Sequence[str], ledger: Ledger) -> str:
    kinds = by_kind(ledger.unread)
    if not all(each.on_purpose for each in ledger.unread):
        return kinds[0].example + " No other file gave text either." * (len(ledger.unread) > 1)
    if kinds and not ledger.total.read_bytes:
        return f"no file of {', '.join(names[:3])} was read. Passed over: {kinds[0]}"
    reasons = ", ".join(f"{size:,} bytes {reason}" for reason, size in ledger.total.dropped_bytes.items())
    return f"no text of {', '.join(names[:3])} is left ({reasons or 'it holds none'}); check it, --like and --exclude."


def _doubts(found: "Findings", ledger: Ledger, *, chosen: bool) -> Iterator[str]:
    language, named = found.language, [code for code in found.sides.order if code not in ("", ENGLISH)]
    taken, left = ([code for code in named if (code in found.sides.ours) == side] for side in (True, False))
    if taken and left and not chosen:
        yield f"of the translations, {taken[0]} is kept, and not {', '.join(left[:5])}; if that is wrong, add --like."
    if len(ledger.pairs) > 1:
        counts = ", ".join(f"{count:,} {'-'.join(codes)}" for codes, count in ledger.pairs.most_common(5))
        yield f"the sentence pairs are in several languages ({counts}); each row names its own."
    if language is None and not found.sides.order:
        yield "there is too little text to tell its language from others, so all is kept; add --like SAMPLE."
    if language and language.share < CLEAR_MAJORITY and not chosen:
        yield f"only {language.share:.0%} of the text is in the language that was kept; if that is wrong, add --like."


@app.printer_of(prepare)
def _print_result(result: PrepareResult) -> None:
    """Make a clean corpus of pages, PDFs, Word files, subtitles, dumps and crawls.

    \b
    Example:
      lmgraft prepare da.page.html da.train.txt --exclude da.test.txt --out da.jsonl
    """
    largest = sorted(result.sources.items(), key=lambda each: -each[1].read_bytes)[:_SHOWN]
    rows = [*largest, *[(f"All {len(result.sources):,} files", result.total)] * (len(result.sources) > 1)]
    print_table(
        ["Bytes", "Kept", "Dropped"],
        ([name, f"{own.kept_bytes:,}", f"{own.read_bytes - own.kept_bytes:,}"] for name, own in rows),
    )
    print_text()
    if dropped := sorted(result.total.dropped_bytes.items(), key=lambda each: -each[1]):
        print_text(
            f"Dropped: {', '.join(f'{size:,} {reason}' for reason, size in dropped)}; all is in {result.dropped}"
        )
    for kind in result.unread_kinds[:_SHOWN]:
        print_text(f"Passed over: {kind}")
    if others := sum(kind.files for kind in result.unread_kinds[_SHOWN:]):
        print_text(f"Passed over: {others:,} more, which the report lists.")
    print_text(
        f"Lines repaired: {result.repaired_lines:,}. Mail addresses and phone numbers masked: {result.masked:,}."
    )
    if result.parallel:
        print_text(f"Sentence pairs: {result.pairs:,}, in {result.parallel}")
    print_text(f"Documents: {result.total.documents:,}, in {result.out}; the report is {result.report}")
