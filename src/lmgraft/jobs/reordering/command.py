"""`lmgraft reorder`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Device,
    Json,
    Overwrite,
    Seed,
    Steps,
    TextField,
    Track,
    print_json,
    print_table,
    print_text,
)
from lmgraft.training.options import Precision, TrainingOptions

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Learn a language's word order, and apply it.")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `reorder train` wrote.")]
Aligned = Annotated[Path | None, typer.Option(help="Word-aligned pairs: source, target, and links such as 0-0 1-2.")]


@app.command(no_args_is_help=True)
def train(
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    corpus: Annotated[
        list[Path] | None, typer.Argument(metavar="CORPUS", help="Files or folders in the target language.")
    ] = None,
    aligned: Aligned = None,
    vectors: Annotated[
        Path | None, typer.Option(help="Word vectors of the target language, beside those made from the text.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="Wall time up to the saved model. Default: six passes at most.")
    ] = TrainingOptions.minutes,
    steps: Steps = TrainingOptions.steps,
    seed: Seed = TrainingOptions.seed,
    device: Device = TrainingOptions.device,
    precision: Annotated[
        Precision, typer.Option(case_sensitive=False, help="Of training; auto is fp32.")
    ] = TrainingOptions.precision,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Learn to restore shuffled sentences or, with --aligned, to turn the source's word order into the target's.

    \b
    Examples:
      lmgraft reorder train da.train.txt --minutes 1 --out da-order
      lmgraft reorder train --aligned aligned.train.tsv --minutes 1 --out en-da-order
    """
    result = lmgraft.track(lmgraft.train_reorderer, track)(
        corpus or (),
        out=out,
        aligned=aligned,
        vectors=vectors,
        options=lmgraft.TrainReordererOptions(
            minutes=minutes, steps=steps, seed=seed, device=device, precision=precision
        ),
        text_field=text_field,
        overwrite=overwrite,
        progress=True,
    )
    if as_json:
        print_json(result)
        return
    counts = {"shuffled sentences": result.sentences, "aligned pairs": result.pairs}
    material = " and ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    print_text(f"Trained on {material}: {result.steps:,} steps, {result.seconds:.0f} s.")
    print_text(f"The order of the validation sentences costs {result.validation_bits_per_word:.2f} bits a word.")
    print_text(f"Saved in {result.out}")


@app.command(no_args_is_help=True)
def apply(
    model: Folder,
    sentences: Annotated[list[str] | None, typer.Argument(metavar="SENTENCE", help="Each in quotes.")] = None,
    text: Annotated[list[Path] | None, typer.Option(help="A file with one sentence a line; repeatable.")] = None,
    device: Device = "auto",
    text_field: TextField = None,
    as_json: Json = False,
) -> None:
    """Print each sentence in its new order, then a tab and the permutation.

    \b
    Example, after those of `reorder train`:
      lmgraft reorder apply en-da-order "Nu vi køber en cykel."
    """
    result = lmgraft.reorder_sentences(model, sentences or (), text=text or (), text_field=text_field, device=device)
    if as_json:
        print_json(result)
        return
    for sentence in result.sentences:
        print_text(" ".join(sentence.text.split()) + "\t" + " ".join(map(str, sentence.permutation)))


@app.command(no_args_is_help=True)
def evaluate(
    model: Folder,
    text: Annotated[list[Path] | None, typer.Option(help="Text whose sentences are shuffled; repeatable.")] = None,
    aligned: Aligned = None,
    seed: Seed = TrainingOptions.seed,
    device: Device = "auto",
    text_field: TextField = None,
    as_json: Json = False,
) -> None:
    """Score the order by Kendall's tau and BLEU, beside leaving it alone and a greedy bigram model.

    \b
    Examples, after those of `reorder train`:
      lmgraft reorder evaluate da-order --text da.test.txt
      lmgraft reorder evaluate en-da-order --aligned aligned.test.tsv
    """
    result = lmgraft.evaluate_reorderer(
        model, text or (), aligned=aligned, text_field=text_field, seed=seed, device=device
    )
    if as_json:
        print_json(result)
        return
    rows = {"Pointer network": result.model, "Left alone": result.unchanged, "Greedy bigram": result.bigram}
    print_table(
        [f"{result.sentences:,} sentences", "Kendall's tau", "BLEU", "Exact"],
        ([name, f"{row.kendall_tau:.4f}", f"{row.bleu:.4f}", f"{row.exact:.1%}"] for name, row in rows.items()),
    )
