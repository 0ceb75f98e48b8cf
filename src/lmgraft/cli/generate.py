"""`lmgraft generate`."""

from typing import Annotated

import typer

import lmgraft
from lmgraft.cli.common import Device, Json, Model, Seed, TrustRemoteCode, print_json, print_text
from lmgraft.decoding.options import GenerateOptions


def generate(
    model: Model,
    prompt: Annotated[str, typer.Option(help="The text to continue.")] = "",
    samples: Annotated[int, typer.Option(help="How many texts to write.")] = GenerateOptions.samples,
    max_tokens: Annotated[int, typer.Option(help="The most tokens to add.")] = GenerateOptions.max_tokens,
    temperature: Annotated[float, typer.Option(help="0 takes the likeliest token.")] = GenerateOptions.temperature,
    top_p: Annotated[
        float, typer.Option(help="Draw from the likeliest tokens that hold this much probability.")
    ] = GenerateOptions.top_p,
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
        samples=samples, max_tokens=max_tokens, temperature=temperature, top_p=top_p, seed=seed, device=device
    )
    result = lmgraft.generate(model, prompt, options=options, trust_remote_code=trust_remote_code)
    if as_json:
        print_json(result)
    else:
        print_text("\n\n".join(result.samples))
