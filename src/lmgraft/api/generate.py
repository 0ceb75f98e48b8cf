"""`generate`: let a model continue a prompt, or reply to it."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike, fspath

from lmgraft.api.load import load_pretrained_on
from lmgraft.api.reorder import load_reorderer
from lmgraft.decoding.options import GenerateOptions
from lmgraft.errors import InputError, require_utf8


@dataclass(frozen=True, kw_only=True)
class GenerateResult:
    samples: list[str]  # each begins with the prompt, unless it is a reply


def generate(
    model: str | PathLike[str],
    prompt: str = "",
    *,
    options: GenerateOptions | None = None,
    reorder: str | PathLike[str] | None = None,
    trust_remote_code: bool = False,
) -> GenerateResult:
    """Sample continuations of `prompt`, or with `options.chat` replies to it, from a hub name or a folder.

    `reorder` is the folder of a positional layer, which then orders the words that follow the prompt.
    """
    options, prompt = options or GenerateOptions(), _typed(prompt)
    if reorder is not None and options.chat:
        raise InputError("--reorder is for plain text that a model writes in another language's order; drop --chat.")
    reorderer = None if reorder is None else load_reorderer(reorder, device=options.device)

    from lmgraft.decoding.chat import question, reply_to, require_template
    from lmgraft.decoding.sampling import continue_text

    loaded = load_pretrained_on(fspath(model), options.device, trust_remote_code)
    if not options.chat:
        samples = continue_text(loaded, prompt, options)
        if reorderer:
            samples = [reorderer.reorder_text(sample, keep=len(prompt)) for sample in samples]
        return GenerateResult(samples=samples)
    require_template(loaded.tokenizer, loaded.name)
    return GenerateResult(
        samples=[reply.text for reply in reply_to(loaded, [question(prompt)] * options.samples, options)]
    )


def converse(model: str, messages: Iterable[str], options: GenerateOptions, trust_remote_code: bool) -> Iterator[str]:
    """A reply to each message, with all that was said before it in view."""
    from lmgraft.decoding.chat import question, reply_to, require_template

    loaded, conversation = load_pretrained_on(model, options.device, trust_remote_code), []
    require_template(loaded.tokenizer, loaded.name)
    for message in messages:
        conversation += question(_typed(message))
        (reply,) = reply_to(loaded, [conversation], options)
        conversation.append({"role": "assistant", "content": reply.text})
        yield reply.text


def _typed(prompt: str) -> str:
    require_utf8("the prompt", prompt)
    return unicodedata.normalize("NFC", prompt)
