"""Which of llama.cpp's built-in ways to cut a text into words a tokenizer follows.

GGUF holds only the name of one. llama.cpp's converter finds it from a fingerprint of the ids, which any new vocabulary
changes. Here it is found from how the tokenizer cuts a text, whatever its vocabulary.
"""

from tokenizers import Regex, Tokenizer, pre_tokenizers
from tokenizers.pre_tokenizers import ByteLevel, PreTokenizer

_PROBE = (
    "It's 1234567, I'LL say: we've  12 (or ½, ٣٤٥٦) camelCase HTTPServers!?\n\n\t x1y22 a/b.c_d $5.00 -- \r\n"
    "Ærø   Straße Ελλάδα Москва ሰላም። हिन्दी ภาษาไทย 日本語のテキスト، ọ̀rọ̀ 🙂🙂 end./\n \n  "
)
_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|DIGITS| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def _words(digits: str) -> PreTokenizer:
    split = pre_tokenizers.Split(Regex(_WORDS.replace("DIGITS", digits)), "isolated")
    return pre_tokenizers.Sequence([split, ByteLevel(add_prefix_space=False, use_regex=False)])


def byte_level_name(tokenizer: Tokenizer) -> str | None:
    """The value for tokenizer.ggml.pre, or None if llama.cpp has no equal."""
    plain = ByteLevel(add_prefix_space=False)
    # Each name also settles whether a word that is in the vocabulary skips the merges.
    known = {
        "gpt-2": (plain, False),
        "smollm": (pre_tokenizers.Sequence([pre_tokenizers.Digits(individual_digits=True), plain]), False),
        "qwen2": (_words(r"\p{N}"), False),
        "llama-bpe": (_words(r"\p{N}{1,3}"), True),
        "smaug-bpe": (_words(r"\p{N}{1,3}"), False),
    }
    own = _cut(tokenizer), tokenizer.model.ignore_merges
    for name, (splitter, whole_words) in known.items():
        if own == ([word for word, _ in splitter.pre_tokenize_str(_PROBE)], whole_words):
            return name
    return None


def space_prefix(tokenizer: Tokenizer) -> bool | None:
    """Whether a SentencePiece-style tokenizer puts a space before a text, or None if it is of another style."""
    spelt, words = _PROBE.replace(" ", "▁"), _cut(tokenizer)
    return words != [spelt] if words in ([spelt], ["▁" + spelt]) else None


def _cut(tokenizer: Tokenizer) -> list[str]:
    text = tokenizer.normalizer.normalize_str(_PROBE) if tokenizer.normalizer else _PROBE
    return [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)] if tokenizer.pre_tokenizer else [text]
