"""Where one word is not one word: "drengen" is "the boy", and "i dag" is "today"."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from lmgraft.jobs.grafting.zero_shot.bridge import Bridge
from lmgraft.jobs.grafting.zero_shot.embeddings import Phrased, Tokens
from lmgraft.jobs.grafting.zero_shot.source_language import USUAL, SourceLanguage
from lmgraft.jobs.grafting.zero_shot.word_list import WordList
from lmgraft.vectors.dictionary import Pair

MOST_EXPRESSIONS = 200
LONGEST = 3  # words of an expression that is found in a corpus
FEWEST_SIGHTINGS = 8
COHESION = 0.2  # the least part of its rarest word's uses that an expression takes
CUTS = 0.1  # a token is also cut out of longer words, which this part of its matches may be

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


def phrased_tokens(bridge: Bridge, tokens: Tokens, expressions: Iterable[str]) -> Phrased:
    """A word's phrase counts as much as each of its one-word translations."""
    words, language, best = bridge.words, bridge.language, bridge.lexicon.best.tolist()
    singles, listed = Counter(target for source, target in bridge.pairs if " " not in source), dict[str, list[int]]()
    for source, target in sorted(bridge.pairs, key=lambda pair: pair[0].count(" ")):
        if " " in source or " " in target:
            listed.setdefault(target, [language.index[word] for word in source.split()])
    for expression in map(str.lower, expressions):
        listed.setdefault(expression, [best[words.index[word]] for word in expression.split()])
    found = []
    for token, text in enumerate(tokens.texts):
        if places := listed.get(target := text.removeprefix(" ").lower()):
            phrase = [int(language.forms[places[0], tokens.forms[token]]), *language.forms[places[1:], USUAL].tolist()]
            found.append((token, phrase, float(tokens.whole[token]) / (1 + singles[target] * (" " not in target))))
    return found
