"""`lmgraft reorder`: train a positional layer, apply it and score it."""

import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_table, print_text
from lmgraft.errors import InputError, require_utf8
from lmgraft.files.manifest import read_manifest, write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.reordering.examples import folded, read_sentences, shuffled
from lmgraft.jobs.reordering.material import gather
from lmgraft.jobs.reordering.options import (
    EvaluateReordererResult,
    ReorderResult,
    TrainReordererOptions,
    TrainReordererResult,
)
from lmgraft.jobs.reordering.pairs import read_pairs
from lmgraft.options import (
    Argument,
    Device,
    Option,
    Out,
    Overwrite,
    PathName,
    Seed,
    TextField,
    checked,
)
from lmgraft.text.corpus import Corpus, Paths, at_most, each_path, read_corpus

if TYPE_CHECKING:
    from lmgraft.jobs.reordering.reorderer import Reorderer

app = Commands("Learn a language's word order, and apply it.")

Folder = Annotated[PathName, Argument("DIR", "A folder that `reorder train` wrote.")]
Aligned = Annotated[PathName | None, Option("Word-aligned pairs: source, target, and links such as 0-0 1-2.")]


KIND = "reorder"
LARGEST_SAMPLE = 20_000_000  # bytes of a corpus
BYTES_A_MINUTE = 6_000_000  # that can be counted in a small share of it
LARGEST_TEXT = 10_000_000  # bytes that are reordered or scored
SAVING_SECONDS = 0.5


def train_reorderer(
    corpus: Annotated[Paths, Argument("CORPUS", "Files or folders in the target language.")] = (),
    *,
    out: Out,
    aligned: Aligned = None,
    vectors: Annotated[
        PathName | None, Option("Word vectors of the target language, beside those made from the text.")
    ] = None,
    options: TrainReordererOptions | None = None,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> TrainReordererResult:
    """Learn to restore the shuffled sentences of `corpus`, or the change of order that the `aligned` pairs show.

    With both, the corpus teaches the target language, and the pairs then teach how far words move.
    """
    started = time.monotonic()
    options, out, paths = options or TrainReordererOptions(), Path(out), each_path(corpus)
    if not paths and aligned is None:
        raise InputError("there is nothing to learn from; give a CORPUS, --aligned pairs, or both.")
    text = read_corpus(paths, text_field=text_field) if paths else None
    inputs = [*(text.paths if text else ()), *(Path(path) for path in (aligned, vectors) if path is not None)]
    check_output(out, overwrite=overwrite, inputs=inputs)
    pairs = [] if aligned is None else read_pairs(Path(aligned))
    sample = text and text.sample(_sample_bytes(options), seed=options.seed)
    material = gather(sample, pairs, pairs_name=str(aligned), seed=options.seed)

    from lmgraft.jobs.reordering import lexicon, saved, training
    from lmgraft.training.progress import running
    from lmgraft.vectors.files import read_vectors

    # This network's products are too small to gain from bf16, whatever a large one does.
    exact = replace(options, precision="fp32") if options.precision == "auto" else options
    with running(exact, started, progress) as run, staged_output(out, overwrite=overwrite) as stage:
        table = None if vectors is None else read_vectors(Path(vectors), top=lexicon.MOST_GIVEN)
        reorderer, histories = training.train(material, table, run.reserve(SAVING_SECONDS))
        saved.save(reorderer, stage.folder)
        stage.untrained = run.starved.is_set()
        write_manifest(stage.folder, kind=KIND, options=asdict(options), inputs=inputs)
    return TrainReordererResult(
        out=str(out),
        mode="aligned" if material.aligned else "shuffled",
        sentences=len(material.plain[0]) if material.plain else 0,
        pairs=len(material.aligned.train) if material.aligned else 0,
        steps=sum(history.points[-1].step for history in histories),
        seconds=run.seconds_used,
        validation_bits_per_word=histories[-1].best.validation,
    )


def reorder_sentences(
    model: Folder,
    sentences: Annotated[str | Iterable[str], Argument("SENTENCE", "Each in quotes.")] = (),
    *,
    text: Annotated[Paths, Option("A file with one sentence a line; repeatable.")] = (),
    text_field: TextField = None,
    device: Device = "auto",
) -> ReorderResult:
    """Put each of `sentences` in order, and then each line of the files in `text`."""
    lines = [sentences] if isinstance(sentences, str) else list(sentences)
    for line in lines:
        require_utf8("a sentence", line)
    if paths := each_path(text):
        lines += _read_text(paths, text_field).lines()
    if not lines:
        raise InputError("there is nothing to reorder; give a sentence in quotes, or a file with --text.")
    return ReorderResult(sentences=load_reorderer(model, device=device).reorder_sentences(lines))


@checked
def evaluate_reorderer(
    model: Folder,
    text: Annotated[Paths, Option("Text whose sentences are shuffled; repeatable.")] = (),
    *,
    aligned: Aligned = None,
    text_field: TextField = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> EvaluateReordererResult:
    """Score a positional layer on the shuffled sentences of `text` or on `aligned` pairs, beside two baselines."""
    if bool(paths := each_path(text)) == (aligned is not None):
        raise InputError("give either --text, whose sentences are shuffled, or --aligned pairs.")
    if aligned is not None:
        name, examples = str(aligned), [pair.example for pair in read_pairs(Path(aligned))]
        reorderer = load_reorderer(model, device=device)
    else:
        corpus = _read_text(paths, text_field)
        reorderer = load_reorderer(model, device=device)
        if reorderer.aligned:
            raise InputError(f"{model} learned from alignments, and cannot restore shuffled --text; use --aligned.")
        name = corpus.name
        examples = shuffled(map(folded, read_sentences(corpus.lines(), reorderer.lexicon.elisions)), seed)
        if not examples:
            raise InputError(f"{name} has no sentence of two or more words; put spaces between its words.")

    from lmgraft.jobs.reordering.bigram import greedy_order
    from lmgraft.jobs.reordering.scores import score

    sentences = [example.words for example in examples]
    return EvaluateReordererResult(
        text=name,
        mode="shuffled" if aligned is None else "aligned",
        sentences=len(examples),
        model=score(examples, reorderer.orders(sentences)),
        unchanged=score(examples, [range(len(words)) for words in sentences]),
        bigram=score(examples, [greedy_order(reorderer.bigram, reorderer.lexicon, words) for words in sentences]),
    )


def load_reorderer(model: PathName, *, device: str = "auto") -> "Reorderer":
    """The positional layer in a folder. Its `reorder_text` takes running text."""
    manifest = read_manifest(Path(model))
    if manifest is None or manifest.get("kind") != KIND:
        raise InputError(f"{model} is not a folder that `lmgraft reorder train` wrote; give the --out of that command.")

    from lmgraft.jobs.reordering.saved import load
    from lmgraft.models.hardware import choose_device

    return load(Path(model), choose_device(device))


def _sample_bytes(options: TrainReordererOptions) -> int:
    if options.minutes is None or options.steps is not None:
        return LARGEST_SAMPLE
    return min(max(round(options.minutes * BYTES_A_MINUTE), 100_000), LARGEST_SAMPLE)


def _read_text(paths: Paths, text_field: TextField) -> Corpus:
    return at_most(LARGEST_TEXT, read_corpus(paths, text_field=text_field), "reordered")


@app.printer_of(train_reorderer, "train", tracked=True)
def _print_training(result: TrainReordererResult) -> None:
    """Learn to restore shuffled sentences or, with --aligned, to turn the source's word order into the target's.

    \b
    Examples:
      lmgraft reorder train da.train.txt --minutes 1 --out da-order
      lmgraft reorder train --aligned aligned.train.tsv --minutes 1 --out en-da-order
    """
    counts = {"shuffled sentences": result.sentences, "aligned pairs": result.pairs}
    material = " and ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    print_text(f"Trained on {material}: {result.steps:,} steps, {result.seconds:.0f} s.")
    print_text(f"The order of the validation sentences costs {result.validation_bits_per_word:.2f} bits a word.")
    print_text(f"Saved in {result.out}")


@app.printer_of(reorder_sentences, "apply")
def _print_sentences(result: ReorderResult) -> None:
    """Print each sentence in its new order, then a tab and the permutation.

    \b
    Example, after those of `reorder train`:
      lmgraft reorder apply en-da-order "Nu vi køber en cykel."
    """
    for sentence in result.sentences:
        print_text(" ".join(sentence.text.split()) + "\t" + " ".join(map(str, sentence.permutation)))


@app.printer_of(evaluate_reorderer, "evaluate")
def _print_scores(result: EvaluateReordererResult) -> None:
    """Score the order by Kendall's tau and BLEU, beside leaving it alone and a greedy bigram model.

    \b
    Examples, after those of `reorder train`:
      lmgraft reorder evaluate da-order --text da.test.txt
      lmgraft reorder evaluate en-da-order --aligned aligned.test.tsv
    """
    rows = {"Pointer network": result.model, "Left alone": result.unchanged, "Greedy bigram": result.bigram}
    print_table(
        [f"{result.sentences:,} sentences", "Kendall's tau", "BLEU", "Exact"],
        ([name, f"{row.kendall_tau:.4f}", f"{row.bleu:.4f}", f"{row.exact:.1%}"] for name, row in rows.items()),
    )
