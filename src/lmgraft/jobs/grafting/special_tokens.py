"""Special tokens, and the places outside a vocabulary that name a token by its id."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from transformers import GenerationConfig, PreTrainedConfig, PreTrainedTokenizerBase

_ID_FIELD = re.compile(r".*_token_(id|ids|index)|(begin_)?suppress_tokens|(bad|force)_words_ids|sequence_bias")
_MARKUP = re.compile(r"<.+>|\[.+\]")
_LONGEST_SERIES = 10  # more tokens than this that differ only in a number are placeholders


def added_tokens_in_use(base: PreTrainedTokenizerBase) -> set[int]:
    """The ids of the added tokens that mean something, unlike reserved ones and those that only shorten text."""
    added = base.added_tokens_decoder
    series = {index: re.sub(r"\d+", "0", token.content) for index, token in added.items()}
    sizes = Counter(series.values())
    named = set(base.special_tokens_map.values())
    template = base.chat_template or ""
    templates = "".join(template.values()) if isinstance(template, dict) else template
    return {
        index
        for index, token in added.items()
        if token.content in named
        or token.content in templates
        or ((token.special or _MARKUP.fullmatch(token.content)) and sizes[series[index]] <= _LONGEST_SERIES)
    }


def inserted_ids(processor: dict[str, Any] | None) -> set[int]:
    """The ids that a post-processor from tokenizer.json puts around a text."""
    return {holder[place] for holder, place in _id_places(processor)}


def move_inserted_ids(processor: dict[str, Any] | None, moved: Mapping[int, int]) -> None:
    for holder, place in _id_places(processor):
        holder[place] = moved[holder[place]]


def _id_places(processor: dict[str, Any] | None) -> Iterator[tuple[list[Any], int]]:
    processor = processor or {}
    for inner in processor.get("processors", []):
        yield from _id_places(inner)
    for token in processor.get("special_tokens", {}).values():
        yield from ((token["ids"], place) for place in range(len(token["ids"])))
    yield from ((processor[name], 1) for name in ("cls", "sep") if name in processor)


def configured_ids(*configs: PreTrainedConfig | GenerationConfig) -> set[int]:
    """Every token id that these model or generation configs name."""
    return {index for config in configs for _, _, value in _id_fields(config) for index in _flatten(value)}


def move_configured_ids(config: PreTrainedConfig | GenerationConfig, moved: Mapping[int, int]) -> None:
    """Renumber in place. An id that `moved` lacks is dropped, and so is a phrase that holds one."""

    def move(value: Any) -> Any:
        if isinstance(value, dict):
            return {tuple(move(phrase)): bias for phrase, bias in value.items() if intact(phrase)} or None
        if isinstance(value, list | tuple):
            return [move(item) for item in value if intact(item)] or None
        return moved.get(value) if isinstance(value, int) else value

    def intact(value: Any) -> bool:
        return all(index in moved for index in _flatten(value))

    for owner, name, value in list(_id_fields(config)):
        setattr(owner, name, move(value))


def _id_fields(config: PreTrainedConfig | GenerationConfig) -> Iterator[tuple[Any, str, Any]]:
    for name, value in vars(config).items():
        if isinstance(value, PreTrainedConfig):
            yield from _id_fields(value)
        elif value is not None and _ID_FIELD.fullmatch(name):
            yield config, name, value


def _flatten(value: Any) -> list[int]:
    if isinstance(value, list | tuple | dict):
        return [index for item in value for index in _flatten(item)]
    return [value] if isinstance(value, int) else []
