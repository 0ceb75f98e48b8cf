"""The memory that a transfer takes, worked out from the model's config alone."""

from dataclasses import dataclass
from typing import Self

import torch
from transformers import AutoModelForCausalLM, PreTrainedConfig

from lmgraft.jobs.grafting.core import LONGEST_PLAIN_ATTENTION, LORA_RANK, CoreMode, decoder_layers, linear_layers
from lmgraft.jobs.grafting.losses.prediction import LOGITS_AT_ONCE
from lmgraft.training.run import Run

PROCESS = 0.8e9  # bytes for the libraries on a CPU, or for their context on a GPU


@dataclass(frozen=True, kw_only=True)
class Shape:
    core: int  # parameters between the input rows and the head
    vocabulary: int
    width: int
    tied: bool
    layers: int
    heads: int
    edges: int  # the widths on both sides of every linear layer, summed

    @classmethod
    def of(cls, config: PreTrainedConfig, *, trust_remote_code: bool = False) -> Self:
        with torch.device("meta"):
            network = AutoModelForCausalLM.from_config(config, trust_remote_code=trust_remote_code)
        rows, text = network.get_input_embeddings().weight, config.get_text_config()
        return cls(
            core=network.base_model.num_parameters() - rows.numel(),
            vocabulary=rows.shape[0],
            width=rows.shape[1],
            tied=bool(getattr(text, "tie_word_embeddings", False)),
            layers=max(1, len(decoder_layers(network))),
            heads=getattr(text, "num_attention_heads", 0),
            edges=sum(sum(layer.weight.shape) for layer in linear_layers(network)),
        )

    @property
    def parameters(self) -> int:
        return self.core + self.vocabulary * self.width * (1 if self.tied else 2)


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
    adapters = LORA_RANK * shape.edges * (layout.core == "lora")
    core = shape.core * (layout.weights.itemsize + state * (layout.core == "full")) + adapters * (4 + state)
    # Beside the graft's own embeddings, replay holds the source's head.
    rows = shape.width * ((sides + 1) * layout.weights.itemsize * ends.vocabulary + sides * (4 + state) * ends.trained)

    tokens = layout.context * -(-layout.batch_size // (run.world.size * layout.accumulation))
    per_token = shape.edges * (1.6 + 0.75 * number) * (1.3 if adapters else 1)
    if on_cpu and layout.context <= LONGEST_PLAIN_ATTENTION:
        per_token += shape.layers * shape.heads * layout.context * 6
    if layout.checkpointing:
        per_token = per_token / shape.layers + 4 * shape.width * shape.layers
    casts = shape.core * number * (layout.weights != run.precision) / shards
    validation = (4 + number) * ends.vocabulary * shape.width + 10 * min(LOGITS_AT_ONCE, 512 * ends.vocabulary)
    training = core / shards + rows + casts + tokens * per_token + validation
    # Before and after training the model is whole, with its rows in both forms.
    whole = shape.parameters * layout.weights.itemsize + 4 * (sides + 2) * ends.vocabulary * shape.width
    return round(PROCESS + max(training, whole))
