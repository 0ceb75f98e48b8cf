"""`lmgraft encoder`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Arithmetic,
    Device,
    Json,
    Overwrite,
    Seed,
    Steps,
    TextField,
    Track,
    figure,
    listed,
    print_json,
    print_table,
    print_text,
    print_warnings,
)
from lmgraft.jobs.encoder.options import Kind, Size, TagOptions, TrainEncoderOptions

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Word and context vectors from characters, for tags and senses."
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `encoder train` wrote.")]


@app.command(no_args_is_help=True)
def train(
    corpus: Annotated[
        list[Path], typer.Argument(metavar="CORPUS", help="Files or folders; a sentence a line is best.")
    ],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    size: Annotated[Size, typer.Option(case_sensitive=False, help="small suits a laptop.")] = TrainEncoderOptions.size,
    tokenized: Annotated[
        bool, typer.Option("--tokenized", help="Part words at spaces only, here and wherever the encoder is used.")
    ] = TrainEncoderOptions.tokenized,
    minutes: Annotated[
        float | None, typer.Option(help="Wall time up to the saved model. Default: five passes at most.")
    ] = TrainEncoderOptions.minutes,
    steps: Steps = TrainEncoderOptions.steps,
    seed: Seed = TrainEncoderOptions.seed,
    device: Device = TrainEncoderOptions.device,
    precision: Arithmetic = TrainEncoderOptions.precision,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Learn to read words from their characters, and to predict each from the words around it.

    \b
    Example:
      lmgraft encoder train en.txt --minutes 1 --out en-encoder
    """
    options = TrainEncoderOptions(
        size=size, tokenized=tokenized, minutes=minutes, steps=steps, seed=seed, device=device, precision=precision
    )
    result = lmgraft.track(lmgraft.train_encoder, track)(
        corpus, out=out, options=options, text_field=text_field, overwrite=overwrite, progress=True
    )
    if as_json:
        print_json(result)
        return
    print_text(
        f"Trained {result.parameters:,} parameters on {result.trained_words:,} words, from a text of "
        f"{result.corpus_words:,}: {result.steps:,} steps, {result.seconds:.0f} s."
    )
    print_text(f"The validation loss is {result.validation_loss:.2f}; knowing nothing gives 3.35.")
    print_text(f"Saved in {result.out}")


@app.command(no_args_is_help=True)
def embed(
    model: Folder,
    text: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="The text whose words get vectors.")] = None,
    kind: Annotated[
        Kind, typer.Option(case_sensitive=False, help="Of the spelling, of the words around it, or of both.")
    ] = "word",
    out: Annotated[Path | None, typer.Option(help="The .vec or .npy file to write.")] = None,
    neighbours: Annotated[str | None, typer.Option(metavar="WORD", help="List the nearest words.")] = None,
    fill: Annotated[str | None, typer.Option(metavar="TEXT", help="List the words that fit the __ in a line.")] = None,
    top: Annotated[int, typer.Option(help="How many to list.")] = 10,
    device: Device = "auto",
    text_field: TextField = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write the vectors of a text, or list a word's neighbours, or fill a gap.

    \b
    Examples, after that of `encoder train`:
      lmgraft encoder embed en-encoder en.txt --kind word --out en-words.vec
      lmgraft encoder embed en-encoder --neighbours buton --fill "She __ the door."
    """
    result = lmgraft.embed(
        model,
        text or (),
        out=out,
        kind=kind,
        neighbours=neighbours,
        fill=fill,
        top=top,
        text_field=text_field,
        device=device,
        overwrite=overwrite,
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    tables = ([f"Near {neighbours}", "Cosine"], result.neighbours), (["In the gap", "Probability"], result.fill)
    for header, found in tables:
        if found:
            print_table(header, ([each.word, f"{each.score:.3f}"] for each in found))
    if result.out:
        print_text(f"Saved {result.rows:,} vectors of {result.dimensions} numbers in {result.out}")


@app.command(no_args_is_help=True)
def tag(
    model: Annotated[Path, typer.Argument(metavar="DIR", help="An encoder or, without --train, a saved tagger.")],
    train: Annotated[Path | None, typer.Option(help="Tagged sentences to learn from: CoNLL or CoNLL-U.")] = None,
    test: Annotated[Path | None, typer.Option(help="Tagged sentences to be scored on.")] = None,
    apply: Annotated[
        Path | None, typer.Option(help="Print the tags of this text, a sentence a line, or of this .conll(u) file.")
    ] = None,
    features: Annotated[str, typer.Option(help="Of word, context, contextual, pos.")] = ",".join(TagOptions.features),
    crf: Annotated[bool, typer.Option(help="End the tagger with a CRF.")] = TagOptions.crf,
    tune: Annotated[bool, typer.Option("--tune", help="Train the encoder on the task too.")] = TagOptions.tune,
    column: Annotated[
        int | None,
        typer.Option(help="The tags' column, from 1. Default: the last; the third if words are numbered; UPOS."),
    ] = TagOptions.column,
    out: Annotated[Path | None, typer.Option(help="The folder for the tagger.")] = None,
    minutes: Annotated[
        float | None, typer.Option(help="Wall time up to the saved tagger. Default: twelve passes at most.")
    ] = TagOptions.minutes,
    steps: Steps = TagOptions.steps,
    seed: Seed = TagOptions.seed,
    device: Device = TagOptions.device,
    precision: Arithmetic = TagOptions.precision,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Train a tagger of chunks, names or parts of speech on the encoder's vectors, score it, and apply it.

    \b
    Examples, after that of `encoder train`:
      lmgraft encoder tag en-encoder --train en.train.iob2 --test en.test.iob2 --out tagger
      lmgraft encoder tag tagger --apply questions.test.txt
    """
    options = TagOptions(
        features=listed(features.lower()),
        crf=crf,
        tune=tune,
        column=column,
        minutes=minutes,
        steps=steps,
        seed=seed,
        device=device,
        precision=precision,
    )
    result = lmgraft.track(lmgraft.tag, track)(
        model, train=train, test=test, apply=apply, out=out, options=options, overwrite=overwrite, progress=True
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    for sentence in result.sentences:
        print_text("".join(f"{word}\t{tag}\n" for word, tag in zip(sentence.words, sentence.tags, strict=True)))
    if test:
        scores = (figure(each, ".4f") for each in (result.f1, result.precision, result.recall, result.accuracy))
        print_table(["Features", "F1", "Precision", "Recall", "Right tags"], [[",".join(result.features), *scores]])
    if result.out:
        print_text(f"Saved in {result.out}")


@app.command(no_args_is_help=True)
def senses(
    model: Folder,
    train: Annotated[Path, typer.Option(help="Sense-tagged XML to learn from, such as semcor.data.xml.")],
    test: Annotated[Path, typer.Option(help="XML whose instances get a sense.")],
    train_keys: Annotated[Path | None, typer.Option(help="Default: NAME.gold.key.txt beside NAME.data.xml.")] = None,
    test_keys: Annotated[Path | None, typer.Option(help="Likewise; they are needed only for a score.")] = None,
    wordnet: Annotated[
        Path | None, typer.Option(help="WordNet's index.sense, for the first sense of lemmas that training lacks.")
    ] = None,
    context: Annotated[bool, typer.Option(help="Use the encoder's context vector.")] = True,
    out: Annotated[Path | None, typer.Option(help="The key file to write.")] = None,
    seed: Seed = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Tell word senses apart, with a linear SVM for each lemma.

    \b
    Example, after that of `encoder train`:
      lmgraft encoder senses en-encoder --train senses/train.data.xml --test senses/test.data.xml --out test.key
    """
    result = lmgraft.disambiguate(
        model,
        train=train,
        test=test,
        train_keys=train_keys,
        test_keys=test_keys,
        wordnet=wordnet,
        out=out,
        context=context,
        seed=seed,
        device=device,
        overwrite=overwrite,
    )
    if result.unanswered:
        way_out = "" if wordnet else "; add --wordnet to give them their first sense"
        print_warnings([f"{result.unanswered:,} instances have a lemma that training lacks, and no answer{way_out}."])
    if as_json:
        print_json(result)
        return
    if result.f1 is not None:
        rows = [(name, each.instances, each.f1, each.most_frequent_f1) for name, each in result.sets.items()]
        print_table(
            ["Set", "Instances", "F1", "Most frequent sense"],
            (
                [name, f"{count:,}", f"{f1:.4f}", figure(usual, ".4f")]
                for name, count, f1, usual in [*rows, ("All", result.instances, result.f1, result.most_frequent_f1)]
            ),
        )
    if result.out:
        print_text(f"Saved in {result.out}")
