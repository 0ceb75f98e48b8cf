"""Saving a model as an ordinary Hugging Face folder, and proving that the folder stands alone."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import tokenizers
import torch
from torch import Tensor, nn

from lmgraft.errors import InputError
from lmgraft.models.loading import is_packed, load_pretrained, processor_files
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.saving import save_network
from lmgraft.models.tokenizer_files import write_tokenizer

AWKWARD_TEXT = "A č Ö ğ  ሰላም 🙂 12345,\n\tok\n"
TOLERANCE = 0.02  # nats, for any one token
# For the average token in 16 bits. Only the rounding of the head's embeddings lies between the two sides of the first.
ROUNDING, MERGING = 0.02, 0.2


class ExportError(RuntimeError):
    """A saved folder does not behave as the model that was trained: a fault of lmgraft's, not of the user's."""


def try_export(base: Pretrained, folder: Path, needed: int) -> None:
    """Raise before the training what would stop the save after it. `folder` stays as it is."""
    if (free := shutil.disk_usage(folder).free) < needed:
        raise InputError(
            f"the model and its checkpoints need {needed / 1e6:,.0f} MB, and the disk of --out has "
            f"{free / 1e6:,.0f} MB free; make room, or choose another --out."
        )
    with TemporaryDirectory(dir=folder) as trial:
        try:
            if not is_packed(base.network.config):  # it will be saved in another form
                save_network(base.network, Path(trial), weights=False)
            write_tokenizer(base.tokenizer.backend, Path(trial))
        except (ValueError, TypeError, NotImplementedError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise InputError(f"{base.name} cannot be saved again ({cause}); fix that in a copy of it.") from error


def export(model: Pretrained, folder: Path, probe: Tensor, expected: Tensor) -> None:
    """Save `model`, and check that it gives the tokens of `probe` the `expected` log probabilities when reloaded.

    Its weights are freed first, as two copies may not fit.
    """
    save_network(model.network, folder)
    write_tokenizer(model.tokenizer.backend, folder)
    if model.network.config.get_text_config() is not model.network.config:  # it also sees or hears
        for path in processor_files(model.name):
            shutil.copyfile(path, folder / path.name)
    # A class that came with the base model's own code was trusted when the base model was loaded.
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
    require_same(
        "the saved model differs from the trained one", expected, exact_log_probs(saved, probe), dtype, ROUNDING
    )


def exact_log_probs(model: Pretrained, probe: Tensor) -> Tensor:
    """With the head's product in float32, as a graft takes it. In bf16 a logit near 20 is rounded by up to 0.06."""

    def in_float32(head: nn.Module, given: tuple[Tensor, ...], output: Tensor) -> Tensor:
        parts = model.network.get_output_embeddings().weight[: model.tokenizer.size].split(4096)
        return torch.cat([given[0].float() @ embeddings.float().T for embeddings in parts], -1)

    with model.network.get_output_embeddings().register_forward_hook(in_float32):
        return model.log_probs(probe)


def require_same(fault: str, expected: Tensor, found: Tensor, dtype: torch.dtype, rounding: float) -> None:
    gaps = (found - expected).abs()
    if not (gaps.max() <= TOLERANCE if dtype == torch.float32 else gaps.mean() <= rounding):
        raise ExportError(f"{fault} by up to {gaps.max():.3g} nats, and {gaps.mean():.3g} on average")
