"""The options and the result of an export."""

from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require_choice

WeightsChoice = Literal["auto", "f32", "f16", "bf16", "q8_0"]


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    weights: WeightsChoice = "auto"  # auto: bf16 for a folder saved in bf16, else f16

    def __post_init__(self) -> None:
        require_choice("--weights", self.weights, get_args(WeightsChoice))


@dataclass(frozen=True, kw_only=True)
class ExportResult:
    gguf: str
    modelfile: str
    architecture: str  # as llama.cpp names it
    weights: str
    bytes: int
    notes: list[str]  # what of this model a runtime will not reproduce
