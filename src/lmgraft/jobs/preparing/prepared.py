"""A corpus for a job that may be given raw material."""

import logging
from collections.abc import Iterator
from contextvars import copy_context
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from lmgraft.files.folders import find_files
from lmgraft.options import TextField
from lmgraft.text.corpus import Corpus, Document, Paths, each_path, read_corpus
from lmgraft.text.hub import is_data_set
from lmgraft.text.markup import markup_of


def read_material(paths: Paths, *, text_field: TextField = None) -> Corpus:
    """A plain corpus as it is. If any file is raw material, all is prepared when it is first read."""
    names = each_path(paths)
    files = [file for name in names if not is_data_set(name) for file in find_files(Path(name), quiet=True)]
    if not any(map(markup_of, files)):
        return read_corpus(names, text_field=text_field)
    return Corpus(_Prepared(names, text_field).documents, f"{', '.join(names[:3])} (prepared)", tuple(files))


class _Prepared:
    def __init__(self, names: list[str], text_field: TextField) -> None:
        self._names, self._text_field, self._context = names, text_field, copy_context()

    def documents(self) -> Iterator[Document]:
        return iter(self._corpus)

    @cached_property
    def _corpus(self) -> Corpus:
        from lmgraft.jobs.preparing.command import prepare

        say = logging.getLogger("lmgraft").warning
        say("The corpus holds raw material, so it is prepared first. `lmgraft prepare` shows what goes, and why.")
        self._folder = TemporaryDirectory(prefix="lmgraft-")  # removed with this object
        out = Path(self._folder.name, "corpus.jsonl")
        result = self._context.run(prepare, self._names, out=out, text_field=self._text_field)
        dropped = "".join(f", {size:,} {reason}" for reason, size in result.total.dropped_bytes.items())
        say(f"Prepared, in bytes: {result.total.kept_bytes:,} kept{dropped}.")
        for kind in result.unread_kinds:
            say(f"Passed over: {kind}")
        for warning in result.warnings:
            say(f"warning: {warning}")
        return read_corpus(out)
