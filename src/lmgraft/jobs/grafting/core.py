"""The pretrained core: everything between a model's input rows and its head."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Literal

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import PreTrainedModel
from transformers.activations import NewGELUActivation
from transformers.modeling_layers import GradientCheckpointingLayer
from transformers.pytorch_utils import Conv1D

from lmgraft.errors import InputError
from lmgraft.models.pretrained import Pretrained

CoreMode = Literal["frozen", "lora", "full"]

LORA_RANK = 32
LORA_RATE = 1e-3
RELATIVE_RATE = 2.5e-3  # of the size of a typical weight, which differs tenfold between families
LONGEST_PLAIN_ATTENTION = 512  # tokens


class _Reached(Exception):
    """Carries a layer's states out of the forward pass."""


class Core(nn.Module):
    def __init__(self, network: PreTrainedModel) -> None:
        super().__init__()
        self.network = network.requires_grad_(False)
        self.source_inputs = network.get_input_embeddings().weight.detach()
        self.source_head = network.get_output_embeddings().weight.detach()
        self.middle = max(1, 2 * len(decoder_layers(network)) // 3)  # layers, after which states hold most meaning
        config = network.config.get_text_config()
        self.scale = float(getattr(network.get_input_embeddings(), "embed_scale", 1))
        self.cap: float | None = getattr(config, "final_logit_softcapping", None)
        self.must_stay_tied = config.model_type.startswith("gemma")  # their runtimes have no separate head

    def forward(self, rows: Tensor) -> Tensor:
        """Hidden states from input rows; both are (sequences, length, width)."""
        embedded = (rows * self.scale).to(self.network.get_input_embeddings().weight.dtype)
        return self.network.base_model(inputs_embeds=embedded, use_cache=False).last_hidden_state

    def states_after(self, layers: int, rows: Tensor) -> Tensor:
        """The same after so many layers. Those above are not run."""

        def stop(layer: nn.Module, given: object, output: Tensor | tuple[Tensor, ...]) -> None:
            raise _Reached(output[0] if isinstance(output, tuple) else output)

        try:
            with decoder_layers(self)[layers - 1].register_forward_hook(stop):
                return self(rows)
        except _Reached as reached:
            return reached.args[0]

    @contextmanager
    def middle_states(self, wanted: bool) -> Iterator[list[Tensor]]:
        """A list that gets the states after the middle layer, of each pass within the block."""
        found: list[Tensor] = []

        def note(layer: nn.Module, given: object, output: Tensor | tuple[Tensor, ...]) -> None:
            found.append(output[0] if isinstance(output, tuple) else output)

        with decoder_layers(self)[self.middle - 1].register_forward_hook(note) if wanted else nullcontext():
            yield found

    def capped(self, logits: Tensor) -> Tensor:
        return logits if self.cap is None else self.cap * torch.tanh(logits / self.cap)

    def train(self, mode: bool = True) -> "Core":
        """Dropout stays off: it is slow on a CPU, and few passes leave little to overfit."""
        return super().train(False)

    def tune(self, context: int) -> None:
        """Swap in faster forms of the same functions."""
        for module in list(self.network.modules()):
            for name, child in module.named_children():
                if isinstance(child, NewGELUActivation):
                    setattr(module, name, nn.GELU(approximate="tanh"))
        # On a CPU, the fused kernel's backward pass is slower than plain products until sequences are long.
        if self.network.device.type == "cpu" and context <= LONGEST_PLAIN_ATTENTION:
            self.network.set_attn_implementation("eager")

    def recompute_layers(self) -> None:
        """Gradient checkpointing. The switch in transformers acts only in training mode, which brings dropout."""
        for layer in decoder_layers(self):
            vars(layer)["forward"] = partial(checkpoint, layer.forward, use_reentrant=False)

    def release_embeddings(self) -> None:
        """Free the source's input embeddings, once a graft has its own. Replay needs `source_head` to the end."""
        self.source_inputs = self.source_inputs.new_empty(0)
        for layer in (self.network.get_input_embeddings(), self.network.get_output_embeddings()):
            layer.weight.data = layer.weight.new_empty(0)

    def unfreeze(self, mode: CoreMode) -> float:
        """Let `mode` decide which weights train, and return the learning rate that suits them."""
        self.network.requires_grad_(mode == "full")
        self.network.get_input_embeddings().requires_grad_(False)
        self.network.get_output_embeddings().requires_grad_(False)
        layers = linear_layers(self.network)
        if mode != "lora":
            return RELATIVE_RATE * torch.stack([layer.weight.detach().std() for layer in layers]).median().item()
        from peft import LoraConfig, inject_adapter_in_model  # seconds to import

        transposed = isinstance(layers[0], Conv1D)
        config = LoraConfig(r=LORA_RANK, lora_alpha=LORA_RANK, target_modules="all-linear", fan_in_fan_out=transposed)
        inject_adapter_in_model(config, self.network)
        for parameter in self.network.parameters():
            if parameter.requires_grad:  # bf16 would round most updates away
                parameter.data = parameter.data.float()
        return LORA_RATE

    def fold(self) -> PreTrainedModel:
        """The network with any adapters merged into its weights."""
        for layer in decoder_layers(self):
            vars(layer).pop("forward", None)
        for module in list(self.network.modules()):
            for name, child in module.named_children():
                if hasattr(child, "lora_A"):
                    child.merge()
                    setattr(module, name, child.get_base_layer())
        vars(self.network).pop("peft_config", None)
        self.source_head = self.source_head.new_empty(0)
        return self.network


def decoder_layers(module: nn.Module) -> list[nn.Module]:
    return [layer for layer in module.modules() if isinstance(layer, GradientCheckpointingLayer)]


def linear_layers(network: PreTrainedModel) -> list[nn.Linear]:
    return [layer for layer in network.base_model.modules() if isinstance(layer, nn.Linear | Conv1D)]


@torch.no_grad()
def find_core(source: Pretrained, context: int) -> Core:
    """The core, tuned for `context`, if the model is no more than input rows, that core and a head without a bias."""
    network = source.network
    core = Core(network)
    ids = torch.arange(4, device=network.device)[None]
    head = network.get_output_embeddings().weight
    hidden = core(network.get_input_embeddings().weight[ids])
    logits = network(ids, use_cache=False).logits
    slack = 0.02 if logits.dtype == torch.float32 else 0.05 * logits.abs().max().item()
    if hidden.shape[-1] != head.shape[1] or not torch.allclose(core.capped(hidden @ head.T), logits, atol=slack):
        raise InputError(
            f"{source.name}: the head of a {network.config.model_type} model has a bias or a scale that a transfer "
            "cannot keep; use a model of the GPT-2, Llama, Qwen, Gemma or GPT-NeoX family."
        )
    core.tune(context)
    return core
