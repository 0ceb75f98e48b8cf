"""The running text of a CoNLL-U treebank, one sentence a line."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, cast

from lmgraft.errors import InputError
from lmgraft.files.lines import read_lines
from lmgraft.text.document import Document, clean

if TYPE_CHECKING:
    from conllu import TokenList


def read_treebank(path: Path) -> Iterator[Document]:
    for (_, name), sentences in groupby(_sentences(path), key=lambda sentence: sentence[0]):
        yield from clean((text for _, text in sentences), {"id": name} if name else {})


def _sentences(path: Path) -> Iterator[tuple[tuple[int, str | None], str]]:
    """Each sentence's document (where it starts, and its id) and its text."""
    import conllu  # not at the top, as every corpus is opened through this module

    document: tuple[int, str | None] = (0, None)
    for number, block in enumerate(conllu.parse_sentences(cast(TextIO, read_lines(path))), 1):
        lines = block.split("\n")
        try:
            # Parsing every token is slow. The comments mostly hold the text, and the last token shows a cut.
            sentence = conllu.parse_token_and_metadata("\n".join([*(x for x in lines if x[0] == "#"), lines[-1]]))
            if "text" not in sentence.metadata:
                sentence = conllu.parse_token_and_metadata(block)
            whole = all(len(token) == 10 for token in sentence) and (sentence or "text" not in sentence.metadata)
        except conllu.exceptions.ParseException:
            whole = False
        if not whole:
            raise InputError(
                f"{path}, sentence {number}: cut off or not CoNLL-U; each word needs a line of ten tab-separated cells."
            )
        if "newdoc" in sentence.metadata or "newdoc id" in sentence.metadata:
            document = (number, sentence.metadata.get("newdoc id"))
        yield document, sentence.metadata.get("text") or _rebuild(sentence)


def _rebuild(sentence: "TokenList") -> str:
    text = ""
    covered = 0  # the last word inside a multiword token, such as "de" and "le" in "du"
    for token in sentence:
        match token["id"]:
            case (_, "-", last):
                covered = last
            case int(word) if word > covered:
                pass
            case _:
                continue
        text += token["form"] + ("" if (token["misc"] or {}).get("SpaceAfter") == "No" else " ")
    return text
