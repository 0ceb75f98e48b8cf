"""`lmgraft attribute`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Arithmetic,
    Device,
    Json,
    Minutes,
    Model,
    Overwrite,
    Seed,
    Steps,
    TextField,
    Track,
    TrustRemoteCode,
    print_json,
    print_text,
)
from lmgraft.jobs.writing.attribute import TrainAttributeOptions

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Make a classifier to steer a model with.")


@app.command(no_args_is_help=True)
def train(
    model: Model,
    labelled: Annotated[Path, typer.Argument(metavar="LABELLED", help="A table or JSONL of texts and labels.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    label_field: Annotated[str | None, typer.Option(help="The column of labels. Default: label.")] = None,
    text_field: TextField = None,
    minutes: Minutes = TrainAttributeOptions.minutes,
    steps: Steps = TrainAttributeOptions.steps,
    seed: Seed = TrainAttributeOptions.seed,
    device: Device = TrainAttributeOptions.device,
    precision: Arithmetic = TrainAttributeOptions.precision,
    overwrite: Overwrite = False,
    trust_remote_code: TrustRemoteCode = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Fit a classifier on a frozen model's hidden states, for `generate --toward DIR:LABEL`.

    \b
    Example:
      lmgraft attribute train distilbert/distilgpt2 reviews.tsv --out sentiment
    """
    result = lmgraft.track(lmgraft.train_attribute, track)(
        model,
        labelled,
        out=out,
        options=TrainAttributeOptions(minutes=minutes, steps=steps, seed=seed, device=device, precision=precision),
        text_field=text_field,
        label_field=label_field,
        overwrite=overwrite,
        trust_remote_code=trust_remote_code,
        progress=True,
    )
    if as_json:
        print_json(result)
        return
    print_text(f"Saved {result.out}, from {result.texts:,} texts. Labels: {', '.join(result.labels)}.")
    print_text(
        f"Accuracy on those held out: {result.validation_accuracy:.1%}; "
        f"the commonest label has {result.majority_accuracy:.1%}."
    )
