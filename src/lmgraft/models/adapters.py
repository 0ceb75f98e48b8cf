"""A model with a PEFT adapter beside its weights, loaded as one plain network that trains, saves and exports."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import transformers
from torch import nn
from transformers import AutoConfig, AutoModel
from transformers.utils import find_adapter_config_file

ADAPTER_CONFIG = "adapter_config.json"


def from_pretrained(kind: Any, source: str, **settings: Any) -> tuple[Any, list[str]]:
    """The network of an `Auto` class with any adapter merged into it, and the weights that its files lack."""
    # On a GPU, transformers would fetch kernels from the hub: remote code, and an error on a machine without it.
    settings |= {"output_loading_info": True, "use_kernels": False}
    if not find_adapter_config_file(source):
        network, found = kind.from_pretrained(source, **settings)
        return network, list(found["missing_keys"])

    from peft import PeftConfig, PeftModel

    adapter, headless = PeftConfig.from_pretrained(source), kind is AutoModel
    if headless:  # the adapter names the layers of the whole model
        kind = getattr(transformers, (AutoConfig.from_pretrained(source).architectures or [""])[0], kind)
    with TemporaryDirectory() as bare:
        # transformers applies an adapter that it sees, in a way that cannot be merged and leaves out DoRA's weights.
        for path in Path(source).glob("*"):
            if not path.name.startswith("adapter_"):
                Path(bare, path.name).symlink_to(path.absolute())
        base = bare if Path(source).is_dir() else adapter.base_model_name_or_path
        network, found = kind.from_pretrained(base, **settings)

    rows, head = network.get_input_embeddings(), network.get_output_embeddings()
    follows = any(getattr(adapter, name, None) for name in ("ensure_weight_tying", "trainable_token_indices"))
    # Unless the adapter is meant for both of two tied matrices, what is merged into one must not reach the other.
    if tied := head is not None and head.weight is rows.weight and not follows:
        head.weight, network.config.tie_word_embeddings = nn.Parameter(head.weight.detach().clone()), False
    network = PeftModel.from_pretrained(network, source).merge_and_unload().requires_grad_(True)
    if tied and (head := network.get_output_embeddings()).weight.equal(shared := network.get_input_embeddings().weight):
        head.weight, network.config.tie_word_embeddings = shared, True
    return network.base_model if headless else network, list(found["missing_keys"])
