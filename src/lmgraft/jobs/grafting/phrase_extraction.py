"""From sentence pairs and a dictionary to a phrase table for each direction."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from lmgraft.jobs.grafting.word_alignment import alignments
from lmgraft.models.phrase_table import (
    LONGEST_PHRASE,
    Pair,
    PhraseTable,
    bare,
    bigrams_of,
    folded,
    is_usable,
    is_verbatim,
    words_of,
)
from lmgraft.text.words import terms

STEM = 6  # characters, by which words are aligned
LINKED = 0.35  # the probability from which two words count as aligned
LISTED = 1.5  # the count of a dictionary's entry
OPTIONS = 6  # translations of a phrase


def aligned_phrases(pairs: Sequence[Pair], dictionary: Sequence[Pair] = ()) -> list[tuple[Pair, ...]]:
    """Of each pair, as far as there is room to align them. A word without a partner has "" for one."""
    split = [tuple(list(map(folded, words_of(side))) for side in pair) for pair in (*dictionary, *pairs)]
    stems = {word: bare(word)[:STEM] for word in {word for pair in split for side in pair for word in side}}
    links = alignments([([stems[word] for word in a], [stems[word] for word in b]) for a, b in split])
    same = dict[Pair, Pair]()  # each is held in memory once
    return [
        tuple(same.setdefault(each, each) for each in dict.fromkeys(_consistent(a, b, cells)))
        for (a, b), cells in list(zip(split, links, strict=False))[len(dictionary) :]
    ]


def _consistent(first: list[str], second: list[str], cells: np.ndarray) -> Iterator[Pair]:
    """Stretches whose words are aligned with none outside the other."""
    rights, lefts = [list[int]() for _ in first], [list[int]() for _ in second]
    for left, right in np.argwhere(cells > LINKED).tolist():
        rights[left].append(right)
        lefts[right].append(left)
    yield from ((word, "") for word, links in zip(first, rights, strict=True) if not links)
    yield from (("", word) for word, links in zip(second, lefts, strict=True) if not links)
    for start in range(len(first)):
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(first)) + 1):
            if not (linked := list(chain(*rights[start:end]))):
                continue
            low, high = min(linked), max(linked) + 1
            if high - low <= LONGEST_PHRASE and all(start <= left < end for left in chain(*lefts[low:high])):
                for begin in (low, low - 1) if low and not lefts[low - 1] else (low,):
                    for stop in (high, high + 1) if high < len(second) and not lefts[high] else (high,):
                        if stop - begin <= LONGEST_PHRASE:
                            yield " ".join(first[start:end]), " ".join(second[begin:stop])


def phrase_tables(
    pairs: Sequence[Pair], phrases: Sequence[Sequence[Pair]], dictionary: Sequence[Pair] = ()
) -> list[PhraseTable]:
    """Into the pairs' second language, and into their first. Neither holds a whole sentence, a number or an address."""
    pairs, counts = pairs[: len(phrases)], dict[Pair, float](Counter(chain(*phrases)))
    sentences = {
        " ".join(words) for pair in pairs for side in pair if 2 < len(words := terms(side)) <= 2 * LONGEST_PHRASE
    }
    kept = {pair: count for pair, count in counts.items() if is_usable(*pair, count)}
    unfit = {
        each for each in set(chain(*kept)) if any(map(is_verbatim, each.split())) or " ".join(terms(each)) in sentences
    }
    kept = {pair: count for pair, count in kept.items() if unfit.isdisjoint(pair)}
    for entry in dictionary:
        first, second = (" ".join(map(folded, words_of(side))) for side in entry)
        if first and second:
            kept[first, second] = counts[first, second] = counts.get((first, second), 0) + LISTED
    return [_table(kept, counts, pairs, side) for side in (1, 0)]


def _table(kept: Mapping[Pair, float], counts: Mapping[Pair, float], pairs: Sequence[Pair], side: int) -> PhraseTable:
    """Into the language of that `side`."""
    texts = [pair[side] for pair in pairs]
    phrases, totals = defaultdict[str, dict[str, float]](dict), defaultdict[str, float](float)
    for pair, count in counts.items():
        totals[pair[side]] += count
    for pair, count in sorted(kept.items(), key=lambda each: -each[1]):
        if pair[1 - side] and len(phrases[pair[1 - side]]) < OPTIONS:
            phrases[pair[1 - side]][pair[side]] = count
    # A word that was only ever left out is better copied.
    translated = {phrase: found for phrase, found in phrases.items() if any(found) or found[""] > 3}
    used, bigrams = set(chain(*translated.values())), defaultdict[str, dict[str, int]](dict)
    words = set(chain(*map(str.split, used), [""]))
    for (last, word), count in sorted(Counter(chain(*map(bigrams_of, texts))).items()):
        if count > 1 and last in words and word in words:
            bigrams[last][word] = count
    inside = Counter(word for text in texts for word in words_of(text)[1:])
    usual = {folded(word): word for word, _ in reversed(inside.most_common())}
    capitals = {key: word for key, word in usual.items() if word != word.lower() and key in words}
    votes = Counter[str]()
    for pair in pairs:
        for word in (word for word in words_of(pair[1 - side])[1:] if word[0].isupper()):
            votes[word.lower()] += -1 if word in pair[side] and len(word) > 1 else 1
    titles = sorted(word for word, count in votes.items() if count > 0 and word in translated)
    return PhraseTable(translated, {each: totals[each] for each in sorted(used)}, dict(bigrams), capitals, titles)
