"""Keeping vowel signs and tone marks with their letters, where a byte-level source cuts words at them."""

import json
from collections import Counter
from typing import Any

import regex
from tokenizers import Tokenizer

from lmgraft.text.pretokenizers import GPT2, NAMED, byte_level, cut, name_of, with_marks

Step = dict[str, Any]  # a pre-tokenizer, as in tokenizer.json

MARKED_SHARE = 0.005  # of the words; fewer are a foreign name here and there
_MARKED = regex.compile(r"\p{L}\p{M}")


def cuts_at_marks(base: Tokenizer, chunks: Counter[str]) -> bool:
    """Whether that is so in this corpus."""
    if len(cut(base, "हिन्दी")) == 1:
        return False
    marked = sum(count for chunk, count in chunks.items() if not chunk.isascii() and _MARKED.search(chunk))
    return marked > MARKED_SHARE * chunks.total()


def keep_marks(spec: dict[str, Any], base: Tokenizer, *, extending: bool) -> tuple[Step, Step]:
    """The pre-tokenizer to save, to which the model in `spec` is suited, and the one under which to learn merges.

    The first is one that llama.cpp knows, unless that would cut English otherwise in more than a few places.
    Merges stay within the base model's words too, so none joins what it keeps apart, such as a stop and a line end.
    """
    name, model = name_of(base), spec["model"]
    own = _with_marks(spec["pre_tokenizer"])
    # GPT-2 has tokens such as " 2017", and each pattern of llama.cpp's that keeps marks would cut them.
    spaced_numbers = extending and any(left == "Ġ" and right.isdecimal() for left, right in model["merges"])
    if name is None or spaced_numbers:
        return _sequence(own), _sequence(own)
    named = json.loads(byte_level(NAMED["deepseek-v3"][0]).__getstate__())["pretokenizers"]
    model["ignore_merges"] = False
    if name in ("gpt-2", "smollm"):  # these cut between the two line ends before a paragraph, and the new one does not
        model["merges"] = [merge for merge in model["merges"] if list(merge) != ["Ċ", "Ċ"]]
    return _sequence(named), _sequence([*named[:-1], *own])


def _with_marks(step: Step) -> list[Step]:
    if step["type"] == "Sequence":
        return [each for inner in step["pretokenizers"] for each in _with_marks(inner)]
    if step["type"] == "Split" and "Regex" in step["pattern"]:
        return [step | {"pattern": {"Regex": with_marks(step["pattern"]["Regex"])}}]
    if step["type"] == "ByteLevel" and step["use_regex"]:
        # After a split, ByteLevel would put its space before every word.
        space = {"type": "Metaspace", "replacement": " ", "prepend_scheme": "always", "split": False}
        own = json.loads(byte_level([with_marks(GPT2)]).__getstate__())["pretokenizers"]
        return [*[space] * step["add_prefix_space"], *own]
    return [step]


def _sequence(steps: list[Step]) -> Step:
    return {"type": "Sequence", "pretokenizers": steps}
