"""A folder's tokenizer.json as a GGUF vocabulary."""

import json
import operator
import re
from dataclasses import dataclass
from pathlib import Path

import gguf
from gguf import TokenType
from tokenizers import Tokenizer
from transformers import AutoTokenizer, GenerationConfig, PreTrainedConfig, PreTrainedTokenizerBase

from lmgraft.errors import InputError
from lmgraft.jobs.runtimes.families import Family, reading
from lmgraft.models.tokenizer_files import within_rows
from lmgraft.text.pretokenizers import CUT_AT_MARKS_IN_LLAMA_CPP, PROBE, cut, name_of

_BYTE = re.compile(r"<0x[0-9A-F]{2}>")


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    tokenizer: PreTrainedTokenizerBase  # for the named tokens and the chat template
    tokens: list[str]  # one for each row of the embedding
    types: list[TokenType]
    merges: list[list[str]]
    splitter: str | None  # llama.cpp's name for a byte-level one; None for the style of SentencePiece
    space_prefix: bool
    adds_begin: bool
    adds_end: bool
    ends: list[int]
    composes: bool  # writes a letter and its accent as one character, as NFC does

    def notes(self, family: Family) -> list[str]:
        notes = ["Its tokenizer normalises text, and llama.cpp does not; give it text in NFC."] * self.composes
        if self.splitter in CUT_AT_MARKS_IN_LLAMA_CPP:
            notes.append("llama.cpp gives it other ids for words with combining marks or capitals beyond A to Z.")
        if family.architecture == "qwen3" and self.splitter != "qwen2":
            notes.append("Ollama cuts words as Qwen does, and would give it other ids; run it with llama.cpp.")
        return notes

    def model_name(self, name: str) -> str:
        """llama.cpp takes "phi-3" in a name to mean that the special tokens swallow the spaces after them."""
        strips = any(token.rstrip for token in self.tokenizer.added_tokens_decoder.values())
        if strips and {"<unk>", "<s>", "</s>", "<|endoftext|>"} <= set(self.tokens):
            return f"{name} (Phi-3)"
        return re.sub(r"(?i)(phi)-?3", r"\1 3", name)


def read_vocabulary(folder: Path, config: PreTrainedConfig) -> Vocabulary:
    # The classes of transformers rebuild the pipeline from their own ideas, so that is read from the file.
    with reading(path := folder / "tokenizer.json"):
        backend = Tokenizer.from_file(str(path))
    model = json.loads(backend.to_str())["model"]
    splitter = prefix = None
    if model["type"] == "BPE" and not model["continuing_subword_prefix"] and not model["end_of_word_suffix"]:
        splitter = name_of(backend)
        prefix = _space_prefix(backend) if model["byte_fallback"] else None
    if splitter is None and prefix is None:
        raise InputError(
            f"{path} cuts text otherwise than the pre-tokenizers that lmgraft knows in llama.cpp, which would give "
            "other ids; run the folder with transformers."
        )
    with reading(folder / "tokenizer_config.json"):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        framed = tokenizer("a").input_ids
    tokenizer = within_rows(tokenizer, config.vocab_size, str(folder))

    # A row without a token is padding.
    listed = {index: (token, _type(token, splitter)) for token, index in model["vocab"].items()}
    for index, added in tokenizer.added_tokens_decoder.items():
        # llama.cpp prints a user-defined token as it is spelt, which would show Gemma's runs of spaces as "▁▁".
        if added.special or splitter or "▁" not in added.content:
            listed[index] = added.content, TokenType.CONTROL if added.special else TokenType.USER_DEFINED
    rows = [listed.get(index, (f"[PAD{index}]", TokenType.UNUSED)) for index in range(config.vocab_size)]
    return Vocabulary(
        tokenizer=tokenizer,
        tokens=[token for token, _ in rows],
        types=[kind for _, kind in rows],
        merges=model["merges"],
        splitter=splitter,
        space_prefix=bool(prefix),
        adds_begin=framed[:1] == [tokenizer.bos_token_id],
        adds_end=framed[-1:] == [tokenizer.eos_token_id],
        ends=_ends(folder, config, tokenizer),
        composes=bool(backend.normalizer) and backend.normalizer.normalize_str("e\u0301").endswith("\u00e9"),
    )


def _space_prefix(tokenizer: Tokenizer) -> bool | None:
    """Whether a SentencePiece-style tokenizer puts a space before a text, or None if it is of another style."""
    spelt, words = PROBE.replace(" ", "▁"), cut(tokenizer)
    return words != [spelt] if words in ([spelt], ["▁" + spelt]) else None


def _type(token: str, splitter: str | None) -> TokenType:
    return TokenType.BYTE if splitter is None and _BYTE.fullmatch(token) else TokenType.NORMAL


def read_generation(folder: Path, config: PreTrainedConfig) -> GenerationConfig:
    with reading(path := folder / "generation_config.json"):
        return GenerationConfig.from_pretrained(folder) if path.exists() else GenerationConfig.from_model_config(config)


def _ends(folder: Path, config: PreTrainedConfig, tokenizer: PreTrainedTokenizerBase) -> list[int]:
    listed = read_generation(folder, config).eos_token_id
    with reading(folder / "generation_config.json"):
        ends = [tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])]
        ends = [end for end in dict.fromkeys(ends) if end is not None and operator.index(end) < config.vocab_size]
    if not ends:
        raise InputError(f"{folder} names no end-of-text token; set eos_token in its tokenizer_config.json.")
    return ends


def write_vocabulary(writer: gguf.GGUFWriter, vocabulary: Vocabulary) -> None:
    tokenizer, ends = vocabulary.tokenizer, vocabulary.ends
    if vocabulary.splitter:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(vocabulary.splitter)
        writer.add_token_merges([" ".join(pair) for pair in vocabulary.merges])
    else:
        writer.add_tokenizer_model("llama")
        writer.add_tokenizer_pre("default")
        writer.add_token_scores(_scores(vocabulary))
        writer.add_add_space_prefix(vocabulary.space_prefix)
    writer.add_token_list(vocabulary.tokens)
    writer.add_token_types([int(kind) for kind in vocabulary.types])

    # Without a begin token, llama.cpp would take whichever token has its default id.
    writer.add_bos_token_id(ends[0] if tokenizer.bos_token_id is None else tokenizer.bos_token_id)
    writer.add_add_bos_token(vocabulary.adds_begin)
    writer.add_add_eos_token(vocabulary.adds_end)
    for add, end in zip(
        [writer.add_eos_token_id, writer.add_eot_token_id, writer.add_eom_token_id], ends, strict=False
    ):
        add(end)
    writer.add_array("tokenizer.ggml.eos_token_ids", ends)  # Ollama's key
    if tokenizer.unk_token_id is not None:
        writer.add_unk_token_id(tokenizer.unk_token_id)
    if tokenizer.pad_token_id is not None:
        writer.add_pad_token_id(tokenizer.pad_token_id)
    if isinstance(templates := tokenizer.chat_template, dict):
        writer.add_chat_template([{"name": name, "template": template} for name, template in templates.items()])
    elif templates:
        writer.add_chat_template(templates)


def _scores(vocabulary: Vocabulary) -> list[float]:
    """llama.cpp joins first the neighbours that make the best-scored token, so a score is minus a merge's rank."""
    ranks: dict[str, int] = {}
    for left, right in vocabulary.merges:
        ranks.setdefault(left + right, len(ranks))
    return [-float(ranks.get(token, len(ranks))) for token in vocabulary.tokens]
