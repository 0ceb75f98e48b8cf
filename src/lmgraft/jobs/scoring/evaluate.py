"""`evaluate`: score models on a text."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmgraft.errors import require
from lmgraft.files.model_folder import require_model_folder
from lmgraft.models.any_kind import load_model
from lmgraft.models.blueprint import Blueprint, read_blueprint
from lmgraft.options import TextField
from lmgraft.text.corpus import Corpus, Paths, at_most, each_path, read_corpus

if TYPE_CHECKING:
    from lmgraft.training.run import Progress

LARGEST_TEXT = 50_000_000  # bytes; it is tokenised as one string


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions:
    context: int | None = None  # tokens seen at once: 256, or all that a shorter model can see
    device: str = "auto"

    def __post_init__(self) -> None:
        require(self.context is None or self.context >= 2, "--context", self.context, "at least 2")


@dataclass(frozen=True, kw_only=True)
class ModelScore:
    model: str
    bits_per_byte: float | None  # None for a masked model, as are the perplexities
    perplexity_per_token: float | None
    perplexity_per_word: float | None  # None where it passes the range of a float, as in a script without spaces
    tokens: int
    lossless: bool  # a tokenizer that drops characters looks better than it is
    unknown_rate: float | None = None  # of the words, syllables or characters, for a model of those units
    pseudo_bits_per_byte: float | None = None  # of a masked model, from a pseudo-likelihood


@dataclass(frozen=True, kw_only=True)
class EvaluateResult:
    text: str
    bytes: int
    results: list[ModelScore]


def evaluate(
    models: Paths,
    text: Paths,
    *,
    options: EvaluateOptions | None = None,
    text_field: str | None = None,
    trust_remote_code: bool = False,
    progress: bool = False,
) -> EvaluateResult:
    """Score one model or several, each a hub name or a folder, in bits per byte of `text`."""
    options, names = options or EvaluateOptions(), each_path(models)
    for name in names:
        require_model_folder(name, any_kind=True)
    blueprints, corpus = {name: read_blueprint(name) for name in names}, read_scored(text, text_field)
    # Every config is read first, so that a slip in the last name does not wait for the first model's score.
    masked = {name: not blueprints[name] and _is_masked(name, trust_remote_code) for name in names}

    from lmgraft.training.progress import progress_display

    results = []
    with progress_display(progress) as show:
        for name in names:
            show(f"Scoring {name}", None, "")
            if masked[name]:
                results.append(_score_masked(name, corpus, options, trust_remote_code, show))
            else:
                results.append(_score(name, blueprints[name], corpus, options, trust_remote_code))
    return EvaluateResult(text=corpus.name, bytes=corpus.size, results=results)


def _is_masked(name: str, trusted: bool) -> bool:
    from lmgraft.models.loading import is_masked, read_config

    return is_masked(read_config(name, trust_remote_code=trusted, or_masked=True))


def _score(name: str, blueprint: Blueprint | None, text: Corpus, options: EvaluateOptions, trusted: bool) -> ModelScore:
    from lmgraft.evaluation.bits import score
    from lmgraft.models.saved import load_tokenizer
    from lmgraft.text.units import unknown_rate

    model = load_model(name, device=options.device, trust_remote_code=trusted)
    scored = score(_windowed(model, name, options.context), text.text())
    return ModelScore(
        model=name,
        bits_per_byte=scored.bits_per_byte,
        perplexity_per_token=scored.perplexity_per_token,
        perplexity_per_word=scored.perplexity_per_word,
        tokens=scored.tokens,
        lossless=scored.lossless,
        unknown_rate=unknown_rate(blueprint.unit, load_tokenizer(Path(name)), text.text(), blueprint.language)
        if blueprint
        else None,
    )


def _score_masked(name: str, text: Corpus, options: EvaluateOptions, trusted: bool, show: "Progress") -> ModelScore:
    from lmgraft.evaluation.pseudo import pseudo_score
    from lmgraft.models.hardware import choose_device
    from lmgraft.models.loading import load_masked

    model = load_masked(name, device=choose_device(options.device), trust_remote_code=trusted)
    model = _windowed(model, name, options.context)
    scored = pseudo_score(model, list(text.lines()), lambda done: show(f"Masking for {name}", done, "token by token"))
    return ModelScore(
        model=name,
        bits_per_byte=None,
        perplexity_per_token=None,
        perplexity_per_word=None,
        tokens=scored.tokens,
        lossless=scored.lossless,
        pseudo_bits_per_byte=scored.bits_per_byte,
    )


def _windowed(model: Any, name: str, context: int | None) -> Any:
    """Only a transformer reads in windows."""
    if context is None or not hasattr(model, "window"):
        return model
    require(context <= model.positions, "--context", context, f"at most {model.positions} for {name}")
    return replace(model, window=context)


def read_scored(paths: Paths, text_field: TextField) -> Corpus:
    """A text to score, read to its end so that any fault in it shows now."""
    return at_most(LARGEST_TEXT, read_corpus(paths, text_field=text_field), "scored")
