"""The units of a model that starts from nothing: words, characters, syllables, or BPE or WordPiece subwords.

Each is a plain tokenizer.json that can spell any text. An unknown word is spelt in characters, and an unknown
character in bytes, so a model pays for every letter and its bits per byte compare with any other's.
"""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import regex
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from lmgraft.text.merges import BYTE_TOKENS, MIN_COUNT, count_chunks, learn_merges
from lmgraft.text.syllables import APOSTROPHES, ITALIAN, ITALIAN_SYLLABLE, is_italian, syllabifier
from lmgraft.text.tokenizer import END, Subwords, learn_subwords
from lmgraft.text.words import UNSPACED, Unit

DEFAULT_SIZES: dict[Unit, int] = {"word": 50_000, "char": 10_000, "syllable": 20_000, "bpe": 8_000, "wordpiece": 8_000}
GROWTH = 1.25  # of a subword vocabulary that goes on to a new text
FEWEST_SIGHTINGS = 2  # what is seen once teaches the model to spell

_LETTERS = r"[\p{L}\p{M}\p{N}]"
_WORD = rf" ?{UNSPACED}| ?(?:(?!{UNSPACED}){_LETTERS})+| ?\S|\s"
_SPACED_LETTER = regex.compile(rf"(?!{UNSPACED}){_LETTERS}")
_INSIDE = "‧"  # marks a WordPiece that continues a word; the usual ## can be text, and this is no byte's name
_SPELT = -30.0  # the log probability of a letter that is no syllable
_BYTES = sorted(pre_tokenizers.ByteLevel.alphabet())


def learn_units(unit: Unit, lines: Sequence[str], size: int | None = None, language: str | None = None) -> Subwords:
    """At most `size` units. Only syllables have a `language`."""
    size = size or DEFAULT_SIZES[unit]
    if unit == "bpe":
        return learn_subwords(lines, size)
    if unit == "wordpiece":
        return _subwords(_word_pieces(_learn_pieces(lines, size)))
    return grow_units(unit, _subwords(_spelling(unit, language)), lines, size, language)


def grow_units(
    unit: Unit, old: Subwords, lines: Sequence[str], size: int | None = None, language: str | None = None
) -> Subwords:
    """The old units with their ids, and after them those that `lines` need most."""
    spec = json.loads(old.backend.to_str())
    vocabulary = old.backend.get_vocab()
    size = size or (round(GROWTH * old.size) if unit in ("bpe", "wordpiece") else old.size + DEFAULT_SIZES[unit])
    room = max(0, size - old.size)
    if unit == "bpe":
        merges = learn_merges(spec, count_chunks(lines), room, join_digits=True) if room else []
        spec["model"]["merges"] += merges
        wanted = [left + right for left, right in merges]
    elif unit == "wordpiece":
        wanted = _learn_pieces(lines, size)
    else:
        counts = Counter(part for batch in _batches(lines) for part in _parts(unit, batch, language))
        characters = Counter() if unit == "char" else Counter("\n".join(lines))
        wanted = [part for each in (characters, counts) for part, n in each.most_common() if n >= FEWEST_SIGHTINGS]
    added = [token for token in dict.fromkeys(wanted) if token not in vocabulary][:room]
    if spec["model"]["type"] == "Unigram":
        total = counts.total()
        spec["model"]["vocab"] += [[part, math.log(counts[part] / total) if counts[part] else _SPELT] for part in added]
    else:
        spec["model"]["vocab"] |= {token: number for number, token in enumerate(added, old.size)}
    return _subwords(Tokenizer.from_str(json.dumps(spec)))


def new_spellings(old: Subwords, grown: Subwords) -> list[list[int]]:
    """For each added unit, the old ones that spell it."""
    names = (name.removeprefix(_INSIDE) for name in _in_order(grown.backend.get_vocab())[old.size :])
    return [[piece.id for piece in old.backend.model.tokenize(name)] or [old.start] for name in names]


def unknown_rate(
    unit: Unit, tokenizer: Subwords, text: str | Iterable[str], language: str | None = None
) -> float | None:
    """The share of the text's units that have to be spelt out. Subwords know no such thing."""
    if unit in ("bpe", "wordpiece"):
        return None
    known, documents = tokenizer.backend.get_vocab(), [text] if isinstance(text, str) else text
    counts = Counter(part for document in documents for part in _parts(unit, document, language))
    return sum(count for part, count in counts.items() if part not in known) / max(1, counts.total())


def plain_names(unit: Unit, tokenizer: Subwords) -> list[str]:
    """A distinct name without white space for each id. A word is its own name, and so is punctuation after it."""
    names = _in_order(tokenizer.backend.get_vocab())
    if unit == "word":
        names = list(map(_word_name, names))
    return [regex.sub(r"[\s\p{Cc}]", lambda found: f"<U+{ord(found[0]):04X}>", name) for name in names]


def _word_name(token: str) -> str:
    if len(token) > 1 and token[0] == " ":
        return token[1:] if _SPACED_LETTER.match(token, 1) else "▁" + token[1:]
    return "##" + token if _SPACED_LETTER.match(token) else token


def _batches(lines: Sequence[str]) -> Iterator[str]:
    return ("\n".join(lines[first : first + 1000]) for first in range(0, len(lines), 1000))


def _parts(unit: Unit, text: str, language: str | None) -> Iterable[str]:
    if unit == "char":
        return text
    cut = regex.compile(_WORD).findall if unit == "word" else syllabifier(language or ITALIAN)
    return (part for part in cut(" " + text.replace("\n", "\n ")) if not part.isspace())


def _spelling(unit: Unit, language: str | None) -> Tokenizer:
    """With no merges, BPE looks a whole part up, and failing that each of its characters.

    Hyphenation patterns have no place in a tokenizer.json, so there a word is cut into its likeliest known syllables.
    """
    vocabulary = {token: number for number, token in enumerate([END, *BYTE_TOKENS, "\n", " "])}
    backend = Tokenizer(models.BPE(vocabulary, [], byte_fallback=True, ignore_merges=unit != "char"))
    part = ITALIAN_SYLLABLE if unit == "syllable" else _WORD
    if unit == "syllable" and not is_italian(language or ITALIAN):
        backend = Tokenizer(models.Unigram([(token, _SPELT) for token in vocabulary], unk_id=0, byte_fallback=True))
        part = rf" ?[\p{{L}}\p{{M}}{APOSTROPHES}]+| ?\S|\s"
    steps = [decoders.ByteFallback(), decoders.Fuse()]
    if unit != "char":  # a space is put before each line, so that its first word is the same unit as elsewhere
        spaces = [normalizers.Replace(Regex(r"\n(?=[^\n])"), "\n "), normalizers.Prepend(" ")]
        backend.normalizer = normalizers.Sequence(spaces)
        backend.pre_tokenizer = pre_tokenizers.Split(Regex(part), "isolated")
        steps += [decoders.Replace("\n ", "\n"), decoders.Replace(Regex(r"\A "), "")]
    backend.decoder = decoders.Sequence(steps)
    backend.add_special_tokens([END])
    return backend


def _word_pieces(tokens: Sequence[str]) -> Tokenizer:
    vocabulary = {token: number for number, token in enumerate(tokens)}
    backend = Tokenizer(
        models.WordPiece(vocabulary, unk_token=END, continuing_subword_prefix=_INSIDE, max_input_chars_per_word=200)
    )
    # The search for the longest piece is slow on long words, so they are cut. No line end joins another unit.
    words = pre_tokenizers.Split(Regex(rf" ?{_LETTERS}{{1,32}}| ?\S|\s"), "isolated")
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.pre_tokenizer = pre_tokenizers.Sequence([words, as_bytes])
    backend.decoder = decoders.Sequence([decoders.Replace(_INSIDE, ""), decoders.ByteLevel()])
    backend.add_special_tokens([END])
    return backend


def _learn_pieces(lines: Sequence[str], size: int) -> list[str]:
    # Left to itself, the trainer numbers the single bytes in an order that differs from run to run.
    first = [END, *_BYTES, *(_INSIDE + byte for byte in _BYTES)]
    trainer = trainers.WordPieceTrainer(
        vocab_size=size,
        min_frequency=MIN_COUNT,
        special_tokens=first,
        continuing_subword_prefix=_INSIDE,
        show_progress=False,
    )
    learner = _word_pieces([END])
    learner.train_from_iterator(lines, trainer)
    return _in_order(learner.get_vocab(with_added_tokens=False))


def _in_order(vocabulary: dict[str, int]) -> list[str]:
    return sorted(vocabulary, key=vocabulary.__getitem__)


def _subwords(backend: Tokenizer) -> Subwords:
    return Subwords(backend=backend, start=0, ends=(0,))
