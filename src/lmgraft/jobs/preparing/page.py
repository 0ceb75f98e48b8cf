"""The page that shows what went, and why."""

import re
from pathlib import Path

from lmgraft.jobs.preparing.documents import Reason
from lmgraft.jobs.preparing.ledger import EXAMPLES, Ledger
from lmgraft.jobs.preparing.result import PrepareResult

MOST_ROWS = 500

_MEANINGS: dict[Reason, str] = {
    "markup": "Wiki templates, categories, formatting codes and the like.",
    "aside": "What a format sets apart from its running text: notes, captions, readings, comments and other columns.",
    "boilerplate": "Menus, running heads, page numbers, bare addresses and lines without letters.",
    "damaged": "Lines whose letters were lost before they came here.",
    "translation": "The other side of a file in two languages.",
    "foreign": "Lines in another language. If these are yours, name a sample with --like, or add --keep-foreign.",
    "excluded": "Lines that overlap a text given with --exclude.",
    "duplicate": "Copies and near copies. The first of each is kept.",
    "templated": "Sentences of one template past the first 100, as in a wiki's stubs. --keep-templated keeps all.",
}
_SIGNATURE = b'<meta name="generator" content="lmgraft prepare">'


def is_our_page(path: Path) -> bool:
    return _SIGNATURE in _head(path)[:200]


def pairs_on_page(path: Path) -> int:
    """How many sentence pairs the run that wrote the page saved."""
    found = re.search(rb"masked: [\d,]+\.\s*Sentence pairs: ([\d,]*\d), in ", _head(path))
    return int(found[1].replace(b",", b"")) if found else 0


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(100_000)


def write_page(path: Path, result: PrepareResult, ledger: Ledger) -> None:
    from lmgraft.report.pages import render

    page = render(
        "lmgraft.jobs.preparing",
        "report.html",
        result=result,
        sources=sorted(result.sources.items(), key=lambda each: -each[1].read_bytes)[:MOST_ROWS],
        reasons={reason: meaning for reason, meaning in _MEANINGS.items() if reason in ledger.examples},
        kept=ledger.sample.with_sources()[:EXAMPLES],
        examples={reason: sample.with_sources() for reason, sample in ledger.examples.items()},
    )
    path.write_text(page, encoding="utf-8")
