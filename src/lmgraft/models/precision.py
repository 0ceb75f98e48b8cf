"""The precision in which a model is scored and writes."""

import torch
from transformers import PreTrainedConfig

from lmgraft.models.hardware import choose_precision, memory_of
from lmgraft.models.loading import skeleton

SMALL = 1e9  # parameters; a CPU scores such a model fast enough in float32, whose figures are the same everywhere
WEIGHTS_SHARE = 0.6  # of the device's memory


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
