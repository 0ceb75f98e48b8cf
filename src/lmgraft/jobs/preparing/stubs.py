"""Finding sentences that were made from a template, as the stubs of a small Wikipedia are, and thinning them out.

Names and numbers are left aside. Where most sentences with some pair of words share their other words too, and have
little else, those words are a template.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from lmgraft.jobs.preparing.formats.wrapping import sentences
from lmgraft.text.words import spaced

KEPT = 100  # sentences of each template

_SAMPLED = 1_500  # passages
_FEWEST, _FEWEST_WORDS = 10, 60  # sentences of a template in the sample, and their fixed words in all
_FIXED = 0.7  # the share of a template's sentences that have each of its words
_MOST_FILLED = 5  # other words in a sentence: names in a script without capitals, or a month

Template = frozenset[str]

# A word in lower case or without case, and no part of a name such as Villeneuve-sur-Lot, nor a number's ending.
_PLAIN_WORD = regex.compile(r"(?<![\w'’:-])[\p{Ll}\p{Lo}][\p{L}\p{M}]*")


@dataclass(frozen=True)
class Stub:
    templates: tuple[Template, ...]
    has_prose: bool  # beside them
    wording: str  # without what was filled in


class Templates:
    def __init__(self, passages: Sequence[str]) -> None:
        worded = [_plain_words(each) for passage in passages[:_SAMPLED] for each in sentences(passage)]
        counts = Counter(word for words in worded for word in words)
        self._by_rarest = defaultdict[str, list[Template]](list)
        self.wordings = dict(_templates(worded))
        for template in self.wordings:
            self._by_rarest[min(sorted(template), key=lambda word: counts[word] / len(word) ** 2)].append(template)
        self._rarest = re.compile("|".join(map(re.escape, self._by_rarest)))

    def stub(self, line: str) -> Stub | None:
        if not self._by_rarest or not self._rarest.search(line):
            return None
        templates, wording, prose = [], list[str](), 0
        for words in map(_plain_words, sentences(line)):
            fitting = (each for word in words for each in self._by_rarest.get(word, ()) if _fits(words, each))
            if template := min(fitting, key=len, default=None):
                templates.append(template)
                wording += filter(template.__contains__, words)
            else:
                wording, prose = wording + words, prose + len(words)
        return Stub(tuple(templates), prose > 1, " ".join(wording)) if templates else None

    def resembles(self, passage: str) -> bool:
        """Looser than `stub`. Such passages stay out of the sample, as many would look like a language of their own."""
        words = _plain_words(passage) if self._by_rarest and self._rarest.search(passage) else []
        templates = (each for word in words for each in self._by_rarest.get(word, ()))
        return any(
            len(each.intersection(words)) >= _FIXED * len(each) and len(words) <= 3 * len(each) + _MOST_FILLED
            for each in templates
        )


def _templates(worded: list[list[str]]) -> Iterator[tuple[Template, str]]:
    """Each with its words in their order."""
    counts = Counter(pair for words in worded for pair in pairwise(words))
    having = defaultdict(list)
    for words in worded:
        for pair in dict.fromkeys(pairwise(words)):
            if counts[pair] >= _FEWEST:
                having[pair].append(words)
    for own in having.values():
        shared = Counter(word for words in own for word in set(words))
        template = frozenset(word for word, count in shared.items() if count >= _FIXED * len(own))
        fitting = [words for words in own if _fits(words, template)]
        if len(template) > 1 and len(fitting) >= max(_FEWEST, len(own) / 2, _FEWEST_WORDS / len(template)):
            yield template, " ".join(filter(template.__contains__, fitting[0]))


def _fits(words: list[str], template: Template) -> bool:
    return template.issubset(words) and sum(word not in template for word in words) <= min(_MOST_FILLED, len(template))


def _plain_words(sentence: str) -> list[str]:
    return _PLAIN_WORD.findall(spaced(sentence))


class Thinner:
    def __init__(self) -> None:
        self._kept = Counter[Template]()

    def is_spare(self, stub: Stub | None) -> bool:
        """Whether enough like it were kept. If not, it counts as kept."""
        if not stub:
            return False
        if not stub.has_prose and all(self._kept[template] >= KEPT for template in stub.templates):
            return True
        self._kept.update(stub.templates)
        return False
