"""`load_model`: a model for use in a program."""

from os import PathLike, fspath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lmgraft.models.interface import LanguageModel
    from lmgraft.models.pretrained import Pretrained


def load_model(model: str | PathLike[str], *, device: str = "auto", trust_remote_code: bool = False) -> "LanguageModel":
    """Load a hub name or a folder as an object with `tokenizer`, `log_probs` and `step`."""
    return load_pretrained_on(fspath(model), device, trust_remote_code)


def load_pretrained_on(name: str, device: str, trust_remote_code: bool) -> "Pretrained":
    from lmgraft.models.loading import load_pretrained
    from lmgraft.training.hardware import choose_device

    return load_pretrained(name, device=choose_device(device), trust_remote_code=trust_remote_code)
