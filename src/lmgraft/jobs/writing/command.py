"""`lmgraft generate`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import Device, Json, Model, Seed, TrustRemoteCode, print_json, print_text
from lmgraft.decoding.options import GenerateOptions, Steering
from lmgraft.errors import require


def generate(
    model: Model,
    prompt: Annotated[str, typer.Option(help="The text to continue.")] = "",
    chat: Annotated[
        bool, typer.Option("--chat", help="Reply to the prompt, or without one to each line that you type.")
    ] = GenerateOptions.chat,
    samples: Annotated[int, typer.Option(help="How many texts to write.")] = GenerateOptions.samples,
    max_tokens: Annotated[int, typer.Option(help="The most tokens to add.")] = GenerateOptions.max_tokens,
    temperature: Annotated[
        float, typer.Option(help="0 is greedy: it takes the likeliest token.")
    ] = GenerateOptions.temperature,
    top_p: Annotated[
        float, typer.Option(help="Draw from the likeliest tokens that hold this much probability.")
    ] = GenerateOptions.top_p,
    top_k: Annotated[int | None, typer.Option(help="Draw from this many likeliest tokens.")] = GenerateOptions.top_k,
    beams: Annotated[
        int, typer.Option(help="Search with this many beams, in place of drawing.")
    ] = GenerateOptions.beams,
    length_penalty: Annotated[
        float, typer.Option(help="A beam's score is divided by its length to this power.")
    ] = GenerateOptions.length_penalty,
    stop: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help=r"End before this; \n is a line end. Repeatable.")
    ] = None,
    required: Annotated[
        list[str] | None, typer.Option("--require", metavar="PHRASE", help="It must stand in each text. Repeatable.")
    ] = None,
    condition: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="For a model of `varieties compare`. Repeatable.")
    ] = None,
    toward: Annotated[
        str | None, typer.Option(metavar="FILE|DIR:LABEL", help="Steer to a word list, photo, .npy vector or label.")
    ] = None,
    steering: Annotated[
        Steering, typer.Option(case_sensitive=False, help="Tilt needs no gradients.")
    ] = GenerateOptions.steering,
    strength: Annotated[float, typer.Option(help="Of the steering.")] = GenerateOptions.strength,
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
    Examples, after that of `transfer`:
      lmgraft generate da-model --prompt "Det var en gang" --samples 3
      lmgraft generate da-model --prompt "Det var en gang" --beams 4 --require skolen --stop .
    """
    options = GenerateOptions(
        samples=samples,
        max_tokens=max_tokens,
        temperature=temperature,
        top_p=top_p,
        top_k=top_k,
        beams=beams,
        length_penalty=length_penalty,
        stop=[text.replace(r"\n", "\n") for text in stop or ()],
        require=required or (),
        condition=dict(map(_field_and_value, condition or ())),
        toward=toward,
        steering=steering,
        strength=strength,
        chat=chat,
        seed=seed,
        device=device,
    )
    live = _Live() if sys.stdout.isatty() and not as_json else None
    if chat and not prompt and reorder is None:
        from lmgraft.jobs.writing.generate import converse

        require(samples == 1, "--samples", samples, "1 in a conversation, or come with --prompt")
        texts: Iterable[str] = converse(model, _typed_lines(), options, trust_remote_code, live)
    else:
        texts = lmgraft.generate(
            model, prompt, options=options, reorder=reorder, trust_remote_code=trust_remote_code, watch=live
        ).samples
    if as_json:
        print_json(lmgraft.GenerateResult(samples=list(texts)))
        return
    for number, text in enumerate(texts):
        if live:
            live.end()
        else:
            print_text("\n" * (number > 0) + text)


def _field_and_value(pair: str) -> tuple[str, str]:
    field, sign, value = pair.partition("=")
    require(bool(sign), "--condition", pair, "FIELD=VALUE, such as kind=poetry")
    return field, value


class _Live:
    """Prints each text as it grows."""

    def __init__(self) -> None:
        self.number: int | None = None
        self.shown = 0  # characters

    def __call__(self, number: int, text: str) -> None:
        if self.number not in (None, number):
            self.end()
            print_text()
        print_text(text[self.shown :], end="")
        self.number, self.shown = number, max(self.shown, len(text))

    def end(self) -> None:
        if self.number is not None:
            print_text()
        self.number, self.shown = None, 0


def _typed_lines() -> Iterator[str]:
    if sys.stdin.isatty():
        typer.echo("Type a message and press Enter. Ctrl-D ends the conversation.", err=True)
    yield from filter(None, map(str.strip, sys.stdin))
