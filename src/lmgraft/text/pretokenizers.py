"""The ways to cut a text into words that llama.cpp knows by name, and which of them a byte-level tokenizer follows.

GGUF holds only the name. llama.cpp's converter finds it from a fingerprint of the ids, which any new vocabulary
changes. Here it is found from how the tokenizer cuts a text, whatever its vocabulary.
"""

from collections.abc import Iterable

from tokenizers import Regex, Tokenizer, pre_tokenizers

PROBE = (
    "It's 1234567, I'LL say: we've  12 (or ½, ٣٤٥٦) camelCase HTTPServers!?\n\n\t x1y22 a/b.c_d $5.00 -- \r\n"
    "Ærø   Straße Ελλάδα Москва ሰላም። हिन्दी ภาษาไทย 日本語のテキスト، ọ̀rọ̀ 🙂🙂 end./\n \n  "
)
GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_QWEN2 = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + _SPACES
_LLAMA3 = _QWEN2.replace(r"|\p{N}|", r"|\p{N}{1,3}|")
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"


def _by_case(suffix: str, digits: str) -> str:
    words = (rf"[^\r\n\p{{L}}\p{{N}}]?{_UPPER}{first}{_LOWER}{second}{suffix}" for first, second in ("*+", "+*"))
    return "|".join([*words, digits, r" ?[^\s\p{L}\p{N}]+[\r\n/]*", _SPACES])


def with_marks(pattern: str) -> str:
    """The pattern with combining marks counted as letters."""
    return pattern.replace(r"\p{L}+", r"[\p{L}\p{M}]+").replace(r"[^\s\p{L}\p{N}]", r"[^\s\p{L}\p{M}\p{N}]")


# The patterns, applied in turn, and whether a word that is in the vocabulary skips the merges.
NAMED = {
    "gpt-2": ([GPT2], False),
    "smollm": ([r"\p{N}", GPT2], False),
    "qwen2": ([_QWEN2], False),
    "llama-bpe": ([_LLAMA3], True),
    "smaug-bpe": ([_LLAMA3], False),
    "tekken": ([_by_case("", r"\p{N}")], True),
    "gpt-4o": ([_by_case("(?i:'s|'t|'re|'ve|'m|'ll|'d)?", r"\p{N}{1,3}")], False),
    "deepseek-v3": (
        [
            r"\p{N}{1,3}",
            "[\u4e00-\u9fa5\u3040-\u30ff]+",
            r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|" + _SPACES,
        ],
        False,
    ),
}
CUT_AT_MARKS_IN_LLAMA_CPP = ("tekken", "gpt-4o")  # which it follows only roughly


def byte_level(patterns: Iterable[str]) -> pre_tokenizers.PreTokenizer:
    splits = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in patterns]
    return pre_tokenizers.Sequence([*splits, pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)])


def name_of(tokenizer: Tokenizer) -> str | None:
    """The value for tokenizer.ggml.pre, or None if llama.cpp has no equal."""
    own = cut(tokenizer), tokenizer.model.ignore_merges
    for name, (patterns, whole_words) in NAMED.items():
        if own == ([word for word, _ in byte_level(patterns).pre_tokenize_str(PROBE)], whole_words):
            return name
    return None


def cut(tokenizer: Tokenizer, text: str = PROBE) -> list[str]:
    text = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
    return [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)] if tokenizer.pre_tokenizer else [text]
