"""Finding the parts of any Hugging Face causal model."""

from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.modeling_layers import GradientCheckpointingLayer


def text_model(network: PreTrainedModel) -> PreTrainedModel:
    """Without the head, and without any part that sees or hears."""
    embedding = network.get_input_embeddings()
    models = (module for module in network.modules() if isinstance(module, PreTrainedModel))
    return [model for model in models if embedding in model.modules()][-1]


def text_layers(network: PreTrainedModel) -> list[nn.Module]:
    modules = list(text_model(network).modules())
    marked = [module for module in modules if isinstance(module, GradientCheckpointingLayer)]
    stacks = (module for module in modules if isinstance(module, nn.ModuleList))
    return marked or list(max(stacks, key=lambda stack: sum(map(Tensor.numel, stack.parameters())), default=[]))


def one_stream(states: Tensor | tuple[Tensor, ...], sequences: int, length: int) -> Tensor:
    """A layer's output as (sequences, length, width). Some models carry several streams, before or after the length."""
    states = states if isinstance(states, Tensor) else states[0]
    return states if states.ndim == 3 else states.mean(2 if states.shape[:2] == (sequences, length) else 0)
