"""Zugarini's way to write: sample many stanzas freely, and keep those that score best."""

from collections.abc import Callable, Sequence
from statistics import fmean

from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import sample
from lmgraft.errors import InputError
from lmgraft.jobs.poetry.options import WritePoemsOptions
from lmgraft.jobs.poetry.poet import Poet
from lmgraft.jobs.poetry.scores import four_scores, prompt_ids
from lmgraft.models.interface import LanguageModel
from lmgraft.text.tokenizer import Subwords

Stanzas = list[list[str]]


def select(
    model: LanguageModel,
    poet: Poet,
    scheme: Sequence[Sequence[int]],
    first_line: str | None,
    options: WritePoemsOptions,
    tick: Callable[[], None],
) -> list[Stanzas]:
    """The best first stanzas are kept, and each then goes on with the best of as many samples again."""

    def best(before: Stanzas, begun: list[str], keep: int, number: int) -> list[Stanzas]:
        page = Page(model.tokenizer, prompt_ids([*before, begun], model.tokenizer))
        free = GenerateOptions(
            samples=options.drawn,
            max_tokens=2 * (poet.meter + 2) * len(scheme[len(before)]),
            temperature=options.temperature,
            top_p=1,
            seed=(options.seed + 1_000_003 * (number + options.kept * len(before))) % 2**32,
        )
        ranked = []
        for _, draft in sample(model, [page] * free.samples, [Draft()] * free.samples, free):
            verses = [verse for line in page.text(draft).split("\n") if (verse := line.strip())]
            # A model of subwords writes running text, in which nothing ends a stanza; none foresees a closing verse.
            if isinstance(model.tokenizer, Subwords) or len(scheme[len(before)]) == 1:
                verses = verses[: len(scheme[len(before)]) - len(begun)]
            if verses and not any(map(poet.has_written, verses)):
                poem, recent = [*before, begun + verses], slice(max(0, len(before) - 3), len(before) + 1)
                ranked.append((-fmean(four_scores(poem[recent], scheme[recent], poet)), poem))
            tick()
        if not ranked:
            raise InputError("every sample was empty or held a verse of the training text; raise --samples.")
        return [poem for _, poem in sorted(ranked)[:keep]]

    poems = best([], [first_line] if first_line else [], options.kept, 0)
    for _ in scheme[1:]:
        poems = [best(poem, [], 1, number)[0] for number, poem in enumerate(poems)]
    return poems
