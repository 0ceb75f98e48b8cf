"""Phrase-based translation (Koehn et al. 2003), in the source's order: the draft that a network then puts right."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import pairwise

import regex

from lmgraft.text.parallel import Pair
from lmgraft.text.words import UNSPACED, spaced

Option = tuple[float, list[str]]  # a score, and the words that it is for

LONGEST_PHRASE, SHORTEST_PART, LONGEST_PART = 3, 4, 16  # words; characters, of an unknown word
BEAM, DISCOUNT = 4, 0.7
RARE = 15  # pairs; a word that stands in fewer may be a first name
# The weights in a draft's score, beside that of log p(translation | phrase). They were fitted on three languages.
BACKWARD, FLUENCY, PER_WORD, PER_CHARACTER, DROPPED = 0.8, 0.4, 1.5, 0.16, -5.0

# An address, a file name, a tag, code, or anything with a digit; else a word; else a sign with its marks.
_VERBATIM = (
    r"`[^`]{1,200}`|</?\w[^<>]{0,200}>"
    r"|(?=[\w.%+~-]{0,80}(?:://|@\w|_|\d)|[\w/-]{1,80}\.\p{Ll}{2})\w(?:[\w.,:/@%+~=&?#-]{0,500}[\w/])?"
)
_WORD = regex.compile(rf"{_VERBATIM}|\w+(?:['’-]\w+)*|(?=\S)\X")
_TRANSLATABLE = regex.compile(r"(?:[\p{L}\p{M}\u200c\u200d]+(?:['’-][\p{L}\p{M}]+)*|\p{Term})")
_NO_SPACE = regex.compile(rf"\0(?=\p{{Term}})|(?<={UNSPACED})\0(?={UNSPACED})")
_OPENERS = regex.compile(r"[\p{STerm}:\p{Pi}\p{Ps}\"„]")


def words_of(text: str) -> list[str]:
    """With each sign. A number or an address is one word."""
    return _WORD.findall(spaced(text))


def is_verbatim(word: str) -> bool:
    """All but words and the punctuation of sentences is copied."""
    return not _TRANSLATABLE.fullmatch(word)


def folded(word: str) -> str:
    return word.lower().replace("’", "'")


def bare(word: str) -> str:
    """Without the accents that writers often leave out."""
    return word if word.isascii() else regex.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def bigrams_of(text: str) -> set[Pair]:
    return set(pairwise(["", *map(folded, words_of(text)), ""]))


def is_usable(phrase: str, translation: str, count: float) -> bool:
    """Several words that stand together only once are seldom a phrase, and would quote their sentence."""
    return count > 1 or (count == 1 and " " not in phrase and " " not in translation)


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """Into one language. All is in lower case, with a space between words. A count is of sentence pairs."""

    phrases: Mapping[str, Mapping[str, float]]  # how often each was translated in each way, the most frequent first
    totals: Mapping[str, float]  # how often each translation stood for anything
    bigrams: Mapping[str, Mapping[str, int]]  # that stand twice in the translations; "" begins and ends a sentence
    spellings: Mapping[str, str]  # of their words that mostly have a capital
    titles: Collection[str] = ()  # words of the source that are translated even with a capital, as Monday is

    def gloss(self, text: str) -> str:
        """Each word's most frequent translation."""
        words = (word if is_verbatim(word) else folded(word) for word in words_of(text))
        return self._written(
            text,
            [part for word in words for part in (next(filter(None, self.phrases.get(word, ())), "").split() or [word])],
        )

    def draft(self, text: str, own: Iterable[Pair] = (), translation: str = "") -> str:
        """For a pair that the table has counted, give its `own` phrases and its `translation`, to leave them out."""
        words, own, seen = words_of(text), set(own), bigrams_of(translation) if translation else set()
        names = self.names(words)
        keys = [word if word in names or is_verbatim(word) else folded(word) for word in words]
        # For each place in the text, and each last word of a draft up to there: its score and its words.
        best: list[dict[str, tuple[float, tuple[str, ...]]]] = [{"": (0, ())}, *({} for _ in words)]
        for start, word in enumerate(words):
            beam = nlargest(BEAM, best[start].items(), key=lambda each: each[1][0])
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
                options = self._options(" ".join(keys[start:end]), own)
                if not options and end == start + 1:
                    is_copied = word in names or is_verbatim(word) or not word[0].isalpha()
                    options = ([] if is_copied else self._guesses(keys[start], own)) or [(0, [keys[start]])]
                for score, parts in options:
                    score += sum(self._fluency(a, b, seen) for a, b in pairwise(parts))
                    for last, (before, written) in beam:
                        total = before + score + (self._fluency(last, parts[0], seen) if parts else 0)
                        if total > best[end].get(ending := parts[-1] if parts else last, (-math.inf,))[0]:
                            best[end][ending] = total, (*written, *parts)
        _, written = max((score + self._fluency(last, "", seen), each) for last, (score, each) in best[-1].items())
        return self._written(text, written) or text

    def names(self, words: Sequence[str]) -> set[str]:
        """Words with a capital inside a sentence, and a rare one just before. In a heading, only unknown ones."""
        inside = [word for last, word in pairwise(words) if word[0].isalpha() and not _OPENERS.match(last)]
        long = [word[0].isupper() for word in inside if len(word) > 2]
        is_heading = (len(long) > 3 and sum(long) >= 0.7 * len(long)) or "".join(words).isupper()
        found = {
            word
            for word in inside
            if word[0].isupper() and word.lower() not in self._titles and not (is_heading and self._count(word.lower()))
        }
        rare = (a for a, b in pairwise(words) if b in found and a.istitle() and self._count(a.lower()) < RARE)
        return found | {word for word in rare if word.lower() not in self._titles}

    @cached_property
    def _titles(self) -> set[str]:
        return set(self.titles)

    def knows(self, text: str) -> float:
        """How much the text looks like what it translates: the sum of the logs of its words' counts."""
        return sum(math.log1p(self._count(folded(word))) for word in words_of(text) if word[0].isalpha())

    def _count(self, phrase: str) -> float:
        return sum(self.phrases.get(phrase, {}).values())

    def _options(self, phrase: str, own: set[Pair]) -> list[Option]:
        found = [(each, count, (phrase, each) in own) for each, count in self.phrases.get(phrase, {}).items()]
        whole, options = sum(count - is_own for _, count, is_own in found), []
        for each, count, is_own in found:
            if is_usable(phrase, each, count - is_own):
                parts, sure = each.split(), count - is_own - DISCOUNT
                backward = BACKWARD * math.log(sure / (self.totals[each] - is_own)) if each else DROPPED
                length = PER_WORD * len(parts) + PER_CHARACTER * len(each)
                options.append((math.log(sure / whole) + backward + length, parts))
        return options

    def _guesses(self, word: str, own: set[Pair]) -> list[Option]:
        """For an unknown word, those of a known one that begins or ends as it does, and of a compound's other half."""

        def similar(part: str) -> list[Option]:
            return next(filter(None, (self._options(each, own) for each in self._by_part.get(part, ()))), [])

        def other_half(part: str) -> list[str]:
            return max(self._options(part, own), default=(0, []))[1] if len(part) >= SHORTEST_PART else []

        if found := similar(plain := bare(word)):
            return found
        for size in range(min(len(plain), LONGEST_PART), max(SHORTEST_PART - 1, len(plain) // 2 - 1), -1):
            if found := similar(plain[:size] + "-"):
                return [(score, parts + other_half(word[size:])) for score, parts in found]
            if found := similar("-" + plain[-size:]):
                return [(score, other_half(word[:-size]) + parts) for score, parts in found]
        return []

    @cached_property
    def _by_part(self) -> dict[str, list[str]]:
        """Two short and frequent words for each spelling without accents, each beginning- and each -ending."""
        found, words = defaultdict[str, list[str]](list), (each for each in self.phrases if " " not in each)
        for word in sorted(words, key=lambda each: len(each) - math.log(self._count(each))):
            sizes = range(SHORTEST_PART, min(len(plain := bare(word)), LONGEST_PART) + 1)
            for part in (plain, *(plain[:size] + "-" for size in sizes), *("-" + plain[-size:] for size in sizes)):
                found[part] += [word] * (len(found[part]) < 2)
        return dict(found)

    def _fluency(self, last: str, word: str, seen: set[Pair]) -> float:
        """By Kneser-Ney. The bigrams that stood once were about as many as those that are left."""
        count = self.bigrams.get(last, {}).get(word, 0) - ((last, word) in seen)
        after, kinds = self._histories.get(last, (0, 0))
        backoff = (2 * kinds + 1) * (self._unigrams.get(word) or self._unigrams[" "])
        return FLUENCY * math.log(((count - DISCOUNT) * (count > 1) + backoff) / (after + kinds + 1))

    @cached_property
    def _histories(self) -> dict[str, tuple[int, int]]:
        return {word: (sum(following.values()), len(following)) for word, following in self.bigrams.items()}

    @cached_property
    def _unigrams(self) -> dict[str, float]:
        """With a space for any other word."""
        counts = Counter(word for following in self.bigrams.values() for word in following)
        whole = counts.total() + 1
        return {" ": 0.3 / whole} | {word: count / whole for word, count in counts.items()}

    def _written(self, text: str, words: Iterable[str]) -> str:
        """What the table does not translate is spelt and spaced as it is in the text."""
        given, gaps = dict[str, str](), defaultdict[str, list[tuple[str, str]]](list)
        for found in _WORD.finditer(text := spaced(text)):
            given |= {} if (key := folded(found[0])) in self.totals else {key: found[0]}
            if is_verbatim(found[0]) and not found[0][0].isalnum():
                gaps[found[0]].append((text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]))
        line, glued = "", True
        for word in words:
            if word == "," and line.endswith(","):  # one ends a phrase, and the other begins the next
                continue
            before, after = gaps[word].pop(0) if gaps[word] else (" ", " ")
            spelt = word if is_verbatim(word) else given.get(word) or self.spellings.get(word, word)
            line, glued = line + "\0" * (not glued and before.isspace()) + spelt, bool(after.strip())
        line, (first, *_) = _NO_SPACE.sub("", line).replace("\0", " "), [*filter(_is_word, words_of(text)), "a"]
        if text.isupper() and " " in text:
            return line.upper()
        opening = next((found for found in _WORD.finditer(line) if found[0][0].isalnum()), None)
        if opening and _is_word(opening[0]) and not first[0].islower():
            return line[: opening.start()] + line[opening.start()].upper() + line[opening.start() + 1 :]
        return line


def _is_word(word: str) -> bool:
    return word[0].isalpha() and not is_verbatim(word)
