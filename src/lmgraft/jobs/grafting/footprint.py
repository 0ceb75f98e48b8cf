"""The memory that a transfer takes, worked out from the model's config alone."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel

from lmgraft.jobs.grafting.core import LONGEST_PLAIN_ATTENTION, LORA_RANK, CoreMode, linear_layers
from lmgraft.jobs.grafting.losses.prediction import LOGITS_AT_ONCE
from lmgraft.models.layers import text_layers, text_model
from lmgraft.models.loading import is_packed, skeleton
from lmgraft.models.saving import SHARD_BYTES
from lmgraft.training.run import Run

PROCESS = 0.8e9  # bytes for the libraries on a CPU, or for their context on a GPU
HOST_PROCESS = 2e9  # for the libraries of a process that drives a GPU
PACKED = 0.5 + 4 / 64  # bytes a weight, with a scale for each 64
_CHOSEN_EXPERTS = ["num_experts_per_tok", "num_experts_per_token", "top_k_experts", "moe_topk", "moe_k"]
_ALL_EXPERTS = ["num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"]


@dataclass(frozen=True, kw_only=True)
class Shape:
    core: int  # parameters between the input rows and the head
    vocabulary: int
    width: int
    tied: bool
    layers: int
    heads: int
    edges: int  # the widths on both sides of every linear layer that a token passes, summed
    adapted: int  # those of them that get an adapter
    active: int  # parameters of the core that a token is multiplied by
    others: int  # parameters outside the text model, such as a vision tower's
    packed: int  # those of the core that bitsandbytes holds in 4 bits

    @classmethod
    def of(cls, config: PreTrainedConfig, *, trust_remote_code: bool = False) -> Self:
        return cls.of_network(skeleton(config, trust_remote_code=trust_remote_code))

    @classmethod
    def of_network(cls, network: PreTrainedModel) -> Self:
        """Of one with ordinary weights, or with none."""
        text = network.config.get_text_config()
        rows, body = network.get_input_embeddings().weight, text_model(network)
        ends = [rows, getattr(network.get_output_embeddings(), "weight", rows)]
        inner = {name: each for name, each in body.named_parameters() if all(each is not end for end in ends)}
        core, adapted = sum(map(Tensor.numel, inner.values())), linear_layers(network).values()
        experts = [each for name, each in inner.items() if ".experts." in name and each.ndim > 1]
        tables = [each.weight for each in body.modules() if isinstance(each, nn.Embedding) and each.weight is not rows]
        chosen = min(1, _setting(text, _CHOSEN_EXPERTS) / _setting(text, _ALL_EXPERTS))
        routed = sum(each.shape[:-2].numel() * sum(each.shape[-2:]) for each in experts)
        return cls(
            core=core,
            vocabulary=rows.shape[0],
            width=rows.shape[1],
            tied=bool(getattr(text, "tie_word_embeddings", False)),
            layers=max(1, len(text_layers(network))),
            heads=getattr(text, "num_attention_heads", 0),
            adapted=(edges := sum(sum(layer.weight.shape) for layer in adapted)),
            edges=edges + round(chosen * routed),
            active=round(core - (1 - chosen) * sum(map(Tensor.numel, experts)) - sum(map(Tensor.numel, tables))),
            others=network.num_parameters() - core - sum(map(Tensor.numel, set(ends))),
            packed=sum(layer.weight.numel() for layer in adapted) * is_packed(network.config),
        )

    @property
    def parameters(self) -> int:
        return self.core + self.others + self.vocabulary * self.width * (1 if self.tied else 2)


def _setting(config: PreTrainedConfig, names: list[str]) -> int:
    return next((found for name in names if isinstance(found := getattr(config, name, None), int) and found), 1)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How training is laid out on the hardware."""

    core: CoreMode
    context: int
    batch_size: int  # sequences in a step, of all processes together
    accumulation: int  # parts in which each process takes its share of them
    checkpointing: bool
    weights: torch.dtype  # of the core
    tokens_a_second: float | None = None  # of all processes, roughly, where a GPU's rate was measured

    @property
    def tokens(self) -> int:
        """In a step."""
        return self.context * self.batch_size


@dataclass(frozen=True, kw_only=True)
class Ends:
    """The size of the input rows and the head."""

    vocabulary: int
    trained: int  # tokens that have a correction of their own
    tied: bool


def memory_needed(shape: Shape, ends: Ends, layout: Layout, run: Run) -> int:
    """Bytes at the peak of training, on one process's device."""
    on_cpu, number = run.device.type == "cpu", run.precision.itemsize
    sides, shards = 1 if ends.tied else 2, run.world.size if run.world.shards else 1
    # A trained weight has a gradient and Adam's two moments. The best weights so far are kept on the CPU.
    state = 12 + 4 * on_cpu + 4 * (run.world.size > shards)
    adapters = LORA_RANK * shape.adapted * (layout.core == "lora")
    core = shape.core * (layout.weights.itemsize + state * (layout.core == "full")) + adapters * (4 + state)
    saved = round(shape.packed * (layout.weights.itemsize - PACKED))
    core += shape.others * layout.weights.itemsize - saved
    # Beside the graft's own embeddings, replay holds the source's head.
    rows = shape.width * ((sides + 1) * layout.weights.itemsize * ends.vocabulary + sides * (4 + state) * ends.trained)

    tokens = layout.context * -(-layout.batch_size // (run.world.size * layout.accumulation))
    per_token = shape.edges * (1.6 + 0.75 * number) * (1.3 if adapters else 1)
    if on_cpu and layout.context <= LONGEST_PLAIN_ATTENTION:
        per_token += shape.layers * shape.heads * layout.context * 6
    if layout.checkpointing:
        per_token = per_token / shape.layers + 4 * shape.width * shape.layers
    casts = (shape.core - shape.packed) * number * (layout.weights != run.precision) / shards
    validation = (4 + number) * ends.vocabulary * shape.width + 10 * min(LOGITS_AT_ONCE, 512 * ends.vocabulary)
    training = core / shards + rows + casts + tokens * per_token + validation
    # Before and after training the model is whole, with its rows in both forms. It is unpacked to be saved.
    whole = shape.parameters * layout.weights.itemsize
    preparing = whole - saved + 4 * (sides + 2) * ends.vocabulary * shape.width
    folding = (shape.core + shape.others) * layout.weights.itemsize + 4 * adapters
    folding += shape.width * (((sides + 1) * layout.weights.itemsize + 4) * ends.vocabulary + 4 * sides * ends.trained)
    return round(PROCESS + max(training, preparing, folding))


def host_memory_needed(shape: Shape, ends: Ends, layout: Layout, run: Run) -> int:
    """Bytes of the host, for the first process of a run on GPUs."""
    core = {"frozen": 0, "lora": LORA_RANK * shape.adapted, "full": shape.core}[layout.core]
    trained = core / (run.world.size if run.world.shards else 1) + (1 if ends.tied else 2) * ends.trained * shape.width
    # It keeps the best weights so far. A checkpoint adds the present ones and Adam's two moments.
    saving = 4 * trained + min(SHARD_BYTES, shape.parameters * layout.weights.itemsize)
    return round(HOST_PROCESS + max(16 * trained, saving))
