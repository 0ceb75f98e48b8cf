"""From a prompt to texts, by the search and under the constraints that the options name."""

from collections.abc import Callable, Sequence

from lmgraft.decoding.beams import search
from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.phrases import require_phrases
from lmgraft.decoding.pieces import Pieces
from lmgraft.decoding.sampling import sample
from lmgraft.models.interface import LanguageModel

# It is given a sample's number and all of its text so far. The samples come in order, and a text only grows.
Watcher = Callable[[int, str], None]


def continue_text(
    model: LanguageModel, prompt: str, options: GenerateOptions, watch: Watcher | None = None
) -> list[str]:
    """Each sample is the prompt and what the model writes after it."""
    tokenizer = model.tokenizer
    ids = tokenizer.encode(prompt)
    ids = [tokenizer.start, *ids] if tokenizer.starts_prompts or not ids else ids
    return write(
        model, ids, options, watch, after=prompt, show=lambda text: prompt + text if prompt else text.lstrip(" ")
    )


def write(
    model: LanguageModel,
    prompt: Sequence[int],
    options: GenerateOptions,
    watch: Watcher | None,
    *,
    after: str,
    show: Callable[[str], str],
) -> list[str]:
    """`after` is the text that the samples follow, and `show` makes a sample of what was written."""
    page, blank = Page(model.tokenizer, prompt, options.stops), Draft()
    if options.phrases:
        room, pieces = options.max_tokens, Pieces(model.tokenizer)
        blank = Draft(require_phrases(pieces, options.phrases, after=after, stops=page.stops, room=room))
    growing = (lambda number, draft: watch(number, show(page.settled(draft)))) if watch else None
    drafts = search(model, page, blank, options) if options.beams > 1 else sample(model, page, blank, options, growing)
    texts: list[str] = []
    for number, draft in enumerate(drafts):
        texts.append(show(page.text(draft)))
        if watch:
            watch(number, texts[-1])
    return texts
