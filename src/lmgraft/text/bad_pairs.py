"""Sentence pairs that would teach a translator the wrong thing."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from lmgraft.text.languages import NEIGHBOURS, ranked
from lmgraft.text.words import terms

MOST_WORDS = 200  # of a side
UNEVEN, SLACK = 2.5, 8  # times the usual ratio of lengths; and characters that are added to each, for short sentences
SAMPLE, FEWEST_WORDS = 2_000, 4  # sentences that show what a side's language looks like; words that can tell one


def sound_pairs(pairs: Sequence[tuple[str, str]]) -> tuple[list[tuple[str, str]], dict[str, int]]:
    """Those that are left, and how many went as repeats, copies, lengths or wrong_language."""
    distinct = list(dict.fromkeys(pairs))
    sides = [_Side([pair[at] for pair in distinct[:: len(distinct) // SAMPLE + 1]]) for at in (0, 1)]
    usual, kept, counts = median(map(_ratio, distinct)), [], Counter(repeats=len(pairs) - len(distinct))
    for pair in distinct:
        words = terms(pair[0]), terms(pair[1])
        if words[0] == words[1]:
            counts["copies"] += 1
        elif not all(0 < len(each) <= MOST_WORDS for each in words) or not 1 / UNEVEN < _ratio(pair) / usual < UNEVEN:
            counts["lengths"] += 1
        elif any(map(_Side.is_foreign, sides, pair, words)):
            counts["wrong_language"] += 1
        else:
            kept.append(pair)
    return kept, dict(+counts)


def _ratio(pair: tuple[str, str]) -> float:
    return (len(pair[0]) + SLACK) / (len(pair[1]) + SLACK)


class _Side:
    """The identifier does not know most languages, so a sentence is foreign only if the side's own words agree."""

    def __init__(self, sample: Sequence[str]) -> None:
        ranks = [ranked(text)[:NEIGHBOURS] for text in sample]
        self.language = Counter(rank[0] for rank in ranks).most_common(1)[0][0]
        sure = [text for text, rank in zip(sample, ranks, strict=True) if rank[0] == self.language]
        sentences = list(map(terms, sure if len(sure) > 0.6 * len(sample) else sample))
        counts = Counter(word for words in sentences for word in set(words))
        self.words = {word for word, count in counts.items() if count > 1}
        self.usual = median(sum(counts[word] > 2 for word in words) / max(1, len(words)) for words in sentences)

    def is_foreign(self, text: str, words: list[str]) -> bool:
        """Names and numbers belong to any language."""
        plain = [word for word in words[1:] if word in text and word.isalpha()] + words[:1]
        is_odd = len(plain) >= FEWEST_WORDS and sum(map(self.words.__contains__, plain)) < 0.6 * self.usual * len(plain)
        return is_odd and self.language not in ranked(text)[:NEIGHBOURS]
