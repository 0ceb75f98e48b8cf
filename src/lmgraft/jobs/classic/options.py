"""The options and the result of `train`."""

from dataclasses import dataclass, replace
from typing import get_args

from lmgraft.errors import InputError, require, require_choice
from lmgraft.models.blueprint import Blueprint, Kind, Smoothing
from lmgraft.options import option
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

    unit: Unit | None = option(None, "Default: bpe.")
    language: str | None = option(None, "Of syllables: it, en, de, ... Default: it.")
    vocabulary_size: int | None = option(
        None, "The most units. Default: 8,000 subwords or 50,000 words.", least=260, most=10**6
    )
    order: int | None = option(None, "Default: 5.", least=1, most=9, group="N-grams")
    smoothing: Smoothing | None = option(None, "Default: kneser-ney.", group="N-grams")
    arpa: bool = option(True, "Also write model.arpa, for KenLM.", group="N-grams")
    width: int | None = option(None, "Of the vectors. Default: by kind.", least=8, most=4096, group="Networks")
    layers: int | None = option(None, "Default: by kind.", least=1, most=48, group="Networks")
    context: int | None = option(
        None,
        "Tokens seen at once. Default: 4 for feedforward, 128 for transformer.",
        least=1,
        most=8192,
        group="Networks",
    )
    dropout: float | None = option(None, "Default: more for a smaller corpus.", least=0, most=0.7, group="Networks")
    learning_rate: float | None = option(None, "At its peak. Default: by kind.", above=0, group="Networks")
    scheduled_sampling: bool = option(False, "Feed an LSTM more and more of its own tokens.", group="Networks")

    def __post_init__(self) -> None:
        super().__post_init__()
        size = self.vocabulary_size
        require(self.unit != "wordpiece" or size is None or size >= 513, "--vocabulary-size", size, "at least 513")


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
