"""Tests that are made from the held-out text, for a user who has no test files."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

import regex

from lmgraft.evaluation.pairs import MinimalPair
from lmgraft.files.tables import by_column_key
from lmgraft.text.corpus import Corpus
from lmgraft.text.document import Document
from lmgraft.text.parallel import Pair
from lmgraft.text.sentences import sentences_of
from lmgraft.text.words import split_words

FEWEST_WORDS, MOST_WORDS = 5, 12  # of a stretch of a sentence
SHORTEST_STEM, LONGEST_ENDING = 4, 2  # characters
COUNTED_LINES = 5_000  # of the corpus, for its word forms
SMALLEST_SOURCE = 500  # bytes of held-out text

_SITE = regex.compile(r"(?:https?://)?(?:www\.)?([^/:?#\s]*)")
Span = tuple[int, int]


def sentences(text: Corpus) -> list[str]:
    return list(dict.fromkeys(each for line in text.lines() for each in sentences_of(line)))


def made_pairs(held_out: Corpus, train: Corpus) -> list[MinimalPair]:
    """Each stretch beside a twin with two neighbouring words swapped, and one with another ending on a word."""
    counts = Counter(word for line in islice(train.lines(), COUNTED_LINES) for word in split_words(line[:2000]))
    forms = defaultdict(list)
    for word in filter(_is_word, counts):
        for stem in _stems(word):
            forms[stem].append(word)
    chance, pairs = random.Random(0), []
    for text, spans in _stretches(held_out):
        inner = [(a, b) for a, b in pairwise(spans[1:]) if not text[a[1] : b[0]].strip()]
        if inner := [(a, b) for a, b in inner if text[slice(*a)] != text[slice(*b)]]:
            (a, b), (c, d) = chance.choice(inner)
            pairs.append(MinimalPair(text, text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:], "words swapped"))
        for start, end in chance.sample(spans[1:], len(spans) - 1):
            word = text[start:end]
            if word in counts and (others := [each for stem in _stems(word) for each in forms[stem] if each != word]):
                # The form nearest in frequency, so that counting words does not settle the pair.
                other = min(others, key=lambda each: max(counts[each] / counts[word], counts[word] / counts[each]))
                pairs.append(MinimalPair(text, text[:start] + other + text[end:], "ending exchanged"))
                break
    return pairs


def halves(held_out: Corpus) -> list[Pair]:
    """The first and the second half of each sentence that is long enough."""
    found = ((text, _spans(text)[: 4 * MOST_WORDS]) for text in sentences(held_out))
    cuts = [(text, spans[len(spans) // 2][0], spans[-1][1]) for text, spans in found if len(spans) >= 2 * FEWEST_WORDS]
    return [(text[:middle].strip(), text[middle:end]) for text, middle, end in cuts]


def other_sources(held_out: Corpus, train: Corpus) -> tuple[str, Corpus] | None:
    """Held-out text of all but the largest source, and what it is. The card shows that, so no source is named."""
    sizes = Counter[str]()
    for document in train:
        sizes[_source(document)] += len(document.text)
    largest = max(sizes, key=sizes.__getitem__)
    others = Corpus([each for each in held_out if _source(each) != largest].__iter__, "other sources")
    share = sum(sizes[source] for source in set(map(_source, others))) / sizes.total()
    what = f"held-out text of smaller sources ({share:.0%} of the training text)"
    return (what, others) if others.size >= SMALLEST_SOURCE else None


def _source(document: Document) -> str:
    """Its site, or failing that its file."""
    fields = by_column_key(document.fields)
    address = next((fields[key] for key in ("url", "site", "source") if isinstance(fields.get(key), str)), "")
    return _SITE.match(address)[1] or document.file  # type: ignore[index]


def _stretches(text: Corpus) -> Iterator[tuple[str, list[Span]]]:
    """Sentences in short stretches, with the places of their words: a short one is scored sooner."""
    for sentence in sentences(text):
        spans = _spans(sentence)
        for first in range(0, len(spans) - FEWEST_WORDS + 1, MOST_WORDS):
            own, is_last = spans[first : first + MOST_WORDS], first + MOST_WORDS >= len(spans)
            start = own[0][0] if first else 0
            yield sentence[start : None if is_last else own[-1][1]], [(a - start, b - start) for a, b in own]


def _spans(text: str) -> list[Span]:
    spans, end = [], 0
    for word in split_words(text):
        if (start := text.find(word, end)) >= 0:
            end = start + len(word)
            spans += [(start, end)] * _is_word(word)
    return spans


def _is_word(word: str) -> bool:
    return word[0].isalpha()


def _stems(word: str) -> list[str]:
    return [word[:length] for length in range(max(SHORTEST_STEM, len(word) - LONGEST_ENDING), len(word) + 1)]
