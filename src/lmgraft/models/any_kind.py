"""A model for use in a program: loaded by name, or already in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from lmgraft.errors import InputError, require_choice
from lmgraft.files.model_folder import require_model_folder
from lmgraft.models.blueprint import read_blueprint
from lmgraft.options import Option

if TYPE_CHECKING:
    from lmgraft.models.interface import LanguageModel

InferencePrecision = Annotated[
    Literal["auto", "bf16", "fp32"], Option("auto takes what suits the model and the device.", group="Hardware")
]


def load_model(
    model: str | PathLike[str], *, device: str = "auto", precision: str = "auto", trust_remote_code: bool = False
) -> "LanguageModel":
    """Load a hub name or a folder, of any kind of model, as an object with `tokenizer`, `log_probs` and `step`."""
    name = fspath(model)
    require_choice("--precision", precision, ("auto", "bf16", "fp32"))
    require_model_folder(name, any_kind=True)
    blueprint = read_blueprint(name)

    from lmgraft.models.hardware import choose_device

    chosen = choose_device(device)
    if blueprint and blueprint.kind != "transformer":
        from lmgraft.models.saved import load_saved

        return load_saved(Path(name), blueprint, chosen)
    from lmgraft.models.loading import load_pretrained, read_config
    from lmgraft.models.precision import inference_dtype

    config = read_config(name, trust_remote_code=trust_remote_code)
    dtype = inference_dtype(config, chosen, precision, trust_remote_code=trust_remote_code)
    return load_pretrained(name, device=chosen, dtype=dtype, trust_remote_code=trust_remote_code)


def is_name(model: object) -> bool:
    return isinstance(model, str | PathLike)


def is_pair(model: object) -> bool:
    """Of a transformers model and its tokenizer."""
    return isinstance(model, tuple | list) and len(model) == 2 and hasattr(model[1], "apply_chat_template")


def name_of(model: Any) -> str:
    if is_name(model):
        return fspath(model)
    model = model[0] if is_pair(model) else model
    return getattr(model, "name", None) or getattr(model, "name_or_path", None) or type(model).__name__


def require_model(model: object, *, any_kind: bool = True) -> None:
    """A quick look, before any long work."""
    if is_name(model):
        require_model_folder(name_of(model), any_kind=any_kind)
    elif not is_pair(model) and not hasattr(model, "stream_log_probs"):
        raise InputError(
            f"a {type(model).__name__} is not enough of a model; give a name, a folder, what `load_model` returns, "
            "or a transformers model with its tokenizer as (model, tokenizer)."
        )


@contextmanager
def opened(model: Any, *, device: str, precision: str, trust_remote_code: bool) -> Iterator["LanguageModel"]:
    """One that is in memory stays on its device and in its precision, and is left in the mode that it was in."""
    if is_name(model):
        yield load_model(model, device=device, precision=precision, trust_remote_code=trust_remote_code)
        return
    if is_pair(model):
        from lmgraft.models.loading import as_pretrained, is_masked

        if is_masked(model[0].config) or model[0].config.is_encoder_decoder or not model[0].can_generate():
            raise InputError(f"{name_of(model)} is no causal language model; load one with AutoModelForCausalLM.")
        model = as_pretrained(name_of(model), *model)
    training = [module for module in model.network.modules() if module.training] if hasattr(model, "network") else []
    try:
        for module in training:
            module.training = False
        yield model
    finally:
        for module in training:
            module.training = True
