"""Answering through the language that a model knows best: it translates the message, replies, and translates that."""

from collections.abc import Sequence

from lmgraft.decoding.chat import replies
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.translating import translate_lines
from lmgraft.decoding.writing import Watcher
from lmgraft.models.interface import Decoder
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.translator import Direction, read_translator
from lmgraft.text.conversations import Conversation


def answers(
    model: Pretrained,
    conversations: Sequence[Conversation],
    options: GenerateOptions,
    watch: Watcher | None = None,
    steered: Decoder | None = None,
) -> list[str]:
    """As `replies`. Phrases, stop strings and steering are in the reply's own language, so they rule a pivot out."""
    is_free = options.pivot and not (options.phrases or options.stops or options.toward)
    translator = read_translator(model.name) if is_free else None
    foreign = {
        turn["content"]: None
        for conversation in conversations
        for turn in conversation
        if translator and translator.direction_for([turn["content"]]) is translator.into_known
    }
    if not translator or not foreign:
        return replies(model, conversations, options, watch, steered)
    known = dict(zip(foreign, _translated(model, translator.into_known, list(foreign)), strict=True))
    asked = [
        [turn | {"content": known.get(turn["content"], turn["content"])} for turn in each] for each in conversations
    ]
    written = replies(model, asked, options)
    places = [at for at in range(len(written)) if conversations[at // options.samples][-1]["content"] in known]
    for at, text in zip(places, _translated(model, translator.into_new, [written[at] for at in places]), strict=True):
        written[at] = text
    for number, text in enumerate(written) if watch else ():
        watch(number, text)  # type: ignore[misc]
    return written


def _translated(model: Pretrained, direction: Direction, texts: Sequence[str]) -> list[str]:
    """Fenced code stays as it is."""
    parts = [[part.split("\n") for part in text.split("```")] for text in texts]
    found = iter(translate_lines(model, direction, [line for each in parts for part in each[::2] for line in part]))
    return [
        "```".join("\n".join(line if at % 2 else next(found).text for line in part) for at, part in enumerate(each))
        for each in parts
    ]
