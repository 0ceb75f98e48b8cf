"""Saving a model as an ordinary Hugging Face folder, and proving that the folder stands alone."""

from pathlib import Path

import tokenizers
import torch
from torch import Tensor

from lmgraft.jobs.grafting.tokenizer_files import write_tokenizer
from lmgraft.models.loading import load_pretrained
from lmgraft.models.pretrained import Pretrained

AWKWARD_TEXT = "A č Ö ğ  ሰላም 🙂 12345,\n\tok\n"
TOLERANCE = 0.02  # nats, for any one token
BF16_TOLERANCE = 0.2  # for the average token


class ExportError(RuntimeError):
    """A saved folder does not behave as the model that was trained: a fault of lmgraft's, not of the user's."""


def export_seconds(model: Pretrained) -> float:
    """About how long folding, saving and checking will take."""
    return 1 + model.network.num_parameters() / 60e6


def export(model: Pretrained, folder: Path, probe: Tensor, expected: Tensor) -> None:
    """Save `model`, and check that it gives the tokens of `probe` the `expected` log probabilities when reloaded.

    Its weights are freed first, as two copies may not fit.
    """
    model.network.save_pretrained(folder)
    write_tokenizer(model.tokenizer.backend, folder)
    # A class that came with the source's own code was trusted when the source was loaded.
    remote = bool(getattr(model.network.config, "auto_map", None)) and model.network.is_remote_code()
    device, dtype = model.network.device, model.network.dtype
    model.network.to("meta")
    saved = load_pretrained(str(folder), device=device, dtype=dtype, trust_remote_code=remote)

    text = model.tokenizer.decode(probe.tolist()) + AWKWARD_TEXT
    alone = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text, add_special_tokens=False).ids
    if not saved.tokenizer.encode(text) == model.tokenizer.encode(text) == alone:
        raise ExportError("the saved tokenizer gives other ids than the one that was trained with")
    if (saved.tokenizer.start, saved.tokenizer.ends) != (model.tokenizer.start, model.tokenizer.ends):
        raise ExportError("the saved model starts or ends a text with other tokens than the trained one")
    gaps = (saved.log_probs(probe) - expected).abs()
    if not (gaps.max() <= TOLERANCE if dtype == torch.float32 else gaps.mean() <= BF16_TOLERANCE):
        raise ExportError(f"the saved model differs from the trained one by up to {gaps.max():.3g} nats")
