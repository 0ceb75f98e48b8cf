"""Saving the backbone's adapters as PEFT does, for those who serve several on one source."""

from copy import copy
from pathlib import Path

from safetensors.torch import save_file

from lmgraft.files.manifest import public_name
from lmgraft.models.pretrained import Pretrained

ADAPTER = "adapter"  # a folder of its own, as transformers would apply one beside the weights a second time


def save_adapter(base: Pretrained, folder: Path) -> None:
    """Before the adapters are merged into the base model's network."""
    from peft import get_peft_model_state_dict

    config = copy(base.network.peft_config["default"])
    config.base_model_name_or_path, config.task_type, config.inference_mode = (
        public_name(base.name),
        "CAUSAL_LM",
        True,
    )
    config.save_pretrained(str(folder / ADAPTER))
    weights = get_peft_model_state_dict(base.network, save_embedding_layers=False)
    named = {f"base_model.model.{name}": weight.contiguous() for name, weight in weights.items()}
    save_file(named, folder / ADAPTER / "adapter_model.safetensors", {"format": "pt"})
