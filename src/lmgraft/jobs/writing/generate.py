"""`generate`: let a model continue a prompt, or reply to it."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from os import PathLike, fspath
from typing import TYPE_CHECKING

from lmgraft.decoding.options import GenerateOptions
from lmgraft.errors import InputError, require_utf8
from lmgraft.files.model_folder import require_model_folder
from lmgraft.jobs.reordering.command import load_reorderer
from lmgraft.jobs.writing.toward import read_attribute, steered
from lmgraft.models.any_kind import load_model
from lmgraft.models.blueprint import require_conditions

if TYPE_CHECKING:
    from lmgraft.decoding.writing import Watcher
    from lmgraft.models.pretrained import Pretrained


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
    watch: Callable[[int, str], None] | None = None,
) -> GenerateResult:
    """Write continuations of `prompt`, or with `options.chat` replies to it, from a hub name or a folder.

    `reorder` is the folder of a positional layer, which then orders the words that follow the prompt. `watch` is
    given a sample's number and its text so far, as that grows; the samples come in order.
    """
    options, prompt = options or GenerateOptions(), _typed(prompt)
    if reorder is not None and options.chat:
        raise InputError("--reorder is for plain text that a model writes in another language's order; drop --chat.")
    if reorder is not None and options.phrases:
        raise InputError("--reorder could take a required phrase apart; leave out --require or --reorder.")
    require_model_folder(fspath(model), any_kind=options.toward is None)
    attribute = read_attribute(options)
    if options.condition:
        require_conditions(fspath(model), options.condition)
    reorderer = None if reorder is None else load_reorderer(reorder, device=options.device)

    from lmgraft.decoding.writing import continue_text

    if options.chat:
        from lmgraft.decoding.chat import question, replies

        chatting = _chat_model(fspath(model), options, trust_remote_code)
        writer = steered(chatting, attribute, options)
        return GenerateResult(samples=replies(chatting, question(prompt), options, watch, writer))
    loaded = load_model(model, device=options.device, trust_remote_code=trust_remote_code)
    if options.condition:
        from lmgraft.models.conditioned import condition_on

        condition_on(loaded, options.condition)
    samples = continue_text(steered(loaded, attribute, options), prompt, options, None if reorderer else watch)
    if reorderer:
        samples = [reorderer.reorder_text(sample, keep=len(prompt)) for sample in samples]
        for number, sample in enumerate(samples):
            if watch:
                watch(number, sample)
    return GenerateResult(samples=samples)


def converse(
    model: str, messages: Iterable[str], options: GenerateOptions, trust_remote_code: bool, watch: "Watcher | None"
) -> Iterator[str]:
    """A reply to each message, with all that was said before it in view."""
    from lmgraft.decoding.chat import question, replies

    attribute = read_attribute(options)
    loaded, conversation = _chat_model(model, options, trust_remote_code), []
    writer = steered(loaded, attribute, options)
    for message in messages:
        conversation += question(_typed(message))
        (reply,) = replies(loaded, conversation, options, watch, writer)
        conversation.append({"role": "assistant", "content": reply})
        yield reply


def _chat_model(name: str, options: GenerateOptions, trust_remote_code: bool) -> "Pretrained":
    from lmgraft.decoding.chat import require_template
    from lmgraft.models.pretrained import Pretrained

    model = load_model(name, device=options.device, trust_remote_code=trust_remote_code)
    if not isinstance(model, Pretrained):
        raise InputError(f"{name} is no chat model; use an instruction-tuned one, or leave out --chat.")
    require_template(model.tokenizer, name)
    return model


def _typed(prompt: str) -> str:
    require_utf8("the prompt", prompt)
    return unicodedata.normalize("NFC", prompt)
