"""Finding the lines that hold a part of a test text."""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate, compress, islice

import numpy as np
import regex
from numpy.typing import NDArray

from lmgraft.jobs.preparing.documents import Text
from lmgraft.jobs.preparing.formats.wrapping import sentences
from lmgraft.text.corpus import Corpus
from lmgraft.text.sequences import Sequences, Sought, in_batches
from lmgraft.text.words import count_words

LEAKED = 80  # characters of a test text that take a whole paragraph out
FEWEST_WORDS = 3  # of a sentence that is looked for by itself

_HEAD = 6  # letters by which a sentence is looked up
_CLAUSE_END = regex.compile(r"[^\p{L}\p{M}\p{N} ]+|(?<=[\u0e00-\u109f\u1780-\u17ff]) ")  # in Thai, a space is one


class Tests:
    """A long passage shows by its word sequences. A short sentence must be there whole: a stock phrase is no leak."""

    def __init__(self, corpus: Corpus) -> None:
        hashes = []
        self._sentences, self._lengths = set[int](), defaultdict[str, set[int]](set)
        for batch in in_batches(corpus.lines()):
            hashes.append(batch.hashes)
            for sentence in (
                each for line in batch.lines for each in {line, *sentences(line)} if len(each) < 2 * LEAKED
            ):
                if len(letters := "".join(_clauses(sentence))) >= _HEAD and count_words(sentence) >= FEWEST_WORDS:
                    self._sentences.add(hash(letters))
                    self._lengths[letters[:_HEAD]].add(len(letters))
        self._sought = Sought(np.concatenate(hashes))

    def drop_from(self, texts: list[Text], sequences: Sequences) -> bool:
        """Drop the lines that leak, and the pairs whose translation does. Says whether any line went."""
        translations = [line for text in texts for (_, line), _ in text.pairs]
        leaked = set(compress(translations, self._leaks(Sequences(translations)))) if translations else set()
        verdicts = iter(leaks := self._leaks(sequences).tolist())
        for text in texts:
            text.drop("excluded", list(islice(verdicts, len(text.lines))))
            text.pairs = [(other, own) for other, own in text.pairs if other[1] not in leaked]
        return any(leaks)

    def _leaks(self, sequences: Sequences) -> NDArray[np.bool_]:
        shared = sequences.covered(self._sought.among(sequences))
        found = (shared > 0.5) | (shared * list(map(len, sequences.lines)) >= LEAKED)
        clauses = list(map(_clauses, sequences.lines))
        bounds = [0, *accumulate(sum(map(len, own)) for own in clauses)]
        letters = "".join(clause for own in clauses for clause in own)  # a sentence may be wrapped over several lines
        for at, own in enumerate(clauses):
            # A sentence starts after punctuation; or anywhere, in a line that has a word sequence of a test.
            starts = (
                range(bounds[at], bounds[at + 1]) if shared[at] else accumulate(map(len, own[:-1]), initial=bounds[at])
            )
            for start in starts:
                for length in self._lengths.get(letters[start : start + _HEAD], ()):
                    if hash(letters[start : start + length]) in self._sentences:
                        found[bisect_right(bounds, start) - 1 : bisect_right(bounds, start + length - 1)] = True
        return found


def _clauses(line: str) -> list[str]:
    return [clause.replace(" ", "") for clause in _CLAUSE_END.split(line.casefold())]
