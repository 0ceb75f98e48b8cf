"""A tokenizer that is nothing but its tokenizer.json, in memory and on disk.

The classes of the model families rebuild their pipeline on loading and ignore the saved one. The generic class
does not, in any version of transformers.
"""

import json
from pathlib import Path

from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast
from transformers.models.auto import tokenization_auto

from lmgraft.errors import InputError

_MODULE = "tokenization_saved"
_MODULE_TEXT = '''\
"""Reads tokenizer.json as it is. The model family's own class would cut words at combining marks."""

from transformers import PreTrainedTokenizerFast


class SavedTokenizer(PreTrainedTokenizerFast):
    pass
'''
_SETTINGS = ["chat_template", "model_max_length", "padding_side", "truncation_side", "split_special_tokens"]
_OTHER_FORMATS = ["tokenizer.model", "vocab.json", "merges.txt", "added_tokens.json", "special_tokens_map.json"]


def portable_tokenizer(backend: Tokenizer, *, like: PreTrainedTokenizerBase) -> PreTrainedTokenizerFast:
    """Wrap `backend` with the settings of `like`, and with those of its special tokens that `backend` has."""
    # Qwen2 folders load as their own class regardless, which would invent the tokens that are not set to None.
    named = dict.fromkeys(["bos_token", "eos_token", "pad_token", "unk_token"])
    named |= {name: token for name, token in like.special_tokens_map.items() if backend.token_to_id(token) is not None}
    extra = [str(token) for token in like.extra_special_tokens if backend.token_to_id(str(token)) is not None]
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        extra_special_tokens=extra,
        add_prefix_space=like.add_prefix_space,
        clean_up_tokenization_spaces=False,
        model_input_names=["input_ids", "attention_mask"],
        **named,
        **{name: getattr(like, name) for name in _SETTINGS},
    )


def within_rows(tokenizer: PreTrainedTokenizerBase, rows: int, name: str) -> PreTrainedTokenizerBase:
    """Without the tokens that were added to it and not to the model. Their text is then spelt as any other."""
    if len(tokenizer) <= rows:
        return tokenizer
    surplus = {token: index for token, index in tokenizer.get_vocab().items() if index >= rows}
    added, template = tokenizer.added_tokens_decoder, str(tokenizer.chat_template or "")
    for token, index in sorted(surplus.items(), key=lambda item: item[1]):
        needed = token in (tokenizer.bos_token, tokenizer.eos_token) or token in template
        if needed or index not in added or not isinstance(tokenizer, PreTrainedTokenizerFast):
            raise InputError(
                f"{name} has more tokens than its {rows:,} rows of embeddings, and none for {token!r}; "
                "use the model's own tokenizer, or save the model after resize_token_embeddings."
            )
    spec = json.loads(tokenizer.backend_tokenizer.to_str()) | {"padding": None}
    spec["added_tokens"] = [token for token in spec["added_tokens"] if token["content"] not in surplus]
    if isinstance(vocab := spec["model"]["vocab"], dict):
        spec["model"]["vocab"] = {token: index for token, index in vocab.items() if index < rows}
    else:
        del vocab[rows:]
    fitted = portable_tokenizer(Tokenizer.from_str(json.dumps(spec)), like=tokenizer)
    fitted.name_or_path = tokenizer.name_or_path
    return fitted


def write_tokenizer(tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    """Save under the names that transformers 4 and 5 both read."""
    tokenizer.save_pretrained(folder, save_jinja_files=False)
    path = folder / "tokenizer_config.json"
    config = json.loads(path.read_text(encoding="utf-8"))
    config["tokenizer_class"] = "PreTrainedTokenizerFast"
    config["additional_special_tokens"] = config.pop("extra_special_tokens", [])
    if _keeps_marks(tokenizer) and _class_is_imposed(folder):
        # Only a folder that names code of its own is let off. The code is then not run, unless the user trusts it.
        config["auto_map"] = {"AutoTokenizer": [None, f"{_MODULE}.SavedTokenizer"]}
        (folder / f"{_MODULE}.py").write_text(_MODULE_TEXT, encoding="utf-8")
    path.write_text(json.dumps(config, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    for name in _OTHER_FORMATS:
        (folder / name).unlink(missing_ok=True)


def _keeps_marks(tokenizer: PreTrainedTokenizerBase) -> bool:
    splitter = tokenizer.backend_tokenizer.pre_tokenizer
    return splitter is not None and rb"\p{M}" in splitter.__getstate__()


def _class_is_imposed(folder: Path) -> bool:
    """Whether AutoTokenizer takes the class of the folder's model family, as for Qwen 2, whichever is named."""
    config = folder / "config.json"
    family = json.loads(config.read_bytes()).get("model_type") if config.exists() else None
    own = tokenization_auto.TOKENIZER_MAPPING_NAMES.get(family) not in (None, "TokenizersBackend")
    return own and family in getattr(tokenization_auto, "MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS", ())
