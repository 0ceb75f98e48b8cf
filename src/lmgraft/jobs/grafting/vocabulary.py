"""The target vocabulary: the base model's own, the base model's with further merges, or a new one."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tokenizers import AddedToken, Tokenizer
from tokenizers.pre_tokenizers import ByteLevel
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.marks import cuts_at_marks, keep_marks
from lmgraft.jobs.grafting.recipe import Mode
from lmgraft.jobs.grafting.special_tokens import (
    added_tokens_in_use,
    inserted_ids,
    move_inserted_ids,
)
from lmgraft.jobs.grafting.stored import Storable
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.models.tokenizer_files import portable_tokenizer
from lmgraft.text.merges import BYTE_TOKENS, common_characters, count_enough, learn_merges

Spec = dict[str, Any]  # a parsed tokenizer.json

LATIN_SHARE = 0.3  # of the words, in a corpus for which Latin tokens are learnt
_LATIN = re.compile("[A-Za-z]")
_ENGLISH = re.compile("[!-~\u2010-\u2026]+")  # with its dashes and curly quotes
_NEVER_IN_UTF8 = {chr(byte) for byte in (0xC0, 0xC1, *range(0xF5, 0x100))}
_ASCII = {token: chr(byte) for byte, token in enumerate(BYTE_TOKENS[:128])}


@dataclass(frozen=True, kw_only=True)
class Vocabulary(Storable):
    """A tokenizer for the target language, and how its tokens relate to the base model's."""

    mode: Mode
    tokenizer: PreTrainedTokenizerBase  # ids are 0..len-1, without gaps
    pieces: list[list[int]]  # for each new id, the base model ids that spell it; never empty
    moved: dict[int, int]  # base id -> new id, for every token that both have
    chat_template: str | None = None  # in place of the base model's

    def __post_init__(self) -> None:
        if self.chat_template:
            self.tokenizer.chat_template = self.chat_template


def fit_vocabulary(
    base: PreTrainedTokenizerBase,
    lines: Iterable[str] | Counter[str],
    *,
    mode: Mode,
    size: int,
    protected: Iterable[int] = (),
    whole: Iterable[str] = (),
) -> Vocabulary:
    """Fit a vocabulary to `lines`, which come without their line ends, or to counts of words with their spaces.

    `size` bounds the tokens that `extend` adds, and all the tokens of `replace`; a small corpus gives fewer.
    Where the corpus has combining marks, they stay in their words, even if the base model cuts words at them.
    The base model ids in `protected` survive `replace`. The texts in `whole`, which no merge could make as they span
    words, become further tokens, where the tokenizer can decode them again.
    """
    if not isinstance(base, PreTrainedTokenizerFast):
        raise InputError(f"{base.name_or_path} has no tokenizer.json; choose a model that comes with one.")
    spec = json.loads(base.backend_tokenizer.to_str()) | {"truncation": None, "padding": None}
    if mode != "keep" and not _spells_bytes(spec):
        raise InputError(
            f"{base.name_or_path}: cannot {mode} a {spec['model']['type']} vocabulary, only BPE that is "
            "byte-level or falls back to bytes; use --vocabulary keep."
        )
    old = base.get_vocab()
    if spec["model"]["type"] == "BPE":
        # On loading, an added token that the model lacks is numbered from the model's end, whatever its saved id.
        names = {index: token for token, index in old.items()}
        old = {names.get(index) or f"<|no_token_{index}|>": index for index in range(max(names) + 1)}
        spec["model"] |= {"vocab": dict(old), "dropout": None}
    if mode != "keep":
        chunks = lines if isinstance(lines, Counter) else count_enough(lines, merges=size)
        kept = spec["pre_tokenizer"]
        if not spec["model"]["byte_fallback"] and cuts_at_marks(base.backend_tokenizer, chunks):
            kept, spec["pre_tokenizer"] = keep_marks(spec, base.backend_tokenizer, extending=mode == "extend")
        if mode == "extend":
            _extend(spec, base, chunks, size)
        else:
            _replace(spec, base, chunks, size, protected)
        spec["pre_tokenizer"] = kept
    added = _add_whole(spec, whole)

    tokenizer = portable_tokenizer(Tokenizer.from_str(json.dumps(spec)), like=base)
    new = dict(sorted(tokenizer.get_vocab().items(), key=lambda item: item[1]))
    spelt = {text: base.backend_tokenizer.encode(text, add_special_tokens=False).ids for text in added}
    spelt |= {token: [index] for token, index in old.items()}
    return Vocabulary(
        mode=mode,
        tokenizer=tokenizer,
        pieces=[spelt.get(token) or _spell(token, base.backend_tokenizer) for token in new],
        moved={old[token]: index for token, index in new.items() if token in old},
    )


def can_change(base: PreTrainedTokenizerBase) -> bool:
    """Whether `extend` and `replace` work on this kind of vocabulary."""
    return isinstance(base, PreTrainedTokenizerFast) and _spells_bytes(json.loads(base.backend_tokenizer.to_str()))


def target_tokenizer(base: Pretrained, vocabulary: Vocabulary) -> HubTokenizer:
    return HubTokenizer(vocabulary.tokenizer, tuple(vocabulary.moved[end] for end in base.tokenizer.ends))


def _extend(spec: Spec, base: PreTrainedTokenizerBase, chunks: Counter[str], size: int) -> None:
    vocab = spec["model"]["vocab"]
    # Some base models lack the bytes that their training text lacked, and silently drop them.
    missing = [token for token in _alphabet(spec) if _ASCII.get(token) not in vocab and token not in vocab]
    missing = [token for token in missing if token not in _NEVER_IN_UTF8]
    _require_room(base, size, len(missing))
    total = len(vocab) + size
    _append(spec, missing)
    _grow(spec, base, _sparing_english(chunks), total, join_digits=_joins_digits(spec))


def _sparing_english(chunks: Counter[str]) -> Counter[str]:
    """In a corpus of another script, Latin words are names and loans. Tokens for them would only disturb English."""
    if sum(count for chunk, count in chunks.items() if _LATIN.search(chunk)) >= LATIN_SHARE * chunks.total():
        return chunks
    parts: Counter[str] = Counter()
    for chunk, count in chunks.items():
        for part in _ENGLISH.split(chunk):
            parts[part] += count
    return parts


def _replace(
    spec: Spec, base: PreTrainedTokenizerBase, chunks: Counter[str], size: int, protected: Iterable[int]
) -> None:
    model, join_digits = spec["model"], _joins_digits(spec)
    old = model["vocab"]
    kept = {
        *added_tokens_in_use(base),
        *inserted_ids(spec["post_processor"]),
        *protected,
        old.get(model["unk_token"]),
    }
    spec["added_tokens"] = [token for token in spec["added_tokens"] if token["id"] in kept]
    model |= {"vocab": {}, "merges": []}
    _append(spec, [*(token["content"] for token in spec["added_tokens"]), *_alphabet(spec)])
    if model["byte_fallback"]:
        # Spelt in bytes, "▁" would not be decoded to a space.
        _append(spec, [character for character in "▁\n\t" if character in old])
    # These come last, so that merges can make them.
    ordinary = [token for token, index in old.items() if index in kept and token not in model["vocab"]]
    _require_room(base, size, len(model["vocab"]) + len(ordinary))
    _grow(spec, base, chunks, size - len(ordinary), join_digits=join_digits)
    _append(spec, ordinary)
    move_inserted_ids(
        spec["post_processor"], {old[token]: new for token, new in model["vocab"].items() if token in old}
    )


def _grow(spec: Spec, base: PreTrainedTokenizerBase, chunks: Counter[str], total: int, *, join_digits: bool) -> None:
    """Add the corpus's characters and then its merges, up to `total` tokens in all."""
    vocab = spec["model"]["vocab"]
    if spec["model"]["byte_fallback"]:
        unknown = [token for token in common_characters(chunks, base.backend_tokenizer) if token not in vocab]
        _append(spec, unknown[: total - len(vocab)])
    merges = learn_merges(spec, chunks, total - len(vocab), join_digits=join_digits)
    spec["model"]["merges"] += merges
    _append(spec, [left + right for left, right in merges])


def _add_whole(spec: Spec, texts: Iterable[str]) -> list[str]:
    """Add tokens that are cut out of a text before it is split into words, and return them."""
    texts = [text for text in dict.fromkeys(texts) if text not in spec["model"]["vocab"]]
    if not texts:
        return []
    trial = Tokenizer.from_str(json.dumps(spec))
    trial.add_tokens([AddedToken(text, normalized=False) for text in texts])
    # Some pipelines put a space after an added token, and some decode its letters as bytes.
    uses = [f"a{text}a{text} a" for text in texts]
    decoded = trial.decode_batch([each.ids for each in trial.encode_batch(uses, add_special_tokens=False)])
    texts = [text for text, use, back in zip(texts, uses, decoded, strict=True) if use == back]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    spec["added_tokens"] += [{"content": text, **flags} for text in texts]
    _append(spec, texts)
    return texts


def _append(spec: Spec, tokens: Iterable[str]) -> None:
    vocab = spec["model"]["vocab"]
    for token in tokens:
        vocab.setdefault(token, len(vocab))
    for added in spec["added_tokens"]:
        added["id"] = vocab[added["content"]]


def _spell(token: str, base: Tokenizer) -> list[int]:
    """The old ids of a raw token, which may end within a character. A byte that has no token becomes "�"."""
    pieces = base.model.tokenize(_ASCII.get(token, token))
    return [piece.id for piece in pieces] or base.encode("\ufffd", add_special_tokens=False).ids or [0]


def _spells_bytes(spec: Spec) -> bool:
    model = spec["model"]
    if model["type"] != "BPE" or model["continuing_subword_prefix"] or model["end_of_word_suffix"]:
        return False
    return model["byte_fallback"] or '"ByteLevel"' in json.dumps(spec["pre_tokenizer"])


def _alphabet(spec: Spec) -> list[str]:
    return BYTE_TOKENS if spec["model"]["byte_fallback"] else sorted(ByteLevel.alphabet())


def _joins_digits(spec: Spec) -> bool:
    """Whether there are tokens of several digits. A model that reads numbers digit by digit goes on doing so."""
    return any((left + right).isascii() and (left + right).isdigit() for left, right in spec["model"]["merges"])


def _require_room(base: PreTrainedTokenizerBase, size: int, needed: int) -> None:
    if size < needed:
        raise InputError(
            f"{base.name_or_path}: a vocabulary size of {size} leaves no room for the bytes and special tokens; "
            f"use --vocabulary-size {needed} or more."
        )
