"""A network's config as llama.cpp's settings, or the reason why llama.cpp would compute something else."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from transformers import AutoConfig, PreTrainedConfig
from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

from lmgraft.errors import InputError
from lmgraft.jobs.runtimes.families import Family, reading
from lmgraft.models.loading import forget_rowless_padding

_YARN_DEFAULTS = {"beta_fast": 32, "beta_slow": 1, "truncate": True}
# Settings that only some families have, by their name in the config.
_SETTINGS = {
    "rms_norm_eps": gguf.GGUFWriter.add_layer_norm_rms_eps,
    "layer_norm_eps": gguf.GGUFWriter.add_layer_norm_eps,
    "clip_qkv": gguf.GGUFWriter.add_clamp_kqv,
    "attn_logit_softcapping": gguf.GGUFWriter.add_attn_logit_softcapping,
    "final_logit_softcapping": gguf.GGUFWriter.add_final_logit_softcapping,
    "attention_multiplier": gguf.GGUFWriter.add_attention_scale,
    "embedding_multiplier": gguf.GGUFWriter.add_embedding_scale,
    "residual_multiplier": gguf.GGUFWriter.add_residual_scale,
    "logits_scaling": gguf.GGUFWriter.add_logit_scale,
}


@dataclass(frozen=True, kw_only=True)
class Network:
    family: Family
    config: PreTrainedConfig  # of the text model
    text_only: bool

    @property
    def head_size(self) -> int:
        return getattr(self.config, "head_dim", None) or self.config.hidden_size // self.config.num_attention_heads

    @property
    def rope(self) -> dict[str, Any]:
        """Of the layers that see the whole text."""
        return self.config.rope_parameters.get("full_attention", self.config.rope_parameters)

    @property
    def sliding(self) -> list[bool]:
        return [kind != "full_attention" for kind in getattr(self.config, "layer_types", None) or ()]

    @property
    def window_period(self) -> int:
        if False in self.sliding:
            return self.sliding.index(False) + 1
        return max(len(self.sliding) + 1, self.family.window_period or 0)

    @property
    def query_scale(self) -> float:
        """What the queries must be multiplied by, as GGUF has no setting for Gemma's own scale."""
        config, assumed = self.config, self.head_size
        if config.num_hidden_layers == self.family.largest_layers:
            assumed = config.hidden_size // config.num_attention_heads
        return (assumed / config.query_pre_attn_scalar) ** 0.5 if self.family.largest_layers else 1.0

    @property
    def context(self) -> int:
        """The longest text that llama.cpp reads as transformers does."""
        window = None if self.family.window_period or self.sliding else getattr(self.config, "sliding_window", None)
        return int(min(window or math.inf, self.config.max_position_embeddings))

    @property
    def rope_scale(self) -> float:
        """What YaRN and LongRoPE multiply queries and keys by."""
        layers = {"layer_type": "full_attention"} if "full_attention" in self.config.rope_parameters else {}
        return float(ROPE_INIT_FUNCTIONS[self.rope["rope_type"]](self.config, **layers)[1])

    def rope_divisors(self) -> dict[str, np.ndarray]:
        """Llama 3 and LongRoPE slow each frequency by a factor of its own, which GGUF holds as tensors."""
        if self.rope["rope_type"] == "longrope":
            kinds = ("long", "short")
            return {f"rope_factors_{kind}.weight": np.array(self.rope[f"{kind}_factor"], np.float32) for kind in kinds}
        if self.rope["rope_type"] != "llama3":
            return {}
        plain = self.rope["rope_theta"] ** -(torch.arange(0, self.head_size, 2) / self.head_size)
        return {"rope_freqs.weight": (plain / ROPE_INIT_FUNCTIONS["llama3"](self.config)[0]).numpy()}

    def notes(self) -> list[str]:
        notes = [] if self.text_only else ["Only the text model is exported, so it takes no images."]
        if not self.family.window_period and self.context < self.config.max_position_embeddings:
            notes.append(f"llama.cpp lacks its sliding window, so the context is cut to {self.context:,} tokens.")
        if self.rope["rope_type"] == "longrope":
            short = self.rope["original_max_position_embeddings"]
            notes.append(f"With a context over {short:,} tokens, llama.cpp scales positions in short texts too.")
        if self.family.architecture.startswith("gemma") and self.family.window_period != self.window_period:
            notes.append("Its sliding-window layers follow an unusual pattern, which Ollama does not read.")
        return notes


def read_network(folder: Path, family: Family) -> Network:
    with reading(folder / "config.json"):
        whole = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    forget_rowless_padding(whole.get_text_config(), whole.get_text_config().vocab_size)
    network = Network(family=family, config=whole.get_text_config(), text_only=whole.get_text_config() is whole)
    if unsupported := _unsupported(network):
        raise InputError(
            f"{folder} has {unsupported}, which its GGUF architecture, {family.architecture}, cannot express; "
            "run the folder with transformers."
        )
    return network


def _unsupported(network: Network) -> str | None:
    config, family, rope = network.config, network.family, network.rope
    activation = getattr(config, "hidden_activation" if family.architecture.startswith("gemma") else "hidden_act")
    period = network.window_period if family.window_period else 1
    rope_changes = ({} if family.partial_rope else {"partial_rotary_factor": 1}) | (
        _YARN_DEFAULTS if rope["rope_type"] == "yarn" else {}
    )
    faults = {
        f"the activation {activation}": activation != family.activation,
        f"{rope['rope_type']} RoPE scaling": rope["rope_type"] not in family.rope_types,
        **{f"the RoPE setting {key}": rope.get(key) not in (None, usual) for key, usual in rope_changes.items()},
        "a YaRN scale of its own": rope["rope_type"] == "yarn"
        and not math.isclose(network.rope_scale, _yarn_scale(network), rel_tol=1e-4),
        "RoPE scaling in its sliding-window layers": _local_rope(config).get("rope_type", "default") != "default",
        "a pattern of sliding-window layers": any(
            sliding != bool(layer % period) for layer, sliding in enumerate(network.sliding, 1)
        ),
        "attention biases": not family.biases and getattr(config, "attention_bias", False),
        "norms of its queries and keys": getattr(config, "qk_layernorm", False),
        "attention in both directions": getattr(config, "use_bidirectional_attention", False),
        "heads that do not add up to its width": family.architecture in ("qwen2", "phi2", "phi3", "olmo", "olmo2")
        and network.head_size * config.num_attention_heads != config.hidden_size,
        "uncapped logits": family.architecture == "gemma2"
        and not (config.attn_logit_softcapping and config.final_logit_softcapping),
    }
    return next((fault for fault, found in faults.items() if found), None)


def _yarn_scale(network: Network) -> float:
    """What llama.cpp multiplies queries and keys by."""
    return 1 if network.family.architecture == "mistral3" else 1 + 0.1 * math.log(network.rope["factor"])


def _local_rope(config: PreTrainedConfig) -> dict[str, Any]:
    return config.rope_parameters.get("sliding_attention", {})


def write_network(writer: gguf.GGUFWriter, network: Network) -> None:
    config, rope = network.config, network.rope
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(network.context)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(network.head_size)
    writer.add_value_length(network.head_size)
    for name, add in _SETTINGS.items():
        if (value := getattr(config, name, None)) is not None:
            add(writer, value)
    if network.family.architecture == "olmo":  # fixed in transformers' code
        writer.add_layer_norm_eps(1e-5)

    writer.add_rope_dimension_count(int(network.head_size * rope.get("partial_rotary_factor", 1)))
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] in ("linear", "yarn"):
        writer.add_rope_scaling_type(gguf.RopeScalingType(rope["rope_type"]))
        writer.add_rope_scaling_factor(rope["factor"])
    if rope["rope_type"] in ("yarn", "longrope"):
        writer.add_rope_scaling_orig_ctx_len(rope["original_max_position_embeddings"])
    if rope["rope_type"] == "longrope":
        writer.add_rope_scaling_attn_factors(network.rope_scale)
    if rope["rope_type"] == "yarn" and network.family.architecture == "mistral3":
        writer.add_rope_scaling_yarn_log_mul(rope["mscale_all_dim"])
        for key in ("mscale", "mscale_all_dim"):  # Ollama's names
            writer.add_float32(f"{writer.arch}.rope.scaling.{key}", rope[key])
    if beta := rope.get("llama_4_scaling_beta"):
        writer.add_attn_temperature_scale(beta)
        writer.add_float32(f"{writer.arch}.rope.scaling_beta", beta)  # Ollama's name
    if local := _local_rope(config):
        for key in ("freq_base_swa", "local.freq_base"):  # llama.cpp's name, and Ollama's
            writer.add_float32(f"{writer.arch}.rope.{key}", local["rope_theta"])

    if network.family.window_period:
        writer.add_sliding_window(config.sliding_window)
        if network.window_period != network.family.window_period:
            writer.add_sliding_window_pattern(network.window_period)
