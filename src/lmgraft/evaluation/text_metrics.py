"""How like their references some texts are, and how varied: BLEU, ROUGE, embedding average and distinct-n."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

import regex
from sacrebleu.metrics import BLEU

from lmgraft.text.words import WITHOUT_SPACES, count_words, known_words, terms

if TYPE_CHECKING:
    from lmgraft.vectors.table import WordVectors

Terms = Sequence[str]


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[float, str]:
    """From 0 to 1, and sacrebleu's signature. `references` holds a text for each output, once or several times."""
    text = " ".join(references[0])
    letters, unspaced, han = (regex.subn(pattern, "", text)[1] for pattern in (r"\p{L}", WITHOUT_SPACES, r"\p{Han}"))
    # Tibetan and Ethiopic part their syllables or words with a sign of their own.
    has_spaces = 2 * unspaced <= letters and count_words(text[:10_000]) <= 2 * len(text[:10_000].split())
    tokenizer = "13a" if has_spaces else "zh" if han > 0.95 * unspaced else "char"
    metric = BLEU(tokenize=tokenizer, force=True)
    return min(metric.corpus_score(outputs, references).score / 100, 1.0), str(metric.get_signature())


def rouge(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """The mean F1 of ROUGE-1, -2 and -L, each against an output's best reference, with no stemming."""
    rows = []
    for output, *wanted in zip(map(terms, outputs), *(map(terms, each) for each in references), strict=True):
        scores = [(_rouge_n(output, one, 1), _rouge_n(output, one, 2), _rouge_l(output, one)) for one in wanted]
        rows.append(list(map(max, zip(*scores, strict=True))))
    return list(map(fmean, zip(*rows, strict=True)))


def distinct(outputs: Sequence[str], n: int) -> float | None:
    """The distinct n-grams of all outputs, over all their n-grams (Li et al. 2016)."""
    grams: Counter[tuple[str, ...]] = Counter()
    for output in outputs:
        grams.update(_grams(terms(output), n))
    return len(grams) / grams.total() if grams else None


def embedding_average(
    outputs: Sequence[str], references: Sequence[Sequence[str]], vectors: "WordVectors"
) -> tuple[float, float]:
    """The mean cosine between mean word vectors (Garneau 2.6), and the share of words that have a vector."""
    from torch import cosine_similarity, stack

    cosines, known, words = [], 0, 0
    for texts in zip(outputs, *references, strict=True):
        found = [list(map(vectors.find, filter(terms, known_words(text.casefold(), vectors.knows)))) for text in texts]
        rows = [[row for row in each if row is not None] for each in found]
        known, words = known + sum(map(len, rows)), words + sum(map(len, found))
        sums = stack([vectors.matrix[each].sum(0) for each in rows])  # zero, and so like nothing, without a word
        cosines.append(min(1.0, cosine_similarity(sums[:1], sums[1:]).max().item()))
    return fmean(cosines), known / max(1, words)


def _grams(words: Terms, n: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[first:] for first in range(n)), strict=False))


def _rouge_n(output: Terms, reference: Terms, n: int) -> float:
    ours, theirs = _grams(output, n), _grams(reference, n)
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def _rouge_l(output: Terms, reference: Terms) -> float:
    """A row of the longest common subsequence's table is one integer, with a 0 at each step up (Hyyrö 2004)."""
    places: dict[str, int] = {}
    for place, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << place
    row = full = (1 << len(reference)) - 1
    for word in output:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & full
    return 2 * (len(reference) - row.bit_count()) / max(1, len(output) + len(reference))
