"""The options of `prepare`."""

from collections.abc import Sequence
from dataclasses import dataclass

from lmgraft.options import Options, option


@dataclass(frozen=True, kw_only=True)
class PrepareOptions(Options):
    include: Sequence[str] = option((), "Read only files that match, as in '*.pdf'; repeatable.", metavar="PATTERN")
    skip: Sequence[str] = option((), "Do not read files or folders that match; repeatable.", metavar="PATTERN")
    keep_foreign: bool = option(False, "Keep text in other languages.")
    keep_duplicates: bool = option(False, "Keep copies, near copies and templated sentences.")
    keep_templated: bool = option(False, "Keep every sentence that a template made, as in a wiki's stubs.")
    keep_contacts: bool = option(False, "Do not mask mail addresses and phone numbers.")
    workers: int | None = option(None, "Processes. Default: one for each core.", least=1, most=1024)
