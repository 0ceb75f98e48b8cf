"""Take a pretrained language model to a new language, variety or domain, and measure whether it helped.

The names in `__all__` are the whole public interface. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "EvaluateOptions",
    "EvaluateResult",
    "GenerateOptions",
    "GenerateResult",
    "InputError",
    "TransferOptions",
    "TransferResult",
    "evaluate",
    "generate",
    "load_model",
    "read_corpus",
    "transfer",
]

_HOMES = {
    "EvaluateOptions": "api.evaluate",
    "EvaluateResult": "api.evaluate",
    "evaluate": "api.evaluate",
    "GenerateResult": "api.generate",
    "generate": "api.generate",
    "load_model": "api.load",
    "transfer": "api.transfer",
    "GenerateOptions": "decoding.options",
    "InputError": "errors",
    "TransferOptions": "grafting.options",
    "TransferResult": "report.outcome",
    "read_corpus": "text.corpus",
}

if TYPE_CHECKING:
    from lmgraft.api.evaluate import EvaluateOptions, EvaluateResult, evaluate
    from lmgraft.api.generate import GenerateResult, generate
    from lmgraft.api.load import load_model
    from lmgraft.api.transfer import transfer
    from lmgraft.decoding.options import GenerateOptions
    from lmgraft.errors import InputError
    from lmgraft.grafting.options import TransferOptions
    from lmgraft.report.outcome import TransferResult
    from lmgraft.text.corpus import read_corpus
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'lmgraft' has no attribute {name!r}")
        return getattr(import_module(f"lmgraft.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
