"""`lmgraft train`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Arithmetic,
    Device,
    Json,
    Minutes,
    Overwrite,
    Seed,
    Steps,
    TextField,
    Track,
    print_json,
    print_text,
    print_warnings,
)
from lmgraft.jobs.classic.options import TrainOptions, TrainResult
from lmgraft.models.blueprint import Kind, Smoothing
from lmgraft.text.words import Unit


def train(
    kind: Annotated[
        Kind, typer.Argument(metavar="KIND", case_sensitive=False, help="ngram, feedforward, lstm or transformer.")
    ],
    corpus: Annotated[list[str], typer.Argument(metavar="CORPUS", help="Files, folders or hf:OWNER/NAME.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    valid: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Validation text. Default: cut from the corpus.")
    ] = None,
    start_from: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Go on from this model, growing its vocabulary.")
    ] = None,
    unit: Annotated[Unit | None, typer.Option(case_sensitive=False, help="Default: bpe.")] = None,
    language: Annotated[str | None, typer.Option(help="Of syllables: it, en, de, ... Default: it.")] = None,
    vocabulary_size: Annotated[
        int | None, typer.Option(help="The most units. Default: 8,000 subwords or 50,000 words.")
    ] = None,
    order: Annotated[int | None, typer.Option(help="ngram: from 1 to 9. Default: 5.")] = None,
    smoothing: Annotated[
        Smoothing | None, typer.Option(case_sensitive=False, help="ngram. Default: kneser-ney.")
    ] = None,
    arpa: Annotated[bool, typer.Option(help="ngram: also write model.arpa, for KenLM.")] = TrainOptions.arpa,
    width: Annotated[int | None, typer.Option(help="Of a network's vectors. Default: by kind.")] = None,
    layers: Annotated[int | None, typer.Option(help="Of a network. Default: by kind.")] = None,
    context: Annotated[
        int | None, typer.Option(help="Tokens seen at once. Default: 4 for feedforward, 128 for transformer.")
    ] = None,
    dropout: Annotated[float | None, typer.Option(help="Default: more for a smaller corpus.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The peak rate. Default: by kind.")] = None,
    scheduled_sampling: Annotated[
        bool, typer.Option("--scheduled-sampling", help="lstm: feed it more and more of its own tokens.")
    ] = TrainOptions.scheduled_sampling,
    minutes: Minutes = TrainOptions.minutes,
    steps: Steps = TrainOptions.steps,
    seed: Seed = TrainOptions.seed,
    device: Device = TrainOptions.device,
    precision: Arithmetic = TrainOptions.precision,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Train an n-gram, feed-forward, LSTM or transformer model from nothing.

    \b
    Examples:
      lmgraft train ngram da.train.txt --out da-ngram
      lmgraft train lstm da.train.txt --minutes 2 --out da-lstm
      lmgraft train lstm nb.txt --from da-lstm --minutes 1 --out nb-lstm
    """
    options = TrainOptions(
        unit=unit,
        language=language,
        vocabulary_size=vocabulary_size,
        order=order,
        smoothing=smoothing,
        arpa=arpa,
        width=width,
        layers=layers,
        context=context,
        dropout=dropout,
        learning_rate=learning_rate,
        scheduled_sampling=scheduled_sampling,
        minutes=minutes,
        steps=steps,
        seed=seed,
        device=device,
        precision=precision,
    )
    result = lmgraft.track(lmgraft.train, track)(
        kind,
        corpus,
        out=out,
        valid=valid or (),
        start_from=start_from,
        options=options,
        text_field=text_field,
        overwrite=overwrite,
        progress=True,
    )
    print_warnings(result.warnings)
    (print_json if as_json else _print_result)(result)
    if result.stop == "interrupted":
        raise typer.Exit(130)


def _print_result(result: TrainResult) -> None:
    model = result.model
    size = f"{result.parameters:,} " + ("n-grams" if result.steps is None else f"weights, {result.steps:,} steps")
    added = "" if result.added_units is None else f", {result.added_units:,} of them new"
    print_text(f"Saved {result.out} after {result.seconds:.0f} s: {model.kind}, {size}.")
    print_text(f"Corpus: {result.train_tokens:,} tokens of {result.vocabulary_size:,} {model.unit} units{added}.")
    print_text(f"Validation: {result.validation_bits_per_byte:.4f} bits per byte on {result.validation_bytes:,} bytes.")
    if result.unknown_rate is not None:
        what = "characters" if model.unit == "char" else f"{model.unit}s"
        print_text(f"Unknown: {result.unknown_rate:.2%} of its {what}, which are charged for their spelling.")
