"""Zugarini's four scores of a poem, and its perplexity."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import torch

from lmgraft.jobs.poetry.options import Poem
from lmgraft.jobs.poetry.poet import Poet
from lmgraft.jobs.poetry.reading import bare_words
from lmgraft.jobs.poetry.rhyme import rhymes
from lmgraft.models.interface import LanguageModel
from lmgraft.text.syllables import has_vowel, syllabifier
from lmgraft.text.tokenizer import Subwords, Tokenizer

KNOWN_WORD, UNKNOWN_WORD = 0.05, -1.0  # the a and -b of R4

Stanzas = Sequence[Sequence[str]]


def four_scores(stanzas: Stanzas, scheme: Sequence[Sequence[int]], poet: Poet) -> tuple[float, float, float, float]:
    """Structure, meter, rhyme and lexicon. Rhyme is the mean of ±1 over the pairs that the scheme calls for."""
    scansions = [[poet.scan(verse) for verse in stanza] for stanza in stanzas]
    structure = fmean(1 - abs(len(stanza) - len(wanted)) for stanza, wanted in zip(stanzas, scheme, strict=True))
    meter = fmean(sum(1 - abs(verse.length - poet.meter) for verse in stanza) for stanza in scansions)
    places = sorted((rhyme, at, line) for at, wanted in enumerate(scheme) for line, rhyme in enumerate(wanted))
    found = [(rhyme, scansions[at][line : line + 1]) for rhyme, at, line in places]
    pairs = [bool(a and b and rhymes(a[0], b[0])) for (one, a), (other, b) in pairwise(found) if one == other]
    words = (word.lower() for stanza in stanzas for verse in stanza for word in bare_words(verse))
    lexicon = sum(KNOWN_WORD if word in poet.vocabulary else UNKNOWN_WORD for word in words) / len(stanzas)
    return structure, meter, 2 * fmean(pairs or [True]) - 1, lexicon


def scored(stanzas: Stanzas, scheme: Sequence[Sequence[int]], poet: Poet, model: LanguageModel) -> Poem:
    structure, meter, rhyme, lexicon = scores = four_scores(stanzas, scheme, poet)
    return Poem(
        text="\n\n".join(map("\n".join, stanzas)),
        score=fmean(scores),
        structure=structure,
        meter=meter,
        rhyme=rhyme,
        lexicon=lexicon,
        perplexity=perplexity(stanzas, model, poet.language),
    )


def perplexity(stanzas: Stanzas, model: LanguageModel, language: str) -> float:
    """Per written syllable. Punctuation, line ends and spelling are paid for, and not counted."""
    nats = -model.log_probs(torch.tensor(stanza_ids(stanzas, model.tokenizer))).sum().item()
    cut = syllabifier(language)
    syllables = sum(has_vowel(piece) for stanza in stanzas for verse in stanza for piece in cut(verse))
    return math.exp(min(nats / max(1, syllables), 700))


def stanza_ids(stanzas: Stanzas, tokenizer: Tokenizer) -> list[int]:
    """With the end token after each stanza, or for a model of subwords, which knows running text, after the last."""
    texts = ["".join(verse + "\n" for verse in stanza) for stanza in stanzas]
    parts = tokenizer.encode_all(["".join(texts)] if isinstance(tokenizer, Subwords) else texts)
    return [token for ids in parts for token in (*ids, tokenizer.start)]


def prompt_ids(stanzas: Stanzas, tokenizer: Tokenizer, title: str | None = None) -> list[int]:
    """The last few stanzas, of which the very last is still open."""
    return [tokenizer.start, *stanza_ids([[title], *stanzas[-4:]] if title else stanzas[-4:], tokenizer)[:-1]]
