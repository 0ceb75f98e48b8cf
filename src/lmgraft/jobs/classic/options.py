"""The options and the result of `train`."""

import math
from dataclasses import dataclass, replace
from typing import get_args

from lmgraft.errors import InputError, require, require_choice
from lmgraft.models.blueprint import Blueprint, Kind, Smoothing
from lmgraft.text.syllables import ITALIAN, syllabifier
from lmgraft.text.words import Unit
from lmgraft.training.history import Stop
from lmgraft.training.options import TrainingOptions

DEFAULTS: dict[Kind, Blueprint] = {
    "ngram": Blueprint(kind="ngram", unit="bpe", order=5, smoothing="kneser-ney"),
    "feedforward": Blueprint(kind="feedforward", unit="bpe", width=192, layers=1, context=4),
    "lstm": Blueprint(kind="lstm", unit="bpe", width=320, layers=1),
    "transformer": Blueprint(kind="transformer", unit="bpe", width=192, layers=3, context=128),
}
_SHAPE = ("unit", "order", "smoothing", "width", "layers", "context", "language")


@dataclass(frozen=True, kw_only=True)
class TrainOptions(TrainingOptions):
    """None takes the value of the earlier model, or the kind's default."""

    unit: Unit | None = None
    language: str | None = None  # of syllables
    vocabulary_size: int | None = None  # the most units in all
    order: int | None = None
    smoothing: Smoothing | None = None
    arpa: bool = True
    width: int | None = None
    layers: int | None = None
    context: int | None = None  # tokens that a feed-forward model or a transformer sees
    dropout: float | None = None  # by default, more for a smaller corpus
    learning_rate: float | None = None
    scheduled_sampling: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for flag, choice, kind in (("--unit", self.unit, Unit), ("--smoothing", self.smoothing, Smoothing)):
            if choice is not None:
                require_choice(flag, choice, get_args(kind))
        for flag, value, least, most in (
            ("--vocabulary-size", self.vocabulary_size, 513 if self.unit == "wordpiece" else 260, 1_000_000),
            ("--order", self.order, 1, 9),
            ("--width", self.width, 8, 4096),
            ("--layers", self.layers, 1, 48),
            ("--context", self.context, 1, 8192),
            ("--dropout", self.dropout, 0, 0.7),
        ):
            require(value is None or least <= value <= most, flag, value, f"from {least:,} to {most:,}")
        rate = self.learning_rate
        require(rate is None or 0 < rate < math.inf, "--learning-rate", rate, "above 0")


@dataclass(frozen=True, kw_only=True)
class TrainResult:
    out: str
    model: Blueprint
    vocabulary_size: int
    added_units: int | None  # to those of the earlier model
    parameters: int  # weights, or n-grams
    train_bytes: int
    train_tokens: int
    validation_bytes: int
    validation_bits_per_byte: float
    unknown_rate: float | None  # of the validation text's units; None for subwords
    steps: int | None
    stop: Stop | None
    seconds: float
    warnings: list[str]


def choose_blueprint(kind: Kind, options: TrainOptions, earlier: Blueprint | None) -> Blueprint:
    """Refuses an option that the kind has no use for, or that the earlier model has settled."""
    require_choice("KIND", kind, get_args(Kind))
    given = {name: value for name in _SHAPE if (value := getattr(options, name)) is not None}
    unused = {f"--{name}": getattr(DEFAULTS[kind], name) is None for name in given if name != "language"}
    unused["--scheduled-sampling"] = options.scheduled_sampling and kind != "lstm"
    unused["--no-arpa"] = not options.arpa and kind != "ngram"
    unused["--dropout"] = options.dropout is not None and kind == "ngram"
    unused["--learning-rate"] = options.learning_rate is not None and kind == "ngram"
    if flag := next(filter(unused.get, unused), None):
        raise InputError(f"{flag} is not an option of `train {kind}`; leave it out.")
    if earlier:
        if earlier.kind != kind:
            raise InputError(f"--from is a model of the kind {earlier.kind}; go on with `train {earlier.kind}`.")
        for name, value in given.items():
            settled = getattr(earlier, name)
            require(name == "smoothing" or value == settled, f"--{name}", value, f"{settled}, as in the --from model")
    blueprint = replace(earlier or DEFAULTS[kind], **given, weights=None)
    if blueprint.unit == "syllable":
        blueprint = replace(blueprint, language=blueprint.language or ITALIAN)
        syllabifier(blueprint.language or ITALIAN)  # refuses a language without patterns
    else:
        require(options.language is None, "--language", options.language, "left out, or come with --unit syllable")
    width, context = blueprint.width or 0, blueprint.context or 0
    if kind == "transformer":
        require(width % 32 == 0, "--width", width, "a multiple of 32 for a transformer")
        require(context >= 8, "--context", context, "at least 8 for a transformer")
    require(kind != "feedforward" or context <= 64, "--context", context, "at most 64 for a feed-forward model")
    return blueprint
