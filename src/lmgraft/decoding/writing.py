"""From a prompt to texts, by the search and under the constraints that the options name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from lmgraft.decoding.beams import search
from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.phrases import require_phrases
from lmgraft.decoding.pieces import Pieces
from lmgraft.decoding.sampling import sample
from lmgraft.models.interface import Decoder
from lmgraft.text.tokenizer import Tokenizer

PROMPTS_AT_ONCE = 4096  # that are sorted by length together

# It is given a sample's number and all of its text so far. The samples come in order, and a text only grows.
Watcher = Callable[[int, str], None]


@dataclass(frozen=True)
class Prompt:
    ids: Sequence[int]
    text: str  # that the samples follow
    show: Callable[[str], str]  # makes a sample of what was written


def continue_text(
    model: Decoder, prompts: str | Sequence[str], options: GenerateOptions, watch: Watcher | None = None
) -> list[str]:
    """Each sample is a prompt and what the model writes after it."""
    texts = [prompts] if isinstance(prompts, str) else prompts
    made = [
        Prompt(prompt_ids(model.tokenizer, text), text, text.__add__ if text else lambda written: written.lstrip(" "))
        for text in texts
    ]
    return write(model, made, options, watch)


def prompt_ids(tokenizer: Tokenizer, text: str) -> list[int]:
    ids = tokenizer.encode(text)
    return [tokenizer.start, *ids] if tokenizer.starts_prompts or not ids else ids


def write(model: Decoder, prompts: Sequence[Prompt], options: GenerateOptions, watch: Watcher | None) -> list[str]:
    """The samples of each prompt in turn."""
    pages = [Page(model.tokenizer, prompt.ids, options.stops) for prompt in prompts]
    blanks, texts = _blanks(model.tokenizer, prompts, options), list[str]()

    def growing(number: int, draft: Draft) -> None:
        if watch and len(prompts) == 1:
            watch(number, prompts[0].show(pages[0].settled(draft)))

    for at, draft in _drafts(model, pages, blanks, options, growing):
        texts.append(prompts[at].show(pages[at].text(draft)))
        if watch:
            watch(len(texts) - 1, texts[-1])
    return texts


def _blanks(tokenizer: Tokenizer, prompts: Sequence[Prompt], options: GenerateOptions) -> list[Draft]:
    if not options.phrases:
        return [Draft()] * len(prompts)
    pieces, room = Pieces(tokenizer), options.max_tokens
    return [
        Draft(require_phrases(pieces, options.phrases, after=each.text, stops=options.stops, room=room))
        for each in prompts
    ]


def _drafts(
    model: Decoder,
    pages: Sequence[Page],
    blanks: Sequence[Draft],
    options: GenerateOptions,
    watch: Callable[[int, Draft], None],
) -> Iterator[tuple[int, Draft]]:
    """In order, each with the number of its prompt."""
    count = options.samples
    # A search has a batch to itself, and steering takes all that it reads after its first step for written text.
    together = 1 if options.beams > 1 or options.toward else PROMPTS_AT_ONCE
    for first in range(0, len(pages), together):
        if options.beams > 1:
            yield from ((first, draft) for draft in search(model, pages[first], blanks[first], options))
            continue
        owners = [at for at in range(first, min(first + together, len(pages))) for _ in range(count)]
        seeded, waiting, done = replace(options, seed=(options.seed + first) % 2**32), {}, 0
        for number, draft in sample(model, [pages[at] for at in owners], [blanks[at] for at in owners], seeded, watch):
            waiting[number] = draft
            while done in waiting:
                yield owners[done], waiting.pop(done)
                done += 1
