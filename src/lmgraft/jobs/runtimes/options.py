"""The options and the result of an export."""

from dataclasses import dataclass
from typing import Literal

from lmgraft.options import Options, option

WeightsChoice = Literal["auto", "f32", "f16", "bf16", "q8_0"]


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    weights: WeightsChoice = option("auto", "auto is bf16 for a folder in bf16, else f16.")
    thinking: bool = option(False, "Leave a reasoning model's thinking on. A transfer trains and measures it off.")


@dataclass(frozen=True, kw_only=True)
class ExportResult:
    gguf: str
    modelfile: str
    architecture: str  # as llama.cpp names it
    weights: str
    bytes: int
    notes: list[str]  # what of this model a runtime will not reproduce
