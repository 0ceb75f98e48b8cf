"""What a typed word may stand for, and how often its writer leaves out each mark or slips (Kernighan et al. 1990)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

from rapidfuzz.distance import OSA

from lmgraft.jobs.spelling.letters import Omission, keys, letters, marks_of, omissions
from lmgraft.jobs.spelling.lexicon import Lexicon

UNKNOWN = math.log(0.1)  # of running words, the share that a lexicon lacks
GUESSED = -1.0  # for marks on such a word
# Log probabilities: of an edit's kind and place in a word of five letters, of a wrong letter among those of the
# alphabet, and that a second edit comes at all.
EDIT, WRONG_LETTER, SECOND_EDIT = -3.0, -3.0, -2.0
MOST_SLIPS, MOST_GUESSES = 12, 3  # readings of a word
USUAL_SLIPS, COMMONEST_SLIPS = 0.02, 0.15  # of the words. A lower rate would let the one slip of a long text pass
WORDS_PER_MARK = 100  # so many words tell as much of slips as one mark does of omissions


class Reading(NamedTuple):
    word: str
    frequency: float  # the log probability of the word, without a context
    omitted: tuple[Omission, ...] = ()
    slip: float = 0.0  # the log probability of this slip among all; 0 for none


@dataclass(frozen=True)
class Habits:
    omissions: Mapping[Omission, float]  # the share of each mark that is typed so
    omitting: float = 0.5  # that of any other
    slipping: float = USUAL_SLIPS

    def log_prob(self, reading: Reading, caution: float = 0) -> float:
        """Of what was typed, if this was meant. `caution` gives more weight to how often this writer errs so."""
        marks = (1 + caution) * sum(math.log(self.omissions.get(each, self.omitting)) for each in reading.omitted)
        if not reading.slip:
            return marks
        return marks + reading.slip + math.log(self.slipping) + caution * math.log(self.slipping / USUAL_SLIPS)

    def fitted(self, text: Iterable[tuple[Reading, ...]], *, weight: float, rounds: int) -> "Habits":
        """By expectation maximisation over each word's readings. These habits count as `weight` marks of the text."""
        words, habits = Counter(text), self
        typed = Counter(mark for readings, count in words.items() for mark, _ in marks_of(readings[0].word) * count)
        for _ in range(rounds):
            left_out, meant, slips = defaultdict[Omission, float](float), defaultdict[str, float](float, typed), 0.0
            for readings in (each for each in words if len(each) > 1):
                odds = [math.exp(max(-700, each.frequency + habits.log_prob(each))) for each in readings]
                scale = words[readings] / sum(odds)
                for reading, own in zip(readings, odds, strict=True):
                    slips += own * scale * bool(reading.slip)
                    for omission in reading.omitted:
                        left_out[omission] += own * scale
                        meant[omission[0]] += own * scale
            omitting = (sum(left_out.values()) + weight * self.omitting) / (sum(meant.values()) + weight)
            usual = {each: self.omissions.get(each, omitting) for each in (*self.omissions, *left_out)}
            rates = {each: (left_out[each] + weight * usual[each]) / (meant[each[0]] + weight) for each in usual}
            slipping = (slips + WORDS_PER_MARK * weight * self.slipping) / (words.total() + WORDS_PER_MARK * weight)
            habits = Habits(rates, omitting, min(max(slipping, USUAL_SLIPS), COMMONEST_SLIPS))
        return habits


class Channel:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.marked, self.guessed, self.slipped = map(lru_cache(50_000), (self._marked, self._guessed, self._slipped))

    def _marked(self, typed: str) -> list[Reading]:
        """The folded word itself, then the known ones that have more marks."""
        lexicon, decomposed = self.lexicon, normalize("NFD", typed)
        known = typed in lexicon.counts
        found = [Reading(typed, lexicon.log_frequency(typed) if known else UNKNOWN + lexicon.log_spelling([typed])[0])]
        for word in lexicon.by_key.get(keys(typed)[0], ()):
            if omitted := omissions(decomposed, letters(word)):
                found.append(Reading(word, lexicon.log_frequency(word), omitted))
        return found

    def _guessed(self, typed: str) -> list[Reading]:
        """Unknown words with more marks. Marks are added one at a time, for as long as the spelling gets likelier."""
        decomposed, scores = normalize("NFD", typed), dict[str, float]()
        best = [decomposed]
        while new := sorted({each for word in best for each in self._with_a_mark(word)} - scores.keys()):
            scores |= zip(new, self.lexicon.log_spelling(new).tolist(), strict=True)
            best = [word for word in sorted(scores, key=scores.__getitem__)[-MOST_GUESSES:] if word in new][-2:]
        words = {
            normalize("NFC", word): scores[word] for word in sorted(scores, key=scores.__getitem__)[-MOST_GUESSES:]
        }
        found = ((word, omissions(decomposed, letters(word))) for word in words if word not in self.lexicon.counts)
        return [Reading(word, UNKNOWN + GUESSED + words[word], omitted) for word, omitted in found if omitted]

    def _with_a_mark(self, word: str) -> Iterator[str]:
        own = letters(word)
        for start, end in ((at, at + size) for size in (1, 2) for at in range(len(own) - size + 1)):
            for letter in self.lexicon.meanings.get("".join(own[start:end]), ()):
                yield "".join((*own[:start], letter, *own[end:]))

    def _slipped(self, typed: str) -> list[Reading]:
        """Known words within two edits. A known word is taken only for a common one, at one edit."""
        lexicon, key, own = self.lexicon, keys(typed)[0], letters(typed)
        known, taken = len(self.marked(typed)) > 1 or typed in lexicon.counts, {r.word for r in self.marked(typed)}
        most = 1 if known or len(own) < 3 else 2
        near = sorted(lexicon.near(key, most, common=known), key=lambda each: 200 ** each[1] / lexicon.counts[each[0]])
        found, marks = [], Counter(marks_of(typed))
        for word, edits in [each for each in near if each[0] not in taken and each[0][-1] != "'"][:MOST_SLIPS]:
            frequency, meant, needed = lexicon.log_frequency(word), letters(word), Counter(marks_of(word))
            if (whole := OSA.distance(own, meant)) <= most:
                found.append(Reading(word, frequency, (), _slip(own, meant, whole)))
            if edits and needed > marks:
                omitted = tuple((needed - marks).elements())
                found.append(Reading(word, frequency, omitted, _slip(key, keys(word)[0], edits)))
        return found


def _slip(typed: Iterable[str], meant: tuple[str, ...] | str, edits: int) -> float:
    """A letter that is struck twice is no wrong letter."""
    wrong = Counter(letter for letter, _ in groupby(typed)) - Counter(meant)
    return EDIT * edits + WRONG_LETTER * wrong.total() + SECOND_EDIT * (edits - 1)
