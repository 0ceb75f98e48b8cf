"""`lmgraft generate`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text
from lmgraft.decoding.options import GenerateOptions
from lmgraft.errors import require
from lmgraft.jobs.writing.generate import GenerateResult, converse, generate, read_prompts
from lmgraft.options import Model, Option, PathName, TextField, TrustRemoteCode

app = Commands()


def write(
    model: Model,
    prompt: Annotated[Sequence[str], Option("The text to continue. Repeatable.", metavar="TEXT")] = (),
    prompts: Annotated[PathName | None, Option("Many prompts, one a line or a record.", metavar="FILE")] = None,
    *,
    options: GenerateOptions,
    reorder: Annotated[
        PathName | None, Option("Order each sentence's words with this `reorder train` folder.", metavar="DIR")
    ] = None,
    text_field: TextField = None,
    trust_remote_code: TrustRemoteCode = False,
    printing: bool,
) -> GenerateResult:
    """`generate` for a terminal: texts are printed as they come, and a conversation is read from standard input."""
    asked = [*prompt, *(read_prompts(prompts, text_field) if prompts else ())] or [""]
    live = _Live() if printing and sys.stdout.isatty() else None
    if options.chats and asked == [""] and reorder is None:
        require(options.samples == 1, "--samples", options.samples, "1 in a conversation, or come with --prompt")
        result = GenerateResult(samples=[])
        for reply in converse(model, _typed_lines(result.prompts), options, trust_remote_code, live):
            if live:
                live.end()
            elif printing:
                print_text("\n" * bool(result.samples) + reply)
            result.samples.append(reply)
        return result
    result = generate(model, asked, options=options, reorder=reorder, trust_remote_code=trust_remote_code, watch=live)
    if live:
        live.end()
    elif printing:
        print_text("\n\n".join(result.samples))
    return result


@app.printer_of(write, "generate")
def printed(result: GenerateResult) -> None:
    """Let a model continue a prompt, or reply to it.

    \b
    Examples, after that of `transfer`:
      lmgraft generate da-model --prompt "Det var en gang" --samples 3
      lmgraft generate da-model --prompt "Det var en gang" --beams 4 --require skolen --stop .
      lmgraft generate da-model --prompts lines.txt --max-tokens 20
    """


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


def _typed_lines(typed: list[str]) -> Iterator[str]:
    """Each is added to `typed` too."""
    if sys.stdin.isatty():
        typer.echo("Type a message and press Enter. Ctrl-D ends the conversation.", err=True)
    for line in filter(None, map(str.strip, sys.stdin)):
        typed.append(line)
        yield line
