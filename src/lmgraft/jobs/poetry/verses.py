"""The verses of a corpus, as a poet's model is given them."""

import re
from collections.abc import Iterator

from lmgraft.jobs.poetry.reading import one_apostrophe
from lmgraft.text.corpus import Corpus
from lmgraft.text.document import Document, clean

# A Markdown title, a number that stands alone, or the heading of a canto.
_HEADING = re.compile(r"#.*|\d+\.?|[IVXLC]+\.?|(?:\w+\W+)?(?i:canto|sonetto|sonnet) +(?:[IVXLCivxlc]+|\d+)\W*")


def is_heading(line: str) -> bool:
    return bool(_HEADING.fullmatch(line))


def as_verse(corpus: Corpus) -> Corpus:
    """Without headings, and with one apostrophe, so that what one stage learns holds for the next."""

    def read() -> Iterator[Document]:
        for document in corpus:
            lines = (" ".join(one_apostrophe(line).split()) for line in document.lines())
            yield from clean((line for line in lines if not is_heading(line)), document.fields)

    return Corpus(read, corpus.name, corpus.paths)
