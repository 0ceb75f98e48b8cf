"""`generate`: let a model continue a prompt."""

import unicodedata
from dataclasses import dataclass
from os import PathLike

from lmgraft.api.load import load_model
from lmgraft.decoding.options import GenerateOptions
from lmgraft.errors import InputError


@dataclass(frozen=True, kw_only=True)
class GenerateResult:
    samples: list[str]  # each begins with the prompt


def generate(
    model: str | PathLike[str],
    prompt: str = "",
    *,
    options: GenerateOptions | None = None,
    trust_remote_code: bool = False,
) -> GenerateResult:
    """Sample continuations of `prompt` from `model`, a hub name or a folder."""
    options = options or GenerateOptions()
    if any(unicodedata.category(character) == "Cs" for character in prompt):
        raise InputError("--prompt holds bytes that are not UTF-8; set the terminal's encoding to UTF-8.")

    from lmgraft.decoding.sampling import continue_text

    loaded = load_model(model, device=options.device, trust_remote_code=trust_remote_code)
    return GenerateResult(samples=continue_text(loaded, unicodedata.normalize("NFC", prompt), options))
