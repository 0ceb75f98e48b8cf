"""The page that shows what went, and why."""

from pathlib import Path

from lmgraft.jobs.preparing.documents import Reason
from lmgraft.jobs.preparing.ledger import EXAMPLES, Ledger
from lmgraft.jobs.preparing.result import PrepareResult

MOST_ROWS = 500

_MEANINGS: dict[Reason, str] = {
    "boilerplate": "Menus, running heads, page numbers, bare addresses and lines without letters.",
    "damaged": "Lines whose letters were lost before they came here.",
    "foreign": "Lines in another language. If these are yours, name a sample with --like, or add --keep-foreign.",
    "excluded": "Lines that overlap a text given with --exclude.",
    "duplicate": "Copies and near copies. The first of each is kept.",
}
_SIGNATURE = b'<meta name="generator" content="lmgraft prepare">'


def is_our_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE in file.read(200)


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
