"""A network's config as llama.cpp's settings, or the reason why llama.cpp would compute something else."""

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

_YARN_DEFAULTS = {"attention_factor": None, "mscale": None, "beta_fast": 32, "beta_slow": 1, "truncate": True}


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

    def rope_divisors(self) -> np.ndarray | None:
        """Llama 3 slows each frequency by a factor of its own, which GGUF holds as a tensor."""
        if self.rope["rope_type"] != "llama3":
            return None
        plain = self.rope["rope_theta"] ** -(torch.arange(0, self.head_size, 2) / self.head_size)
        return (plain / ROPE_INIT_FUNCTIONS["llama3"](self.config)[0]).numpy()

    def notes(self) -> list[str]:
        notes = [] if self.text_only else ["Only the text model is exported, so it takes no images."]
        if self.family.window_period not in (None, self.window_period):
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
    rope_changes = {"partial_rotary_factor": 1} | (_YARN_DEFAULTS if rope["rope_type"] == "yarn" else {})
    faults = {
        f"the activation {activation}": activation != family.activation,
        f"{rope['rope_type']} RoPE scaling": rope["rope_type"] not in family.rope_types,
        **{f"the RoPE setting {key}": rope.get(key) not in (None, usual) for key, usual in rope_changes.items()},
        "RoPE scaling in its sliding-window layers": _local_rope(config).get("rope_type", "default") != "default",
        "a pattern of sliding-window layers": any(
            sliding != bool(layer % period) for layer, sliding in enumerate(network.sliding, 1)
        ),
        "attention biases": family.architecture not in ("llama", "qwen2") and config.attention_bias,
        "attention in both directions": getattr(config, "use_bidirectional_attention", False),
        "heads that do not add up to its width": family.architecture == "qwen2"
        and network.head_size * config.num_attention_heads != config.hidden_size,
        "uncapped logits": family.architecture == "gemma2"
        and not (config.attn_logit_softcapping and config.final_logit_softcapping),
    }
    return next((fault for fault, found in faults.items() if found), None)


def _local_rope(config: PreTrainedConfig) -> dict[str, Any]:
    return config.rope_parameters.get("sliding_attention", {})


def write_network(writer: gguf.GGUFWriter, network: Network) -> None:
    config, rope = network.config, network.rope
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(network.head_size)
    writer.add_value_length(network.head_size)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)

    writer.add_rope_dimension_count(network.head_size)
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] in ("linear", "yarn"):
        writer.add_rope_scaling_type(gguf.RopeScalingType(rope["rope_type"]))
        writer.add_rope_scaling_factor(rope["factor"])
    if rope["rope_type"] == "yarn":
        writer.add_rope_scaling_orig_ctx_len(rope["original_max_position_embeddings"])
    if local := _local_rope(config):
        for key in ("freq_base_swa", "local.freq_base"):  # llama.cpp's name, and Ollama's
            writer.add_float32(f"{writer.arch}.rope.{key}", local["rope_theta"])

    if network.family.window_period:
        writer.add_sliding_window(config.sliding_window)
        if network.window_period != network.family.window_period:
            writer.add_sliding_window_pattern(network.window_period)
        if config.final_logit_softcapping:
            writer.add_final_logit_softcapping(config.final_logit_softcapping)
    if network.family.architecture == "gemma2":
        writer.add_attn_logit_softcapping(config.attn_logit_softcapping)
