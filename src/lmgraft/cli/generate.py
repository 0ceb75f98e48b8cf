"""`lmgraft generate`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.cli.common import Device, Json, Model, Seed, TrustRemoteCode, print_json, print_text
from lmgraft.decoding.options import GenerateOptions
from lmgraft.errors import require


def generate(
    model: Model,
    prompt: Annotated[str, typer.Option(help="The text to continue.")] = "",
    chat: Annotated[
        bool, typer.Option("--chat", help="Reply to the prompt, or without one to each line that you type.")
    ] = GenerateOptions.chat,
    samples: Annotated[int, typer.Option(help="How many texts to write.")] = GenerateOptions.samples,
    max_tokens: Annotated[int, typer.Option(help="The most tokens to add.")] = GenerateOptions.max_tokens,
    temperature: Annotated[float, typer.Option(help="0 takes the likeliest token.")] = GenerateOptions.temperature,
    top_p: Annotated[
        float, typer.Option(help="Draw from the likeliest tokens that hold this much probability.")
    ] = GenerateOptions.top_p,
    reorder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Order each sentence's words with this `reorder train` folder.")
    ] = None,
    seed: Seed = GenerateOptions.seed,
    device: Device = GenerateOptions.device,
    trust_remote_code: TrustRemoteCode = False,
    as_json: Json = False,
) -> None:
    """Let a model continue a prompt.

    \b
    Example:
      lmgraft generate da-model --prompt "Hr. formand," --samples 3
    """
    options = GenerateOptions(
        samples=samples,
        max_tokens=max_tokens,
        temperature=temperature,
        top_p=top_p,
        chat=chat,
        seed=seed,
        device=device,
    )
    if chat and not prompt and reorder is None:
        from lmgraft.api.generate import converse

        require(samples == 1, "--samples", samples, "1 in a conversation, or come with --prompt")
        texts: Iterable[str] = converse(model, _typed_lines(), options, trust_remote_code)
    else:
        texts = lmgraft.generate(
            model, prompt, options=options, reorder=reorder, trust_remote_code=trust_remote_code
        ).samples
    if as_json:
        print_json(lmgraft.GenerateResult(samples=list(texts)))
    else:
        for number, text in enumerate(texts):
            print_text("\n" * (number > 0) + text)


def _typed_lines() -> Iterator[str]:
    if sys.stdin.isatty():
        typer.echo("Type a message and press Enter. Ctrl-D ends the conversation.", err=True)
    yield from filter(None, map(str.strip, sys.stdin))
