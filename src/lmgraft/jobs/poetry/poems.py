"""The poems of a file: plain text that titles divide, or TEI."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from unicodedata import normalize
from xml.etree import ElementTree

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, open_bytes, read_lines
from lmgraft.jobs.poetry.forms import SONNET
from lmgraft.jobs.poetry.verses import is_heading
from lmgraft.options import TextField
from lmgraft.text.corpus import Corpus, Paths, at_most, each_path, read_corpus
from lmgraft.text.document import Document

LARGEST_SCAN = 20_000_000  # bytes
LONGEST_TITLE = 8  # words

_TEI_START = re.compile(r"<(?:\w+:)?(?:TEI|teiCorpus|lg)\b")
_UNREAD = {"teiHeader", "note", "del", "rdg", "fw", "speaker", "stage"}
_EMENDED = {"sic", "orig", "abbr"}  # within a <choice>


@dataclass
class Piece:
    titles: list[str] = field(default_factory=list)
    stanzas: list[list[str]] = field(default_factory=lambda: [[]])  # the last is still open, and some are empty

    @property
    def verses(self) -> list[str]:
        return [verse for stanza in self.stanzas for verse in stanza]


def read_poems(paths: Paths, text_field: TextField) -> list[Piece]:
    """A file or a record begins a poem, and so does a title."""
    poems = []
    if not (names := each_path(paths)):
        raise InputError("no verse was given; name at least one file or folder.")
    for name in names:
        if is_tei(Path(name)):
            poems += read_tei(Path(name))
        else:
            poems += _divided(list(at_most(LARGEST_SCAN, read_corpus(name, text_field=text_field), "scanned")))
    return [each for poem in poems for each in _sonnets(poem)]


def _sonnets(poem: Piece) -> list[Piece]:
    """Collections often part their sonnets by no more than an empty line."""
    stanzas = list(filter(None, poem.stanzas))
    sizes = list(map(len, stanzas))
    whole = len(sizes) > 1 and sizes.count(SONNET) >= 0.9 * len(sizes)
    if not whole and not (sizes and sizes == [4, 4, 3, 3] * (len(sizes) // 4)):
        return [poem]
    step = 1 if whole else 4
    return [Piece([] if at else poem.titles, stanzas[at : at + step]) for at in range(0, len(stanzas), step)]


def read_verse(path: str, text_field: TextField) -> Corpus:
    """TEI's poems as documents, or any other corpus."""
    if is_tei(Path(path)):
        documents = list(Corpus.from_texts("\n".join(poem.verses) for poem in read_tei(Path(path))))
        return Corpus(lambda: documents, path, (Path(path),))
    return read_corpus(path, text_field=text_field)


def _divided(stanzas: list[Document]) -> Iterator[Piece]:
    poem = Piece()
    lone = [len(stanza.lines()) == 1 for stanza in stanzas]
    in_stanzas = sum(lone) <= 0.6 * len(lone)
    for at, stanza in enumerate(stanzas):
        # A canto's last verse stands alone too, but closes a sentence.
        alone = in_stanzas and lone[at] and at + 1 < len(stanzas) and not re.search(r"[.,;:!?…]\W*$", stanza.text)
        if stanza.fields and not lone[at] and any(poem.stanzas):
            yield poem
            poem = Piece()
        if not lone[at] or in_stanzas:
            poem.stanzas.append([])
        for line in stanza.lines():
            if not is_heading(line) and not (alone and len(line.split()) <= LONGEST_TITLE):
                poem.stanzas[-1].append(line)
            elif any(poem.stanzas):
                yield poem
                poem = Piece([line])
            else:
                poem.titles.append(line)
    yield poem


def is_tei(path: Path) -> bool:
    if not path.is_file():
        return False
    if format_suffix(path) in (".tei", ".xml"):
        return True
    head = "".join(line[:2_000] for line in islice(read_lines(path), 10)) if format_suffix(path) in ("", ".txt") else ""
    return head.lstrip().startswith("<") and bool(_TEI_START.search(head))


def read_tei(path: Path) -> list[Piece]:
    """Each <l>, under its <head>. A division begins a poem, and so does an <lg> that holds others."""
    with open_bytes(path) as stream:
        if len(content := stream.read(LARGEST_SCAN + 1)) > LARGEST_SCAN:
            raise InputError(f"{path} holds more than {LARGEST_SCAN / 1e6:g} MB, the most that is scanned; use a part.")
    poems = [Piece()]

    def walk(element: ElementTree.Element, in_group: bool) -> None:
        tag = _tag(element)
        whole = tag == "lg" and not in_group and any(_tag(child) == "lg" for child in element)
        if any(poems[-1].stanzas) and (whole or re.fullmatch(r"div\d?|text", tag) or (tag == "head" and not in_group)):
            poems.append(Piece())
        poem = poems[-1]
        if tag == "lg" and element.get("part") not in ("M", "F"):
            poem.stanzas.append([])
        if tag in ("l", "head"):
            line = " ".join(normalize("NFC", "".join(_text(element))).split())
            if tag == "l" and element.get("part") in ("M", "F") and any(poem.stanzas):  # a verse that speakers share
                next(filter(None, reversed(poem.stanzas)))[-1] += f" {line}"
            elif line and (tag == "l" or not any(poem.stanzas)):
                (poem.stanzas[-1] if tag == "l" else poem.titles).append(line)
        elif tag not in _UNREAD:
            for child in element:
                walk(child, in_group or tag == "lg")

    try:
        walk(ElementTree.fromstring(content.lstrip()), False)
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError) as error:
        raise InputError(f"{path} is not well-formed XML ({error}); fix it, or give its verses as text.") from error
    if not any(poem.verses for poem in poems):
        raise InputError(f"{path} has no verse in <l> elements; give TEI verse, or text with one verse a line.")
    return [poem for poem in poems if poem.verses]


def _text(element: ElementTree.Element) -> Iterator[str]:
    tag = _tag(element)
    yield " " if tag in ("lb", "caesura") and element.get("break") != "no" else element.text or ""
    for child in element:
        if _tag(child) not in _UNREAD and not (tag == "choice" and _tag(child) in _EMENDED):
            yield from _text(child)
        yield "" if tag == "choice" else child.tail or ""


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
