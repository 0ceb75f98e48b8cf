"""`lmgraft poem`."""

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
    print_table,
    print_text,
    print_warnings,
)
from lmgraft.jobs.poetry.options import Method, TrainPoetOptions, WritePoemsOptions
from lmgraft.text.syllables import ITALIAN

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Scan verse, and write it in a poet's manner.")


@app.command(no_args_is_help=True)
def scan(
    file: Annotated[str, typer.Argument(metavar="FILE", help="One verse a line.")],
    language: Annotated[str, typer.Option(help="Any other is counted by hyphenation patterns.")] = ITALIAN,
    text_field: TextField = None,
    as_json: Json = False,
) -> None:
    """Give each verse's syllables, stresses and rhyme.

    \b
    Example:
      lmgraft poem scan verse.txt
    """
    result = lmgraft.scan_verses(file, language=language, text_field=text_field)
    if as_json:
        print_json(result)
        return
    rows = (
        ["|".join(verse.division), str(verse.syllables), verse.rhyme or "-", " ".join(map(str, verse.stresses))]
        for verse in result.verses
    )
    print_table(["Verse", "Syllables", "Rhyme", "Stresses"], rows)
    found = sum(verse.hendecasyllable for verse in result.verses)
    if language == ITALIAN:
        print_text(f"\nHendecasyllables: {found:,} of {len(result.verses):,}. For other than Italian, add --language.")


@app.command(no_args_is_help=True)
def train(
    corpora: Annotated[list[str], typer.Argument(metavar="CORPUS", help="A stage each, in order; the poet last.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    valid: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The poet's validation text. Default: cut from the corpus.")
    ] = None,
    test: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Verse to give the perplexity of.")] = None,
    start_from: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="An LSTM of syllables to go on from.")
    ] = None,
    language: Annotated[str | None, typer.Option(help="it, en, de, ... Default: it.")] = None,
    minutes: Minutes = TrainPoetOptions.minutes,
    steps: Steps = TrainPoetOptions.steps,
    seed: Seed = TrainPoetOptions.seed,
    device: Device = TrainPoetOptions.device,
    precision: Arithmetic = TrainPoetOptions.precision,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Train a model of syllables, from general text to the poet.

    \b
    Example:
      lmgraft poem train prose.txt verse.txt --minutes 2 --out poet
    """
    options = TrainPoetOptions(
        language=language, minutes=minutes, steps=steps, seed=seed, device=device, precision=precision
    )
    result = lmgraft.track(lmgraft.train_poet, track)(
        corpora,
        out=out,
        valid=valid or (),
        test=test or (),
        start_from=start_from,
        options=options,
        text_field=text_field,
        overwrite=overwrite,
        progress=True,
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
    else:
        rows = (
            [each.corpus, f"{each.train_bytes:,}", f"{each.steps:,}", f"{each.validation_perplexity:.2f}"]
            for each in result.stages
        )
        print_table(["Stage", "Bytes", "Steps", "Validation perplexity per syllable"], rows)
        if result.test_perplexity:
            print_text(f"Test perplexity per syllable: {result.test_perplexity:.2f}")
        print_text(f"Saved {result.out} after {result.seconds:.0f} s: {result.words:,} words, meter {result.meter}.")
    if result.stages[-1].stop == "interrupted":
        raise typer.Exit(130)


@app.command(no_args_is_help=True)
def write(
    poet: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `poem train`.")],
    tercets: Annotated[int, typer.Option(help="How often to go through the scheme.")] = WritePoemsOptions.tercets,
    scheme: Annotated[str, typer.Option(help="ABA makes terza rima.")] = WritePoemsOptions.scheme,
    samples: Annotated[int | None, typer.Option(help="Poems to draw. Default: as --keep, or 500 for select.")] = None,
    keep: Annotated[int | None, typer.Option(help="The best so many are kept. Default: all, or 1 for select.")] = None,
    first_line: Annotated[str | None, typer.Option(metavar="TEXT", help="The verse to begin with.")] = None,
    method: Annotated[
        Method,
        typer.Option(case_sensitive=False, help="constrain enforces meter and rhyme; select only ranks by them."),
    ] = WritePoemsOptions.method,
    temperature: Annotated[float, typer.Option(help="Lower is plainer.")] = WritePoemsOptions.temperature,
    seed: Seed = WritePoemsOptions.seed,
    device: Device = WritePoemsOptions.device,
    as_json: Json = False,
) -> None:
    """Write poems.

    \b
    Examples, after that of `poem train`:
      lmgraft poem write poet --tercets 3
      lmgraft poem write poet --scheme "ABBA ABBA CDE CDE" --first-line "Quando la sera scende sopra il mare"
    """
    options = WritePoemsOptions(
        method=method,
        tercets=tercets,
        scheme=scheme,
        samples=samples,
        keep=keep,
        first_line=first_line,
        temperature=temperature,
        seed=seed,
        device=device,
    )
    result = lmgraft.write_poems(poet, options=options, progress=True)
    if as_json:
        print_json(result)
    else:
        print_text(
            ("\n\n* * *\n\n" if "\n\n" in result.poems[0].text else "\n\n").join(poem.text for poem in result.poems)
        )
