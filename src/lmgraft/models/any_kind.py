"""`load_model`: a model for use in a program."""

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from lmgraft.files.model_folder import require_model_folder
from lmgraft.models.blueprint import read_blueprint

if TYPE_CHECKING:
    from lmgraft.models.interface import LanguageModel


def load_model(model: str | PathLike[str], *, device: str = "auto", trust_remote_code: bool = False) -> "LanguageModel":
    """Load a hub name or a folder, of any kind of model, as an object with `tokenizer`, `log_probs` and `step`."""
    name = fspath(model)
    require_model_folder(name, any_kind=True)
    blueprint = read_blueprint(name)

    from lmgraft.models.hardware import choose_device

    if blueprint and blueprint.kind != "transformer":
        from lmgraft.models.saved import load_saved

        return load_saved(Path(name), blueprint, choose_device(device))
    from lmgraft.models.loading import load_pretrained

    return load_pretrained(name, device=choose_device(device), trust_remote_code=trust_remote_code)
