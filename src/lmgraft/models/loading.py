"""Loading a Hugging Face model from the hub or a folder, or saying in one line why it cannot be done."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, metadata_load, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoTokenizer,
    GenerationConfig,
    PreTrainedConfig,
    PreTrainedModel,
)

from lmgraft.errors import InputError
from lmgraft.files.model_folder import require_model_folder
from lmgraft.models.adapters import from_pretrained
from lmgraft.models.masked import Masked
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.models.tokenizer_files import within_rows

_WEIGHTS = ["model.safetensors", "model.safetensors.index.json", "pytorch_model.bin"]


def load_pretrained(
    name: str,
    *,
    device: torch.device | None = None,
    dtype: torch.dtype = torch.float32,
    trust_remote_code: bool = False,
) -> Pretrained:
    """The model, ready for scoring."""
    config = read_config(name, trust_remote_code=trust_remote_code)
    network, tokenizer = _load(AutoModelForCausalLM, name, config, dtype, trust_remote_code)
    return as_pretrained(name, network.to(device).eval(), tokenizer)


def as_pretrained(name: str, network: Any, tokenizer: Any) -> Pretrained:
    """A causal model of transformers and its tokenizer, as they are."""
    listed = network.generation_config.eos_token_id
    ends = [tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])]
    ends = [end for end in dict.fromkeys(ends) if end is not None and end < len(tokenizer)]
    if not ends:
        raise InputError(f"{name} names no end-of-text token; set eos_token in its tokenizer_config.json.")
    return Pretrained(name=name, network=network, tokenizer=HubTokenizer(tokenizer, tuple(ends)))


def load_masked(name: str, *, device: torch.device, trust_remote_code: bool = False) -> Masked:
    config = read_config(name, trust_remote_code=trust_remote_code, or_masked=True)
    network, tokenizer = _load(AutoModelForMaskedLM, name, config, torch.float32, trust_remote_code)
    if tokenizer.mask_token_id is None:
        raise InputError(f"{name} names no mask token; set mask_token in its tokenizer_config.json.")
    return Masked(network=network.to(device).eval(), tokenizer=tokenizer)


def load_network(
    kind: Any, name: str, device: torch.device, dtype: torch.dtype = torch.float32, reader: Any = AutoTokenizer
) -> tuple[Any, Any]:
    """A model of any `Auto` class, and what prepares its input."""
    require_model_folder(name)
    with _loading(name):
        network, lacking = from_pretrained(kind, source := _within_reach(name), dtype=dtype)
        if missing := [key for key in lacking if "pooler" not in key]:
            raise InputError(f"{name} lacks weights such as {min(missing)}; use a model that was trained for this job.")
        prepares = reader.from_pretrained(source)
    if reader is AutoTokenizer:
        prepares = within_rows(prepares, _rows(network), name)
    return network.to(device).eval(), prepares


def _load(kind: Any, name: str, config: PreTrainedConfig, dtype: torch.dtype, trusted: bool) -> tuple[Any, Any]:
    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(source := _within_reach(name), trust_remote_code=trusted)
        network, missing = from_pretrained(kind, source, config=config, dtype=dtype, trust_remote_code=trusted)
    if missing:
        raise InputError(f"{name} lacks weights such as {min(missing)}; use a complete language model.")
    # A folder without tokenizer files loads as a tokenizer of special tokens alone.
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder):
        raise InputError(f"{name} has no tokenizer files; save the tokenizer beside the model.")
    if network.can_generate():
        forget_rowless_padding(network.generation_config, _rows(network))
    return network, within_rows(tokenizer, _rows(network), name)


def _rows(network: PreTrainedModel) -> int:
    return int(network.get_input_embeddings().weight.shape[0])


def forget_rowless_padding(config: PreTrainedConfig | GenerationConfig, rows: int | None) -> None:
    """A padding token is often added to a tokenizer and its configs, and not to the embeddings."""
    if rows and (getattr(config, "pad_token_id", None) or 0) >= rows:
        config.pad_token_id = None


def is_masked(config: PreTrainedConfig) -> bool:
    """BERT and its kin load as causal models too, and then see the token that they are to predict."""
    return type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)


def read_config(name: str, *, trust_remote_code: bool = False, or_masked: bool = False) -> PreTrainedConfig:
    """The config of a causal model; any other is refused before its weights are fetched."""
    require_model_folder(name)
    with _loading(name):
        config = AutoConfig.from_pretrained(_within_reach(name), trust_remote_code=trust_remote_code)
    remote = trust_remote_code and "AutoModelForCausalLM" in getattr(config, "auto_map", {})
    suits = or_masked if is_masked(config) else remote or type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    if config.is_encoder_decoder or not suits:
        raise InputError(
            f"{name} is a {config.model_type} model, not a causal language model; "
            "use one that writes from left to right, such as distilbert/distilgpt2."
        )
    forget_rowless_padding(text := config.get_text_config(), getattr(text, "vocab_size", None))
    return config


def is_on_disk(name: str) -> bool:
    """Whether the model's weights are there without a download."""
    with _loading(name):
        return Path(name).exists() or any(isinstance(try_to_load_from_cache(name, file), str) for file in _WEIGHTS)


def read_card(name: str) -> dict[str, Any]:
    """The metadata of the model's card, or nothing if it has none that can be read."""
    try:
        source = _within_reach(name)
        path = Path(source, "README.md") if Path(source).exists() else Path(hf_hub_download(source, "README.md"))
        return metadata_load(path) or {}
    except Exception:  # the network's, the hub's or YAML's; none is worth a trained model
        return {}


def _within_reach(name: str) -> str:
    """The cached folder, if the hub gives no answer: its library would retry each optional file for half a minute."""
    if Path(name).exists():
        return name
    url = hf_hub_url(name, "config.json")
    try:
        with suppress(HfHubHTTPError):  # an answer all the same
            get_hf_file_metadata(url)
    except Exception as error:  # which HTTP library raises it depends on the hub's version
        if not isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            raise ConnectionError(name) from error
        return str(Path(config).parent)
    return name


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError, HFValidationError) as error:
        if "trust_remote_code" in str(error):
            raise InputError(f"{name} needs to run its own code; if you trust it, add --trust-remote-code.") from error
        if not Path(name).exists() and isinstance(error, OSError | HFValidationError):
            raise InputError(
                f"{name} is no folder, and no model of that name could be fetched from the Hugging Face hub; "
                "check the spelling, the network and, for a gated model, your login."
            ) from error
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"{name} cannot be loaded ({cause}); fetch or save the model again.") from error
