"""`lmgraft vectors`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import Json, Seed, TextField, Track, print_json, print_table, print_text, print_warnings
from lmgraft.jobs.word_vectors.vectors import align_vectors, evaluate_alignment, translate_words
from lmgraft.training.options import Precision
from lmgraft.vectors.options import AlignOptions, Kind, Method, Retrieval, TrainVectorsOptions

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Train word vectors, and align two languages'.")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `align` wrote.")]
Ranking = Annotated[Retrieval, typer.Option(case_sensitive=False, help="By CSLS, or by plain cosine.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result.")]


@app.command(no_args_is_help=True)
def train(
    corpus: Annotated[list[Path], typer.Argument(metavar="CORPUS", help="Files or folders of text.")],
    out: Annotated[Path, typer.Option(help="The .vec or .vec.gz file to write.")],
    kind: Annotated[Kind, typer.Option(case_sensitive=False, help="The method.")] = TrainVectorsOptions.kind,
    dimensions: Annotated[int, typer.Option(help="Numbers in a vector.")] = TrainVectorsOptions.dimensions,
    window: Annotated[int, typer.Option(help="Neighbours to each side of a word.")] = TrainVectorsOptions.window,
    min_count: Annotated[int, typer.Option(help="Rarer words get no vector.")] = TrainVectorsOptions.min_count,
    minutes: Annotated[
        float | None, typer.Option(help="The longest wall time up to the saved file.")
    ] = TrainVectorsOptions.minutes,
    steps: Annotated[
        int | None, typer.Option(help="Passes over the corpus; such a run repeats exactly. Default: 5 to 30, by size.")
    ] = TrainVectorsOptions.steps,
    seed: Seed = TrainVectorsOptions.seed,
    device: Annotated[str, typer.Option(help="For glove; the others use the CPU.")] = TrainVectorsOptions.device,
    precision: Annotated[
        Precision, typer.Option(case_sensitive=False, help="No effect: word vectors are trained in fp32.")
    ] = TrainVectorsOptions.precision,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Train word vectors on a corpus.

    \b
    Examples:
      lmgraft vectors train da.train.txt --kind fasttext --out da.vec
      lmgraft vectors train en.txt --min-count 1 --out en.vec
    """
    options = TrainVectorsOptions(
        kind=kind,
        dimensions=dimensions,
        window=window,
        min_count=min_count,
        minutes=minutes,
        steps=steps,
        seed=seed,
        device=device,
        precision=precision,
    )
    result = lmgraft.track(lmgraft.train_vectors, track)(
        corpus, out=out, options=options, text_field=text_field, overwrite=overwrite, progress=True
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    print_text(
        f"{result.words:,} words in {result.dimensions} dimensions, after {result.passes:.1f} passes "
        f"in {result.seconds:.0f} s. Saved in {result.out}"
    )


@app.command(no_args_is_help=True)
def align(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="Word vectors: .vec, .vec.gz or .bin.")],
    target: Annotated[Path, typer.Argument(metavar="TARGET", help="Those of the other language.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    dictionary: Annotated[
        Path | None, typer.Option(help="Word pairs, source first. Default: identically spelled words.")
    ] = None,
    method: Annotated[Method, typer.Option(case_sensitive=False, help="The kind of map.")] = AlignOptions.method,
    refine: Annotated[bool, typer.Option(help="Also learn from the pairs that the map finds.")] = AlignOptions.refine,
    top: Annotated[int, typer.Option(help="Words to read from the head of each file.")] = AlignOptions.top,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Bring two languages' word vectors into one space.

    \b
    Example, after those of `vectors train`:
      lmgraft vectors align en.vec da.vec --dictionary en-da.txt --out en-da
    """
    options = AlignOptions(method=method, refine=refine, top=top)
    result = align_vectors(
        source, target, out=out, dictionary=dictionary, options=options, overwrite=overwrite, progress=True
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    print_text(f"Words: {result.source_words:,} source and {result.target_words:,} target")
    if dictionary is None:
        print_text(f"Start: {result.usable_pairs:,} identically spelled words")
    else:
        print_text(f"Dictionary: {result.usable_pairs:,} of {result.pairs:,} pairs were usable")
    print_text(f"Fitted on {result.fitted_pairs:,} pairs. Saved in {result.out}")


@app.command(no_args_is_help=True)
def translate(
    folder: Folder,
    words: Annotated[list[str], typer.Argument(metavar="WORD", help="Words of the source language.")],
    count: Annotated[int, typer.Option(help="Candidates for each word.")] = 5,
    retrieval: Ranking = "csls",
    as_json: Json = False,
) -> None:
    """Show the likeliest translations of words.

    \b
    Example, after that of `vectors align`:
      lmgraft vectors translate en-da day night
    """
    result = translate_words(folder, words, count=count, retrieval=retrieval)
    if as_json:
        print_json(result)
        return
    for translation in result.translations:
        candidates = "  ".join(f"{each.word} ({each.score:.2f})" for each in translation.candidates)
        print_text(f"{translation.word}: {candidates or '(no vector)'}")


@app.command(no_args_is_help=True)
def evaluate(
    folder: Folder,
    dictionary: Annotated[Path, typer.Option(help="Word pairs that `align` was not given, source first.")],
    retrieval: Ranking = "csls",
    as_json: Json = False,
) -> None:
    """Measure how often an alignment finds a right translation.

    \b
    Example, after that of `vectors align`:
      lmgraft vectors evaluate en-da --dictionary en-da.test.txt
    """
    result = evaluate_alignment(folder, dictionary, retrieval=retrieval)
    if result.seen_words:
        seen = f"{result.seen_words:,} of these {result.words:,} words"
        print_warnings([f"The alignment was given the translation of {seen}, which flatters it."])
    if as_json:
        print_json(result)
        return
    figures = [f"{share:.3f}" for share in (result.p_at_1, result.p_at_5, result.coverage)]
    print_table(
        ["Retrieval", "P@1", "P@5", "Coverage", "Words", "Usable pairs"],
        [[result.retrieval, *figures, f"{result.words:,}", f"{result.usable_pairs:,} of {result.pairs:,}"]],
    )
