"""The precision that suits a model, to score and generate in, and to train in."""

from contextlib import ExitStack

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig

from lmgraft.errors import InputError
from lmgraft.models.hardware import choose_precision, memory_of
from lmgraft.models.loading import skeleton
from lmgraft.models.pretrained import Pretrained

SMALL = 1e9  # parameters; a CPU scores such a model fast enough in float32, whose figures are the same everywhere
WEIGHTS_SHARE = 0.6  # of the device's memory
TRAINED_SHARE = 0.3  # the same where it is trained
FP16_LIMIT = torch.finfo(torch.float16).max / 2  # other text, and training, raise the hidden states further


def inference_dtype(
    config: PreTrainedConfig, device: torch.device, precision: str = "auto", *, trust_remote_code: bool = False
) -> torch.dtype:
    """The model's own, where the device computes in it or float32 would not fit; else float32."""
    if precision != "auto":
        return torch.bfloat16 if precision == "bf16" else torch.float32
    stored = str(config.dtype or config.get_text_config().dtype).removeprefix("torch.")
    own = {"bfloat16": torch.bfloat16, "float16": torch.float16}.get(stored)
    if own == torch.float16:
        native = device.type != "cpu"
    else:
        native = own is not None and choose_precision("auto", device, timed=False) == own
    if own and native and device.type != "cpu":
        return own
    parameters = skeleton(config, trust_remote_code=trust_remote_code).num_parameters()
    if 4 * parameters > WEIGHTS_SHARE * memory_of(device) or (native and parameters > SMALL):
        return own or torch.bfloat16
    return torch.float32


def training_precision(model: Pretrained, chosen: torch.dtype, *, asked: str) -> torch.dtype:
    """What was `chosen` for the device, unless that is fp16 and the model overflows in it, as Gemma 3 does.

    It then gets float32, or where that would not fit bf16, which a card without it emulates.
    """
    if chosen != torch.float16 or _largest_in_fp16(model) < FP16_LIMIT:
        return chosen
    if asked != "auto":
        raise InputError(f"the hidden states of {model.name} are too large for fp16; add --precision fp32.")
    roomy = 4 * model.network.num_parameters() <= TRAINED_SHARE * memory_of(model.network.device)
    return torch.float32 if roomy else torch.bfloat16


@torch.no_grad()
def _largest_in_fp16(model: Pretrained) -> float:
    """NaN after an overflow. Hidden states peak at the first token, and at the ends of lines and documents."""
    tokenizer, device, peaks = model.tokenizer, model.network.device, []
    text = [*model.probe[0].tolist(), *tokenizer.encode(".\n\n"), *tokenizer.boundary]
    ids = torch.tensor([[tokenizer.start, *text], [*text, tokenizer.start]], device=device)[:, : model.positions]

    def note(module: nn.Module, given: object, output: object) -> None:
        if isinstance(output, Tensor) and output.dtype == torch.float16 and output.numel():
            peaks.append(output.abs().max().float())

    with ExitStack() as hooks, torch.autocast(device.type, torch.float16):
        for module in model.network.modules():
            hooks.enter_context(module.register_forward_hook(note))
        model.network(input_ids=ids, use_cache=False)
    return torch.stack(peaks).max().item()
