"""Where one word is not one word: "drengen" is "the boy", and "i dag" is "today"."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor

from lmgraft.jobs.grafting.zero_shot.lexicon import Lexicon
from lmgraft.jobs.grafting.zero_shot.source_language import USUAL, SourceLanguage
from lmgraft.jobs.grafting.zero_shot.word_list import WordList
from lmgraft.models.rows import mean_of_pieces
from lmgraft.vectors.alignment import least_squares
from lmgraft.vectors.dictionary import Pair

MOST_PHRASES = 2000  # the backbone reads each
MOST_EXPRESSIONS = 200
LONGEST = 3  # words of an expression that is found in a corpus
FEWEST_SIGHTINGS = 8
COHESION = 0.2  # the least part of its rarest word's uses that an expression takes
CUTS = 0.1  # a token is also cut out of longer words, which this part of its matches may be
EXAMPLES_PER_DIMENSION = 2
RIDGE = 0.3

Read = Callable[[Tensor], Tensor]  # hidden states from input embeddings, both (sequences, length, hidden size)

_RUN = re.compile(r"(?: [^\W\d_]+(?![\w'’-]))+")


def counted_expressions(text: str, words: WordList) -> dict[str, float]:
    """The runs of listed words that hold together in `text`, frequent first, and the share of each."""
    counts = Counter[tuple[str, ...]]()
    for row in map(str.split, _RUN.findall(text)):
        for length in range(1, LONGEST + 1):
            counts.update(zip(*(row[start:] for start in range(length)), strict=False))
    total, found = len(text.split()), dict[str, float]()
    for run, count in counts.most_common():
        if count < FEWEST_SIGHTINGS or len(found) == MOST_EXPRESSIONS:
            break
        cohesive = len(run) > 1 and count >= COHESION * min(counts[word,] for word in run)
        if cohesive and all(word.lower() in words.index for word in run):
            expression = " ".join(run)
            if len(re.findall(rf" {expression}\w", text)) <= CUTS * count:
                found[expression] = count / total
    return found


def listed_expressions(pairs: Sequence[Pair], words: WordList, language: SourceLanguage) -> dict[str, float]:
    """The dictionary's expressions for frequent source words, frequent first, and a guess at the share of each."""
    translations = Counter(source for source, _ in pairs)
    guesses = {}
    for source, target in pairs:
        if " " in target and source in language.index:
            rarest = min(float(words.shares[words.index[word]]) for word in target.split())
            guesses[target] = min(float(language.shares[language.index[source]]) / translations[source], rarest / 2)
    return dict(Counter(guesses).most_common(MOST_EXPRESSIONS))


def source_phrases(
    pairs: Sequence[Pair], expressions: Iterable[str], words: WordList, lexicon: Lexicon, language: SourceLanguage
) -> dict[str, tuple[list[int], float]]:
    """For each target word or expression that has one, its source phrase as places of words, and that one's weight.

    A word's phrase counts as much as each of its one-word translations.
    """
    singles = Counter(target for source, target in pairs if " " not in source)
    listed: dict[str, list[int]] = {}
    for source, target in sorted(pairs, key=lambda pair: pair[0].count(" ")):
        if " " in source or " " in target:
            listed.setdefault(target, [language.index[word] for word in source.split()])
    phrased = [word for word in words.words if word in listed][:MOST_PHRASES]
    phrases = {word: (listed[word], 1 / (1 + singles[word])) for word in phrased}
    best = lexicon.best.tolist()
    for expression in map(str.lower, expressions):
        phrases[expression] = listed.get(expression) or [best[words.index[word]] for word in expression.split()], 1.0
    return phrases


@torch.no_grad()
def read_phrases(
    phrases: list[list[int]], embedding: Tensor, read: Read, start: int, language: SourceLanguage
) -> Tensor:
    """For each phrase of the base model's tokens, one input embedding that gives about the same hidden state.

    Single words show how a change of hidden state goes back to a change of embedding. That map then corrects the last
    word's embedding by what the words before it did to the hidden state.
    """
    common = language.forms[: EXAMPLES_PER_DIMENSION * embedding.shape[1], USUAL]
    carrier = [start, int(common[0 if len(common) < 3 else 2])]  # the first position is read unlike any other

    def hidden(sequences: list[list[int]]) -> Tensor:
        last = embedding.new_empty(len(sequences), embedding.shape[1])
        for length in {len(sequence) for sequence in sequences}:
            at = [place for place, sequence in enumerate(sequences) if len(sequence) == length]
            last[at] = read(embedding[torch.tensor([carrier + sequences[place] for place in at])])[:, -1]
        return last

    examples = hidden(common[:, None].tolist())
    spread = examples.std(0) + 1e-6
    embeddings = embedding[common]
    back = least_squares((examples - examples.mean(0)) / spread, embeddings - embeddings.mean(0), ridge=RIDGE)
    ends = [phrase[-1:] for phrase in phrases]
    return mean_of_pieces(embedding, ends) + (hidden(phrases) - hidden(ends)) / spread @ back
