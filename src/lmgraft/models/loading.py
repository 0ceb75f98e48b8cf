"""Loading a Hugging Face model from the hub or a folder, or saying in one line why it cannot be done."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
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
from transformers.utils import cached_file

from lmgraft.errors import InputError
from lmgraft.files.model_folder import require_model_folder
from lmgraft.models.adapters import from_pretrained
from lmgraft.models.masked import Masked
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.models.tokenizer_files import within_rows

_PROCESSORS = [
    "processor_config.json",
    "preprocessor_config.json",
    "video_preprocessor_config.json",
    "chat_template.json",
    "chat_template.jinja",
]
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
    # Straight to a GPU, as the host may have less memory than the card.
    place = {} if device is None or device.type == "cpu" else {"device_map": {"": device}}
    network, tokenizer = _load(causal_class(config), name, config, dtype, trust_remote_code, **place)
    for layer in network.modules() if is_packed(config) else []:
        if hasattr(layer, "compute_dtype"):
            layer.compute_dtype = dtype  # the checkpoint's may be bf16, on a card without it
            layer.support_avx512bf16_for_cpu = False  # that kernel rearranges the weights, and has no gradient
    return require_causal(as_pretrained(name, network.eval(), tokenizer))


def causal_class(config: PreTrainedConfig) -> Any:
    """A model that also sees is loaded whole, so that it is saved whole."""
    sees = getattr(config, "vision_config", None) and type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    text_only = any(name.endswith("ForCausalLM") for name in config.architectures or ())
    whole = sees and not (text_only and type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING)
    return transformers.AutoModelForImageTextToText if whole else AutoModelForCausalLM


def skeleton(config: PreTrainedConfig, *, trust_remote_code: bool = False) -> PreTrainedModel:
    """The network without its weights."""
    with _loading(config.name_or_path or config.model_type), torch.device("meta"):
        return causal_class(config).from_config(deepcopy(config), trust_remote_code=trust_remote_code)


def quantisation_of(config: PreTrainedConfig) -> str | None:
    return settings.get("quant_method", "bitsandbytes") if (settings := _quantisation(config)) else None


def _quantisation(config: PreTrainedConfig) -> dict[str, Any]:
    found = (getattr(each, "quantization_config", None) for each in (config, config.get_text_config()))
    settings: Any = next(filter(None, found), {})
    return settings if isinstance(settings, dict) else settings.to_dict()


def is_packed(config: PreTrainedConfig) -> bool:
    """Whether bitsandbytes holds its weights in 4 bits, through which gradients pass."""
    return quantisation_of(config) == "bitsandbytes" and bool(_quantisation(config).get("load_in_4bit"))


def unpacked(network: PreTrainedModel) -> PreTrainedModel:
    """The same network, with ordinary weights in place of any that bitsandbytes has packed."""
    return network.dequantize(network.dtype) if is_packed(network.config) else network


@torch.no_grad()
def require_causal(model: Pretrained) -> Pretrained:
    """Some models that transformers lists as causal see what they are to predict, or need more than text."""
    ids, half = model.probe.repeat(2, 1), model.probe.shape[1] // 2
    ids[1, half:] = ids[0, : ids.shape[1] - half]
    way_out = "use one that writes from left to right, such as distilbert/distilgpt2."
    try:
        logits = model.network(input_ids=ids, use_cache=False).logits.float()
    except torch.OutOfMemoryError:
        raise
    except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{model.name} does not run on text alone ({_first_line(error)}); {way_out}") from error
    if logits.shape[:-1] != ids.shape:
        raise InputError(f"{model.name} does not predict one token after each; {way_out}")
    changes = (logits[0] - logits[1]).nan_to_num(0).abs()
    rounding = 1e-4 if model.network.dtype == torch.float32 else 0.1
    if changes[:half].mean() > rounding * changes[half:].mean():
        raise InputError(f"{model.name} sees the tokens that it is to predict; {way_out}")
    return model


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


def _load(
    kind: Any, name: str, config: PreTrainedConfig, dtype: torch.dtype, trusted: bool, **place: Any
) -> tuple[Any, Any]:
    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(source := _within_reach(name), trust_remote_code=trusted)
        with _unpacking(name, quantisation_of(config)):
            settings = {"config": config, "dtype": dtype, "trust_remote_code": trusted}
            network, missing = from_pretrained(kind, source, **settings, **place)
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
    listed = (
        type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING or causal_class(config) is not AutoModelForCausalLM
    )
    suits = or_masked if is_masked(config) else remote or listed
    # What ProphetNet's decoder predicts changes with the length of the text that follows.
    if config.is_encoder_decoder or config.model_type == "prophetnet" or not suits:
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


def processor_files(name: str) -> list[Path]:
    """What prepares the images or sounds of a model that takes them."""
    source = _within_reach(name)
    found = (cached_file(source, file, _raise_exceptions_for_missing_entries=False) for file in _PROCESSORS)
    return [Path(path) for path in found if path]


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
def _unpacking(name: str, method: str | None) -> Iterator[None]:
    try:
        yield
    except (ImportError, RuntimeError, ValueError) as error:
        if method is None or isinstance(error, torch.OutOfMemoryError):
            raise
        raise InputError(
            f"{name} is quantised ({method}), which does not run here ({_first_line(error)}); "
            "fix that, or use the model that it was made from."
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, torch.OutOfMemoryError):
        raise
    except (OSError, ValueError, RuntimeError, SafetensorError, HFValidationError) as error:
        if "trust_remote_code" in str(error):
            raise InputError(f"{name} needs to run its own code; if you trust it, add --trust-remote-code.") from error
        if not Path(name).exists() and isinstance(error, OSError | HFValidationError):
            raise InputError(
                f"{name} is no folder, and no model of that name could be fetched from the Hugging Face hub; "
                "check the spelling, the network and, for a gated model, your login."
            ) from error
        raise InputError(f"{name} cannot be loaded ({_first_line(error)}); fetch or save the model again.") from error
