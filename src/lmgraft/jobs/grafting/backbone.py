"""The pretrained backbone: everything between a model's input embeddings and its head."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from functools import partial
from typing import Self

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import PreTrainedModel
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.recipe import BackboneMode
from lmgraft.models.fusing import fuse
from lmgraft.models.hardware import rounded
from lmgraft.models.layers import one_stream, text_layers, text_model
from lmgraft.models.loading import unpacked
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.run import Run

LONGEST_PLAIN_ATTENTION = 512  # tokens
FUSING = {"cuda"}  # the devices that wait for their memory more than for arithmetic
_CAPS = ["final_logit_softcapping", "logits_soft_cap", "output_logit_soft_cap"]
_NOT_PLAIN = "it has no plain matrices for its input and output"
_OTHER_LINEAR = {"FalconLinear", "Linear4bit"}
_ROUTING = {"experts", "router", "gate"}


class _Reached(Exception):
    """Carries hidden states out of the forward pass."""


class Backbone(nn.Module):
    """It runs the network's own forward pass from the embedding to the head, so whatever lies between is kept."""

    def __init__(self, network: PreTrainedModel, probe: Tensor) -> None:
        """`probe` is a few ordinary tokens: (1, length)."""
        super().__init__()
        self.network, self.probe = network.requires_grad_(False), probe
        self.base_inputs = network.get_input_embeddings().weight.detach()
        self.base_head = network.get_output_embeddings().weight.detach()
        self.middle = max(1, 2 * len(text_layers(network)) // 3)  # layers, after which hidden states hold most meaning
        config, scale = network.config.get_text_config(), getattr(network.get_input_embeddings(), "embed_scale", 1)
        self.input_scale = float(torch.as_tensor(scale).to(self.base_inputs.dtype))
        self.output_scale = 1.0  # of the logits; `find_backbone` measures it, and whether the layers read ids
        self.reads_ids = False
        self.cap: float | None = next(filter(None, (getattr(config, name, None) for name in _CAPS)), None)
        self.must_stay_tied = config.model_type.startswith("gemma")  # their runtimes have no separate head
        self._untuned: list[Callable[[], None]] = []
        self._exact: list[nn.Module] = []

    def forward(self, embeddings: Tensor, ids: Tensor | None = None) -> Tensor:
        """The head's input from input embeddings, both (sequences, length, hidden size). Few models read the `ids`."""
        if ids is None or not self.reads_ids:
            assert not self.reads_ids, "the layers of this model look up the tokens themselves"
            ids = self.probe[0, 0].repeat(embeddings.shape[:2])
        embedding = self.network.get_input_embeddings()

        def stop(head: nn.Module, given: tuple[Tensor, ...]) -> None:
            raise _Reached(given[0] if self.output_scale == 1 else given[0].float() * self.output_scale)

        embedded = embeddings.to(embedding.weight.dtype) * self.input_scale
        with _giving(embedding, embedded), self.network.get_output_embeddings().register_forward_pre_hook(stop):
            return _until_reached(lambda: self.network(input_ids=ids, use_cache=False))

    def hidden_after(self, layers: int, embeddings: Tensor, ids: Tensor | None = None) -> Tensor:
        """The hidden states after so many layers. Those above are not run."""

        def stop(layer: nn.Module, given: object, output: Tensor | tuple[Tensor, ...]) -> None:
            raise _Reached(one_stream(output, *embeddings.shape[:2]))

        with decoder_layers(self)[layers - 1].register_forward_hook(stop):
            return self(embeddings, ids)

    @contextmanager
    def middle_hidden(self, wanted: bool) -> Iterator[list[Tensor]]:
        """A list that gets the hidden states after the middle layer, of each pass within the block."""
        found: list[Tensor] = []
        shape: list[int] = []

        def begin(embedding: nn.Module, given: object, embeddings: Tensor) -> None:
            shape[:] = embeddings.shape[:2]

        def note(layer: nn.Module, given: object, output: Tensor | tuple[Tensor, ...]) -> None:
            if shape:  # a layer that is run several times counts once, as in `hidden_after`
                found.append(one_stream(output, *shape))
                shape.clear()

        with (
            self.network.get_input_embeddings().register_forward_hook(begin),
            decoder_layers(self)[self.middle - 1].register_forward_hook(note) if wanted else nullcontext(),
        ):
            yield found

    @contextmanager
    def reading(self, run: Run) -> Iterator[None]:
        """For many forward passes of the frozen network, in the run's precision."""
        with torch.no_grad(), run.autocast(), rounded(self._matrices(), run.precision):
            yield

    def keep_exact(self, exact: bool) -> None:
        """Whether attention and the network's own head stay in fp32, as their logits can reach thousands."""
        parts = (part for layer in decoder_layers(self) for part in layer.children())
        for part in self._exact:
            del vars(part)["forward"]
        attention = [part for part in parts if type(part).__name__.endswith("Attention")]
        self._exact = [*attention, self.network.get_output_embeddings()] if exact else []
        for part in self._exact:
            vars(part)["forward"] = partial(_in_fp32, part)

    def _matrices(self) -> set[Tensor]:
        """Those whose products are taken in the run's precision."""
        layers = {*linear_layers(self.network).values(), self.network.get_output_embeddings()}
        return {layer.weight for layer in layers - {each for part in self._exact for each in part.modules()}}

    def capped(self, logits: Tensor) -> Tensor:
        return logits if self.cap is None else self.cap * torch.tanh(logits / self.cap)

    def train(self, mode: bool = True) -> Self:
        """Dropout stays off: it is slow on a CPU, and few epochs leave little to overfit."""
        return super().train(False)

    def tune(self, context: int) -> None:
        """Swap in the forms of the same functions that are fastest for `context`, until `merge`."""
        self._untune()
        body = text_model(self.network)
        for module in list(body.modules()):
            for name, child in module.named_children():
                if isinstance(child, NewGELUActivation):
                    setattr(module, name, nn.GELU(approximate="tanh"))
                    self._untuned.append(partial(setattr, module, name, child))
        # On a CPU, the fused kernel's backward pass is slower than plain products until sequences are long.
        if self.network.device.type == "cpu" and context <= LONGEST_PLAIN_ATTENTION:
            self._untuned.append(partial(body.set_attn_implementation, body.config._attn_implementation))
            body.set_attn_implementation("eager")

    def recompute_layers(self) -> None:
        """Gradient checkpointing. The switch in transformers acts only in training mode, which brings dropout."""
        for layer in decoder_layers(self):
            vars(layer)["forward"] = partial(checkpoint, layer.forward, use_reentrant=False)

    def release_embeddings(self) -> None:
        """Free the base model's input embeddings, once a graft has its own. Replay needs `base_head` to the end."""
        self.base_inputs = self.base_inputs.new_empty(0)
        for layer in (
            [] if self.reads_ids else [self.network.get_input_embeddings(), self.network.get_output_embeddings()]
        ):
            layer.weight.data = layer.weight.new_empty(0)

    def frozen_copy(self, precision: torch.dtype | None) -> Self:
        """The base model, for replay to ask. With no `precision` it shares these weights, which must stay frozen."""
        ends = self.network.get_input_embeddings().weight, self.network.get_output_embeddings().weight
        same = {id(each): each for each in (*self.network.parameters(), self.base_inputs, self.base_head)}
        matrices = self._matrices()
        for weight in set(self.network.parameters()) - set(ends) if precision else ():
            same[id(weight)] = nn.Parameter(weight.to(precision if weight in matrices else None, copy=True), False)
        twin = deepcopy(self, same)
        twin.base_inputs = twin.base_head = self.base_head.new_empty(0)
        return twin

    def unfreeze(self, mode: BackboneMode, lora_rank: int, trained_layers: float = 1) -> None:
        body = text_model(self.network)
        body.requires_grad_(mode == "full")
        self.network.get_input_embeddings().requires_grad_(False)
        self.network.get_output_embeddings().requires_grad_(False)
        layers = decoder_layers(self)
        outer = math.ceil(len(layers) * trained_layers / 2)
        for layer in layers[outer:-outer]:
            layer.requires_grad_(False)
        if mode == "lora":
            _add_adapters(self.network, lora_rank)
        if mode != "frozen":
            self._freeze_unused()
        if self.network.device.type in FUSING:
            hidden = self.base_inputs[self.probe.repeat(2, 1)]
            self._untuned += [partial(vars(part).pop, "forward") for part in fuse(decoder_layers(self), hidden)]

    @torch.enable_grad()
    def _freeze_unused(self) -> None:
        """Text never reaches some weights, such as cross-attention's, and DDP would wait for their gradients."""
        seen, waiting = set(), [self(self.base_inputs[self.probe], self.probe).grad_fn]
        while waiting:
            if (node := waiting.pop()) and node not in seen:
                seen.add(node)
                waiting += [earlier for earlier, _ in node.next_functions]
        used = {node.variable for node in seen if hasattr(node, "variable")}
        for name, parameter in self.network.named_parameters():
            if parameter not in used and ".experts." not in name:  # the probe may be routed past an expert
                parameter.requires_grad_(False)

    def merge(self) -> PreTrainedModel:
        """The network as it was loaded, with any adapters merged into its weights."""
        unpacked(self.network)  # 4 bits would round the adapters away
        vars(self.network).pop("peft_config", None)
        for layer in decoder_layers(self):
            vars(layer).pop("forward", None)
        for module in list(self.network.modules()):
            for name, child in module.named_children():
                if hasattr(child, "lora_A"):
                    child.merge()
                    setattr(module, name, child.get_base_layer())
        self._untune()
        self.keep_exact(False)
        return self.network

    def _untune(self) -> None:
        while self._untuned:
            self._untuned.pop()()


def decoder_layers(backbone: Backbone) -> list[nn.Module]:
    return text_layers(backbone.network)


def linear_layers(network: PreTrainedModel) -> dict[str, nn.Linear]:
    """Those that every token passes, by their names in the text model. Adapters on experts would outweigh a model."""
    return {
        name: layer
        for name, layer in text_model(network).named_modules()
        if (type(layer) in (nn.Linear, Conv1D) or type(layer).__name__ in _OTHER_LINEAR)
        and layer is not network.get_output_embeddings()
        and _ROUTING.isdisjoint(name.split("."))
    }


def _add_adapters(network: PreTrainedModel, rank: int) -> None:
    from peft import LoraConfig, inject_adapter_in_model  # seconds to import

    layers = linear_layers(network)
    transposed = any(isinstance(layer, Conv1D) for layer in layers.values())
    body, names = text_model(network), [f"body.{name}" for name in layers]
    whole_names = {name for name, layer in network.named_modules() if layer in layers.values()}
    config = LoraConfig(r=rank, lora_alpha=rank, target_modules=names, fan_in_fan_out=transposed)
    # Shown the model's config, PEFT would add the experts. It would also refuse Mamba's output layers, which only
    # training mode's kernels pass by.
    inject_adapter_in_model(config, nn.ModuleDict({"body": body}))
    config.target_modules, network.peft_config = whole_names, {"default": config}  # where PEFT looks, to save them
    for parameter in body.parameters():
        if parameter.requires_grad:  # bf16 would round most updates away
            parameter.data = parameter.data.float()


def _in_fp32(part: nn.Module, *given: object, **named: object) -> object:
    with torch.autocast(next(part.parameters()).device.type, enabled=False):
        return type(part).forward(part, *given, **named)


@contextmanager
def _giving(module: nn.Module, output: Tensor) -> Iterator[None]:
    """The module's first call gives `output`, whatever it is asked."""

    def once(*given: Tensor) -> Tensor:
        del vars(module)["forward"]
        return output

    vars(module)["forward"] = once
    try:
        yield
    finally:
        vars(module).pop("forward", None)


def _until_reached(run: Callable[[], object]) -> Tensor:
    try:
        run()
    except _Reached as reached:
        return reached.args[0]
    raise NotImplementedError("the network does not call its head")


def unfit_ends(network: PreTrainedModel) -> str | None:
    """Why a graft cannot stand in for the network's input embeddings and head, if that shows without running it."""
    embedding, head = network.get_input_embeddings(), network.get_output_embeddings()
    if not isinstance(embedding, nn.Embedding) or not isinstance(head, nn.Linear):
        return _NOT_PLAIN
    if head.bias is not None:
        return "its head has a bias"
    return None if head.weight.shape == embedding.weight.shape else "its input and output matrices differ in shape"


@torch.no_grad()
def find_backbone(base: Pretrained, context: int) -> Backbone:
    """Tuned for `context`. The model must be no more than input embeddings, a backbone and a head without a bias."""
    network, probe = base.network, base.probe

    def refusal(cause: str) -> InputError:
        return InputError(
            f"{base.name} cannot be transferred, as {cause}; choose another kind of model, such as Llama, Qwen or "
            "Gemma. `lmgraft evaluate` can score this one."
        )

    if cause := unfit_ends(network):
        raise refusal(cause)
    head = network.get_output_embeddings()
    backbone, logits = Backbone(network, probe), network(input_ids=probe, use_cache=False).logits.float()
    with _giving(head, head.weight.new_ones(*probe.shape, len(head.weight), dtype=torch.float32)):
        unit = network(input_ids=probe, use_cache=False).logits[0, 0, 0].float()
    cap = backbone.cap
    backbone.output_scale = float(f"{unit if cap is None else cap * torch.atanh(unit / cap):.6g}")
    slack = (1e-3 if head.weight.dtype == torch.float32 else 0.02) * logits.abs().max().item()

    def hidden(reads_ids: bool) -> Tensor:
        backbone.reads_ids = reads_ids
        return backbone(backbone.base_inputs[probe], probe).float()

    try:
        with_ids, without = hidden(True), hidden(False)
    except NotImplementedError:
        raise refusal(_NOT_PLAIN) from None
    backbone.reads_ids = not torch.allclose(with_ids, without, atol=1e-3 * with_ids.std().item())
    found = backbone.capped((with_ids.to(head.weight.dtype) @ head.weight.T).float())
    if found.shape != logits.shape or not torch.allclose(found, logits, atol=slack):
        raise refusal("it does more to its embeddings or its logits than scale them")
    backbone.tune(context)
    return backbone
