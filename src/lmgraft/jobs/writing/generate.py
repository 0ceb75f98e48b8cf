"""`generate`: let a model continue prompts, or reply to them."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmgraft.decoding.options import GenerateOptions
from lmgraft.errors import InputError, require_utf8
from lmgraft.jobs.reordering.command import load_reorderer
from lmgraft.jobs.writing.toward import AttributeScore, attribute_scores, read_attribute, steered
from lmgraft.models.any_kind import is_name, name_of, opened, require_model
from lmgraft.models.blueprint import require_conditions
from lmgraft.options import PathName, TextField
from lmgraft.text.entries import read_entries

if TYPE_CHECKING:
    from lmgraft.decoding.writing import Watcher
    from lmgraft.models.interface import LanguageModel
    from lmgraft.models.pretrained import Pretrained


@dataclass(frozen=True, kw_only=True)
class GenerateResult:
    samples: list[str]  # those of each prompt in turn; each begins with its prompt, unless it is a reply
    prompts: list[str] = field(default_factory=list)
    attributes: list[list[AttributeScore]] = field(default_factory=list)  # of each sample, with several `toward`


def generate(
    model: Any,
    prompt: str | Sequence[str] = "",
    *,
    options: GenerateOptions | None = None,
    reorder: PathName | None = None,
    trust_remote_code: bool = False,
    watch: Callable[[int, str], None] | None = None,
) -> GenerateResult:
    """Write continuations of a prompt or of a list of them, or with `options.chat` replies.

    `model` is a hub name, a folder, a loaded model or a (model, tokenizer) of transformers. `reorder` is the folder of
    a positional layer, which then orders the words that follow the prompt. `watch` is given a sample's number and its
    text so far, as that grows; the samples come in order.
    """
    options, prompts = options or GenerateOptions(), list(map(_typed, [prompt] if isinstance(prompt, str) else prompt))
    if reorder is not None and options.chats:
        raise InputError("--reorder is for plain text that a model writes in another language's order; drop --chat.")
    if reorder is not None and options.phrases:
        raise InputError("--reorder could take a required phrase apart; leave out --require or --reorder.")
    require_model(model, any_kind=options.toward is None)
    attribute = read_attribute(options)
    if options.condition:
        if not is_name(model):
            raise InputError("--condition is checked against the model's folder; give that, and not a loaded model.")
        require_conditions(name_of(model), options.condition)
    reorderer = None if reorder is None else load_reorderer(reorder, device=options.device)

    from lmgraft.decoding.chat import question
    from lmgraft.decoding.pivot import answers
    from lmgraft.decoding.writing import continue_text
    from lmgraft.models.conditioned import condition_on

    with opened(model, device=options.device, precision=options.precision, trust_remote_code=trust_remote_code) as own:
        if options.condition:
            condition_on(own, options.condition)
        writer = steered(own, attribute, options)
        if options.chats:
            asked = [question(text, options.system) for text in prompts]
            samples = answers(_chat_model(own, name_of(model)), asked, options, watch, writer)
        else:
            samples = continue_text(writer, prompts, options, None if reorderer else watch)
        scores = attribute_scores(writer, prompts, samples, options)
    for number, sample in enumerate(samples if reorderer else ()):
        assert reorderer
        samples[number] = reorderer.reorder_text(sample, keep=len(prompts[number // options.samples]))
        if watch:
            watch(number, samples[number])
    return GenerateResult(samples=samples, prompts=prompts, attributes=scores)


def read_prompts(path: PathName, text_field: TextField) -> list[str]:
    return list(filter(None, read_entries(Path(path), text_field)))


def converse(
    model: PathName, messages: Iterable[str], options: GenerateOptions, trusted: bool, watch: "Watcher | None"
) -> Iterator[str]:
    """A reply to each message, with all that was said before it in view."""
    from lmgraft.decoding.chat import question
    from lmgraft.decoding.pivot import answers

    attribute, conversation = read_attribute(options), list[dict[str, str]]()
    with opened(model, device=options.device, precision=options.precision, trust_remote_code=trusted) as own:
        chatting, writer = _chat_model(own, name_of(model)), steered(own, attribute, options)
        for message in messages:
            conversation += question(_typed(message), None if conversation else options.system)
            (reply,) = answers(chatting, [conversation], options, watch, writer)
            conversation.append({"role": "assistant", "content": reply})
            yield reply


def _chat_model(model: "LanguageModel", name: str) -> "Pretrained":
    from lmgraft.decoding.chat import require_template
    from lmgraft.models.pretrained import Pretrained

    if not isinstance(model, Pretrained):
        raise InputError(f"{name} is no chat model; use an instruction-tuned one, or leave out --chat.")
    require_template(model.tokenizer, name)
    return model


def _typed(prompt: str) -> str:
    require_utf8("the prompt", prompt)
    return unicodedata.normalize("NFC", prompt)
