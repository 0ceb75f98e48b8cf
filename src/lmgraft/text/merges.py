"""Learning BPE merges that follow those which a tokenizer already has."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from string import whitespace
from typing import Any

import numpy as np
import regex
from tokenizers import Regex, Tokenizer, pre_tokenizers
from tokenizers.models import BPE
from tokenizers.trainers import BpeTrainer

MIN_COUNT = 3  # a rarer token could not be trained
FEWEST_BYTES, BYTES_A_MERGE = 1_000_000, 350
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]

# Pre-tokenizers also cut before a space, so each distinct chunk needs tokenising only once.
# The bound keeps the trainer linear on text without spaces.
_LONGEST_CHUNK = 48
_CHUNK = regex.compile(rf"\s{{0,32}}\S{{1,{_LONGEST_CHUNK}}}\p{{M}}{{0,4}}\n?")
# SentencePiece-style pipelines do not split. As in their training, letters, digits and punctuation stay apart,
# which also keeps merges from spelling a byte token's name.
_WORD = r"▁?[\p{L}\p{M}\x{200C}\x{200D}]+|▁?\p{N}+|▁?[^▁\s\p{L}\p{M}\p{N}]+|▁+(?![^▁])|\s"
_NO_PREFIX = {"add_prefix_space": False, "prepend_scheme": "never", "prepend": ""}
_FIRST_SYMBOL = 0x10000  # above the surrogates and all white space
_BATCH = 2000
_FEWEST_LINES = 1000  # that make a fair sample; of fewer and longer ones, words are drawn


def count_chunks(lines: Iterable[str]) -> Counter[str]:
    """Count words, each with the space before it and the line end after it."""
    words: Counter[str] = Counter()
    for line in lines:  # much faster than the pattern, which is then needed for few
        words.update((line + "\n").replace(" ", "\0 ").split("\0"))
    for word in [word for word in words if len(word) > _LONGEST_CHUNK]:
        count = words.pop(word)
        for chunk in _CHUNK.findall(word):
            words[chunk] += count
    return words


def count_enough(lines: Iterable[str], *, merges: int) -> Counter[str]:
    """The chunks of a random part of the text, enough to rank so many merges. Learning takes time by the byte."""
    lines, chance = list(lines), np.random.default_rng(0)
    share = max(FEWEST_BYTES, BYTES_A_MERGE * merges) / max(1, sum(len(line.encode()) for line in lines))
    if share >= 1:
        return count_chunks(lines)
    if share * len(lines) >= _FEWEST_LINES:
        return count_chunks(compress(lines, chance.random(len(lines)) < share))
    chunks = count_chunks(lines)
    return +Counter(dict(zip(chunks, chance.binomial(list(chunks.values()), share).tolist(), strict=True)))


def common_characters(chunks: Counter[str], tokenizer: Tokenizer) -> list[str]:
    """The normalised characters that are worth a token, commonest first. ASCII white space is left to the source."""
    by_count: dict[int, list[str]] = {}
    for chunk, count in chunks.items():
        by_count.setdefault(count, []).append(chunk)
    counts: Counter[str] = Counter()
    for count, group in by_count.items():
        text = "\n".join(group)
        if tokenizer.normalizer:
            text = tokenizer.normalizer.normalize_str(text)
        counts.update({character: count * times for character, times in Counter(text).items()})
    common = [character for character, count in counts.items() if count >= MIN_COUNT and character not in whitespace]
    return sorted(common, key=lambda character: (-counts[character], character))


def learn_merges(spec: dict[str, Any], chunks: Counter[str], limit: int, *, join_digits: bool) -> list[tuple[str, str]]:
    """Up to `limit` merges to append to those of `spec`, a parsed tokenizer.json. Each makes one new token."""
    vocab = spec["model"]["vocab"]
    barred = {
        *BYTE_TOKENS,
        *(token["content"] for token in spec["added_tokens"]),
        *("" if join_digits else "0123456789"),
    }
    # The trainer starts from characters, so each token is disguised as one.
    symbols = {token: chr(_FIRST_SYMBOL + index) for token, index in vocab.items() if token not in barred}
    words = _count_words(_segmenter(spec), chunks, {vocab[token]: symbol for token, symbol in symbols.items()})

    learner = Tokenizer(BPE())
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = BpeTrainer(vocab_size=len(set("".join(words))) + limit, min_frequency=MIN_COUNT, show_progress=False)
    learner.train_from_iterator(_repeated(words), trainer)

    tokens = {symbol: token for token, symbol in symbols.items()}
    merges, made = [], set(vocab)
    for left, right in json.loads(learner.to_str())["model"]["merges"]:
        # Making a token that exists would set off the older merges that use it, which the trainer did not foresee.
        if left in tokens and right in tokens and (token := tokens[left] + tokens[right]) not in made:
            tokens[left + right] = token
            made.add(token)
            merges.append((tokens[left], tokens[right]))
    return merges


def _segmenter(spec: dict[str, Any]) -> Tokenizer:
    """The tokenizer as it acts in the middle of a text, where it puts no space in front."""

    def without_prefix(step: dict[str, Any]) -> dict[str, Any]:
        return step | {key: value for key, value in _NO_PREFIX.items() if key in step}

    steps = {
        key: json.loads(json.dumps(spec[key]), object_hook=without_prefix) for key in ("normalizer", "pre_tokenizer")
    }
    segmenter = Tokenizer.from_str(json.dumps(spec | steps | {"post_processor": None}))
    if spec["model"]["byte_fallback"]:
        own = [segmenter.pre_tokenizer] if segmenter.pre_tokenizer else []
        segmenter.pre_tokenizer = pre_tokenizers.Sequence([*own, pre_tokenizers.Split(Regex(_WORD), "isolated")])
    return segmenter


def _count_words(segmenter: Tokenizer, chunks: Counter[str], symbols: dict[int, str]) -> Counter[str]:
    """Count the runs of symbols within which a merge may be made."""
    words: Counter[str] = Counter()
    texts = list(chunks)
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        for chunk, encoding in zip(batch, segmenter.encode_batch(batch, add_special_tokens=False), strict=True):
            ids, owners, count = encoding.ids, encoding.word_ids, chunks[chunk]
            if len(ids) < 2:
                continue
            spelling = [symbols.get(index, " ") for index in ids]
            if owners[0] != owners[-1]:
                for at in range(1, len(ids)):
                    if owners[at] != owners[at - 1]:
                        spelling[at] = " " + spelling[at]
            for word in "".join(spelling).split():
                if len(word) > 1:
                    words[word] = words.get(word, 0) + count
    return words


def _repeated(words: Counter[str]) -> Iterator[str]:
    """Text with these counts, since the trainer takes no counts."""
    for word, count in words.items():
        for done in range(0, count, _BATCH):
            yield (word + " ") * min(_BATCH, count - done)
