"""Saving a Hugging Face network."""

from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from transformers import GenerationConfig, PreTrainedModel

SHARD_BYTES = 5_000_000_000  # each passes through the host's memory whole


def save_network(network: PreTrainedModel, folder: Path, *, weights: bool = True) -> None:
    """Without `weights` it is a quick trial of everything else that can fail."""
    if network.can_generate():
        network.generation_config = _without_idle_settings(network.generation_config)
    network.save_pretrained(folder, state_dict=None if weights else {}, max_shard_size=SHARD_BYTES)


def _without_idle_settings(config: GenerationConfig) -> GenerationConfig:
    """transformers loads settings without effect, such as a temperature without sampling, but will not save them."""
    kept = GenerationConfig()
    for name in [*vars(config)] * 2:  # one may need another that comes after it
        setattr(trial := deepcopy(kept), name, getattr(config, name))
        with suppress(ValueError):
            trial.validate(strict=True)
            kept = trial
    return kept
