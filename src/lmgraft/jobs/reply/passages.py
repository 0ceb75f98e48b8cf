"""A text in pieces that a model reads whole, and finding those that are near a statement."""

from collections.abc import Iterable, Iterator, Sequence

from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.wording import in_full

LONGEST_PASSAGE = 800  # characters; a sentence alone often lacks who or what it is about

Passage = list[str]  # sentences


def passages(sentences: Sequence[str], longest: int = LONGEST_PASSAGE) -> Iterator[Passage]:
    passage: Passage = []
    for sentence in sentences:
        if passage and sum(map(len, passage)) + len(sentence) > longest:
            yield passage
            passage = []
        passage.append(sentence)
    if passage:
        yield passage


def text_of(passage: Iterable[str]) -> str:
    return in_full(" ".join(sentence + "." * (sentence[-1].isalnum()) for sentence in passage))


class Index:
    def __init__(self, readers: Readers, passages: Sequence[Passage]) -> None:
        self.readers, self.passages = readers, passages
        every = [sentence for passage in passages for sentence in passage]
        self.vectors = readers.encoder.vectors(every).split(list(map(len, passages))) if every else ()

    def nearest(self, statement: str, most: int) -> list[int]:
        """The places of the last passage and of those with the nearest sentences, in order."""
        if len(self.passages) <= most:
            return list(range(len(self.passages)))
        (vector,) = self.readers.encoder.vectors([statement])
        nearness = [(each @ vector).max().item() for each in self.vectors[:-1]]
        return [*sorted(sorted(range(len(nearness)), key=lambda at: -nearness[at])[: most - 1]), len(nearness)]

    def nearness(self, texts: Sequence[str], place: int) -> float:
        """The best cosine between any of the texts and any sentence of that passage."""
        return (self.vectors[place] @ self.readers.encoder.vectors(texts).T).max().item()

    def sentences_near(self, statement: str, place: int, most: int) -> list[str]:
        (vector,) = self.readers.encoder.vectors([statement])
        return [self.passages[place][at] for at in (self.vectors[place] @ vector).argsort(descending=True)[:most]]
