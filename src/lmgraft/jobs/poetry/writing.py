"""Writing poems by either method."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from unicodedata import normalize

import torch

from lmgraft.jobs.poetry.composing import Composer
from lmgraft.jobs.poetry.measure import Measure
from lmgraft.jobs.poetry.options import Poem, WritePoemsOptions
from lmgraft.jobs.poetry.poet import Poet
from lmgraft.jobs.poetry.reading import one_apostrophe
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
        composer = Composer(model, Measure(poet, model.tokenizer), options.temperature, generator)
        drafts = [composer.poem(scheme, first_line, lambda: progress(next(done) / work)) for _ in range(options.drawn)]
    poems = sorted((scored(stanzas, scheme, poet, model) for stanzas in drafts), key=lambda poem: -poem.score)
    if first_line:  # it comes back as it was typed
        poems = [replace(poem, text=typed + poem.text[len(typed) :]) for poem in poems]
    return poems[: options.kept]
