"""`evaluate`: score models on a text."""

from dataclasses import dataclass, replace

from lmgraft.api.load import load_pretrained_on
from lmgraft.errors import InputError, require
from lmgraft.files.model_folder import require_model_folder
from lmgraft.text.corpus import Corpus, Paths, each_path, read_corpus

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
    bits_per_byte: float
    perplexity_per_token: float
    perplexity_per_word: float | None  # None where it passes the range of a float, as in a script without spaces
    tokens: int
    lossless: bool  # a tokenizer that drops characters looks better than it is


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
        require_model_folder(name)
    corpus = read_scored(text, text_field)

    from lmgraft.evaluation.bits import score
    from lmgraft.models.loading import read_config
    from lmgraft.training.progress import progress_display

    for name in names:  # so that a slip in the last name does not wait for the first model's score
        read_config(name, trust_remote_code=trust_remote_code)
    results = []
    with progress_display(progress) as show:
        for name in names:
            model = load_pretrained_on(name, options.device, trust_remote_code)
            if context := options.context:
                require(context <= model.positions, "--context", context, f"at most {model.positions} for {name}")
                model = replace(model, window=context)
            show(f"Scoring {name}", None, "")
            scored = score(model, corpus.text())
            results.append(
                ModelScore(
                    model=name,
                    bits_per_byte=scored.bits_per_byte,
                    perplexity_per_token=scored.perplexity_per_token,
                    perplexity_per_word=scored.perplexity_per_word,
                    tokens=scored.tokens,
                    lossless=scored.lossless,
                )
            )
    return EvaluateResult(text=corpus.name, bytes=corpus.size, results=results)


def read_scored(paths: Paths, text_field: str | None) -> Corpus:
    """A text to score, read to its end so that any fault in it shows now."""
    corpus = read_corpus(paths, text_field=text_field)
    if corpus.size > LARGEST_TEXT:
        raise InputError(f"{corpus.name} holds {corpus.size:,} bytes, and at most 50 MB are scored; use a part of it.")
    return corpus
