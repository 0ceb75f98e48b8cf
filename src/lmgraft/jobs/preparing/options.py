"""The options of `prepare`."""

from dataclasses import dataclass

from lmgraft.options import Options, option


@dataclass(frozen=True, kw_only=True)
class PrepareOptions(Options):
    keep_foreign: bool = option(False, "Keep text in other languages.")
    keep_duplicates: bool = option(False, "Keep copies and near copies.")
    keep_contacts: bool = option(False, "Do not mask mail addresses and phone numbers.")
    workers: int | None = option(None, "Processes. Default: one for each core.", least=1, most=1024)
