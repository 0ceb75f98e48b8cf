"""Writing poems by either method."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from unicodedata import normalize

import torch

from lmgraft.errors import InputError
from lmgraft.jobs.poetry.composing import Composer
from lmgraft.jobs.poetry.measure import Measure
from lmgraft.jobs.poetry.options import Poem, WritePoemsOptions
from lmgraft.jobs.poetry.poet import Poet
from lmgraft.jobs.poetry.reading import bare_words, one_apostrophe
from lmgraft.jobs.poetry.rhyme import stanzas_of
from lmgraft.jobs.poetry.scores import scored
from lmgraft.jobs.poetry.selecting import select
from lmgraft.models.interface import LanguageModel


def write(
    model: LanguageModel, poet: Poet, options: WritePoemsOptions, progress: Callable[[float], None]
) -> list[Poem]:
    """The best first."""
    scheme, typed = stanzas_of(options.scheme, options.tercets), normalize("NFC", options.first_line or "").strip()
    first_line, done = one_apostrophe(typed) or None, count(1)
    if options.method == "select":
        work = options.drawn * (1 + options.kept * (len(scheme) - 1))
        drafts = select(model, poet, scheme, first_line, options, lambda: progress(next(done) / work))
    else:
        work, generator = options.drawn * sum(map(len, scheme)), torch.Generator().manual_seed(options.seed)
        subject = " ".join(one_apostrophe(normalize("NFC", options.subject or "")).split()) or None
        keywords = _keywords(subject, poet) if subject else []
        measure = Measure(poet.with_words(keywords), model.tokenizer)
        composer = Composer(model, measure, options.temperature, generator, subject, keywords)
        drafts = [composer.poem(scheme, first_line, lambda: progress(next(done) / work)) for _ in range(options.drawn)]
    poems = sorted((scored(stanzas, scheme, poet, model) for stanzas in drafts), key=lambda poem: -poem.score)
    if first_line:  # it comes back as it was typed
        poems = [replace(poem, text=typed + poem.text[len(typed) :]) for poem in poems]
    return poems[: options.kept]


def _keywords(subject: str, poet: Poet) -> list[str]:
    """Without articles and the like, and in lower case where the poet has them so."""
    words = (word.strip("’").rpartition("’")[2] for word in bare_words(subject))
    spelt = (word.lower() if word.lower() in poet.words or word.isupper() else word for word in words)
    found = [word for word in spelt if word.isalpha() and any(s.reading.tonic for s in poet.prosody.scan(word).words)]
    if not found:
        raise InputError(f"--subject {subject!r} has no word that can be its theme; give a noun, a name or a verb.")
    return list(dict.fromkeys(found))
