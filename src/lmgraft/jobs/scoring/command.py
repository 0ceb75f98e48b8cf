"""`lmgraft evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Device,
    Json,
    TextField,
    Track,
    TrustRemoteCode,
    figure,
    print_json,
    print_table,
    print_text,
)
from lmgraft.jobs.scoring.evaluate import EvaluateOptions


def evaluate(
    models: Annotated[list[str], typer.Argument(metavar="MODEL", help="Hub names or folders, of any kind.")],
    text: Annotated[list[Path], typer.Option(help="The file or folder to score; several are scored as one text.")],
    context: Annotated[
        int | None, typer.Option(help="Tokens that a transformer sees at once. Default: 256.")
    ] = EvaluateOptions.context,
    device: Device = EvaluateOptions.device,
    text_field: TextField = None,
    trust_remote_code: TrustRemoteCode = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Score models on a text, in bits per byte.

    \b
    Example, after that of `transfer`:
      lmgraft evaluate da-model distilbert/distilgpt2 --text da.test.txt
    """
    options = EvaluateOptions(context=context, device=device)
    result = lmgraft.track(lmgraft.evaluate, track)(
        models, text, options=options, text_field=text_field, trust_remote_code=trust_remote_code, progress=True
    )
    for score in result.results:
        if not score.lossless:
            typer.echo(f"warning: {score.model} cannot spell all of this text, which flatters its score.", err=True)
    if as_json:
        print_json(result)
        return
    scores = result.results
    columns = {
        "Model": [score.model for score in scores],
        "Bits per byte": [figure(score.bits_per_byte, ".4f") for score in scores],
        "Pseudo-bits per byte": [figure(score.pseudo_bits_per_byte, ".4f") for score in scores],
        "Perplexity per token": [_perplexity(score.perplexity_per_token) for score in scores],
        "per word": [_perplexity(score.perplexity_per_word) for score in scores],
        "Tokens": [f"{score.tokens:,}" for score in scores],
        "Unknown": [figure(score.unknown_rate, ".2%") for score in scores],
    }
    filled = {name: cells for name, cells in columns.items() if set(cells) != {"-"}}
    print_table(list(filled), zip(*filled.values(), strict=True))
    if "Pseudo-bits per byte" in filled:
        print_text("\nA masked model sees both sides of each token, so its figure compares only with another's.")


def _perplexity(value: float | None) -> str:
    return "-" if value is None else f"{value:,.1f}" if value < 1e7 else f"{value:.2e}"
