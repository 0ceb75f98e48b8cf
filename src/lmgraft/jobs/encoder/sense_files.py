"""The files of word sense disambiguation: the XML and keys of Raganato et al. (2017), and WordNet's sense index."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from unicodedata import normalize
from xml.etree import ElementTree

from lmgraft.errors import InputError
from lmgraft.files.lines import read_lines
from lmgraft.text.formats import tidy
from lmgraft.text.tagged import LONGEST_SENTENCE, MOST_WORDS

Lexeme = tuple[str, str]  # a lemma and its part of speech
_WORDNET_POS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}


@dataclass(frozen=True)
class Word:
    text: str
    lemma: str
    pos: str
    id: str | None  # of an instance, whose sense is asked for

    @property
    def lexeme(self) -> Lexeme:
        return self.lemma, self.pos


def read_sense_text(path: Path) -> list[list[Word]]:
    counts = accumulate(line.count("<wf") + line.count("<instance") for line in read_lines(path))
    if any(count > MOST_WORDS for count in counts):  # parsing that many would take a minute
        raise InputError(f"{path} holds over {MOST_WORDS:,} words; use a part of it.")
    sentences, ids = [], set()
    for element in _sentences(path):
        sentence = [_word(path, child) for child in element if child.tag in ("wf", "instance")]
        if len(sentence) > LONGEST_SENTENCE:
            raise InputError(f"{path} has a sentence of over {LONGEST_SENTENCE:,} words; divide it.")
        for word in sentence:
            if word.id in ids:
                raise InputError(f"{path}: two instances have the id {word.id}; give each its own.")
            ids |= {word.id} - {None}
        sentences += [sentence] * bool(sentence)
        element.clear()
    if not ids:
        raise InputError(f"{path} holds no <instance> inside a <sentence>; give a file such as semcor.data.xml.")
    return sentences


def _sentences(path: Path) -> Iterator[ElementTree.Element]:
    parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser(["end"])
    try:
        for line in read_lines(path):
            parser.feed(line)
            yield from (event[1] for event in parser.read_events() if event[1].tag == "sentence")  # type: ignore
        parser.close()
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is cut off or not XML ({error}); give a file such as semcor.data.xml.") from error


def _word(path: Path, element: ElementTree.Element) -> Word:
    text, lemma = tidy(element.text or ""), tidy(element.get("lemma", ""))
    name = tidy(element.get("id", "")) if element.tag == "instance" else None
    if name is not None and not (lemma and len(name.split()) == 1):
        raise InputError(f"{path}: the instance {text!r} needs a lemma, and an id without spaces; add them.")
    return Word(text or lemma or "_", (lemma or text).lower(), element.get("pos", "").strip().upper(), name)


def key_file_of(text: Path) -> Path:
    """NAME.gold.key.txt beside NAME.data.xml. It may not exist."""
    name = re.sub(r"\.data\.xml", ".gold.key.txt", text.name, flags=re.IGNORECASE)
    return text.with_name(name if name != text.name else f"{text.stem}.gold.key.txt")


def read_keys(path: Path, sentences: list[list[Word]]) -> dict[str, list[str]]:
    """The right senses of each instance in the sentences, from one line or several."""
    keys: dict[str, list[str]] = {}
    for number, line in enumerate(read_lines(path), 1):
        if cells := normalize("NFC", line).split():
            if len(cells) < 2:
                raise InputError(f"{path}, line {number}: an id and its sense keys are needed, parted by spaces.")
            keys[cells[0]] = list(dict.fromkeys(keys.get(cells[0], []) + cells[1:]))
    ids = [word.id for sentence in sentences for word in sentence if word.id]
    for name in ids:
        if name not in keys:
            raise InputError(f"{path} has no key for the instance {name}; give the keys of that XML file.")
    return {name: keys[name] for name in ids}


def holds_keys(path: Path) -> bool:
    """Whether it may be an earlier result. The right keys are not."""
    return "gold" not in path.name.lower() and all(len(line.split()) == 2 for line in islice(read_lines(path), 100))


def read_first_senses(path: Path) -> dict[Lexeme, str]:
    path = path / "index.sense" if path.is_dir() else path
    first = {}
    for line in read_lines(path):
        if found := re.match(r"\s*(([^%\s]+)%([1-5])\S*)\s+\d+\s+1\s", line):
            first[found[2], _WORDNET_POS[found[3]]] = found[1]
    if not first:
        raise InputError(f"{path} lists no first senses; give --wordnet the file index.sense of WordNet 3.0.")
    return first
