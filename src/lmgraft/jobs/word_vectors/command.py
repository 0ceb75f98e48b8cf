"""`lmgraft vectors`: train word vectors, align two languages' vectors, and use the alignment."""

import re
import time
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated
from unicodedata import normalize

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_table, print_text
from lmgraft.errors import InputError, require, require_extra
from lmgraft.files.lines import format_suffix, open_bytes
from lmgraft.files.manifest import read_manifest, write_manifest
from lmgraft.files.output import check_output, staged_output, untrained_error
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.word_vectors.results import (
    AlignResult,
    Candidate,
    EvaluateAlignmentResult,
    TrainVectorsResult,
    TranslateResult,
    Translation,
)
from lmgraft.options import (
    Argument,
    Option,
    Out,
    Overwrite,
    PathName,
    TextField,
    checked,
)
from lmgraft.text.corpus import Paths, read_corpus
from lmgraft.vectors.dictionary import read_dictionary
from lmgraft.vectors.options import AlignOptions, Retrieval, TrainVectorsOptions

app = Commands("Train word vectors, and align two languages'.")

Alignment = Annotated[PathName, Argument("DIR", "A folder that `align` wrote.")]
Ranking = Annotated[Retrieval, Option("By CSLS, or by plain cosine.")]


KIND = "alignment"
SECONDS_TO_WRITE_A_NUMBER = 3e-7


def train_vectors(
    corpus: Annotated[Paths, Argument("CORPUS", "Files or folders of text.")],
    *,
    out: Annotated[PathName, Option("The .vec or .vec.gz file to write.", metavar="FILE")],
    options: TrainVectorsOptions | None = None,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> TrainVectorsResult:
    """Train word vectors on `corpus`, and save them as a .vec or .vec.gz file, frequent words first."""
    started = time.monotonic()
    options, out = options or TrainVectorsOptions(), Path(out)
    plain = out.suffix.lower() not in (".bz2", ".xz", ".zip", ".zst") and format_suffix(out) != ".bin"
    require(plain, "--out", str(out), "a text file, such as words.vec or words.vec.gz")
    if options.kind != "glove":
        require_extra("gensim", extra="vectors")
    text = read_corpus(corpus, text_field=text_field)
    output = OutputFiles(paths=[out], overwrite=overwrite, is_ours=_holds_vectors)
    output.check(text.paths)

    from lmgraft.jobs.word_vectors.training import fit_vectors, read_sentences
    from lmgraft.training.progress import running
    from lmgraft.vectors.files import write_vectors

    with running(options, started, progress) as run:
        sentences = read_sentences(text, options, run)
        writing = SECONDS_TO_WRITE_A_NUMBER * len(sentences.words) * options.dimensions
        vectors, passes = fit_vectors(sentences, options, run.reserve(writing))
        if not passes and out.exists():
            raise untrained_error(out)
        with output.staged() as [path]:
            write_vectors(vectors, path)
    return TrainVectorsResult(
        out=str(out),
        kind=options.kind,
        words=len(vectors.words),
        dimensions=options.dimensions,
        passes=passes,
        seconds=run.seconds_used,
        warnings=["The time ran out within the first pass, so the vectors are poor; raise --minutes."] * (passes < 1),
    )


def align_vectors(
    source: Annotated[PathName, Argument("SOURCE", "Word vectors: .vec, .vec.gz or .bin.")],
    target: Annotated[PathName, Argument("TARGET", "Those of the other language.")],
    *,
    out: Out,
    dictionary: Annotated[
        PathName | None, Option("Word pairs, source first. Default: identically spelled words.")
    ] = None,
    options: AlignOptions | None = None,
    vec: Annotated[bool, Option("Also write the aligned vectors as word2vec text: source.vec and target.vec.")] = False,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> AlignResult:
    """Bring two files of word vectors into one space. Without a dictionary, identically spelled words are paired."""
    options, out, files = options or AlignOptions(), Path(out), [Path(source), Path(target)]
    inputs = files if dictionary is None else [*files, Path(dictionary)]
    for path in inputs:
        with open_bytes(path):  # so that a slip in the last name does not wait for the first file
            pass
    pairs = None if dictionary is None else read_dictionary(Path(dictionary))
    check_output(out, overwrite=overwrite, inputs=inputs)

    from lmgraft.jobs.word_vectors.lexicon import align, dictionary_rows, identical_rows, save_lexicon
    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import Run
    from lmgraft.vectors.files import read_vectors, write_vectors

    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) as stage:
        run = Run(progress=show)
        run.announce("Reading the vectors")
        left, right = (read_vectors(path, top=options.top) for path in files)
        if pairs is None:
            given = identical_rows(left, right, name=f"{source} and {target}")
        else:
            given = dictionary_rows(left, right, pairs, name=str(dictionary))
        lexicon, fitted = align(left, right, given, options, run)
        save_lexicon(lexicon, stage.folder)
        if vec:
            write_vectors(lexicon.source, stage.folder / "source.vec")
            write_vectors(lexicon.target, stage.folder / "target.vec")
        write_manifest(stage.folder, kind=KIND, options=asdict(options), inputs=inputs)
    doubts = []
    if len(given) < (dimensions := min(left.matrix.shape[1], right.matrix.shape[1])):
        doubts.append(f"{len(given)} pairs are few for {dimensions} dimensions")
    alike = sum(left.words[row].casefold() == right.words[other].casefold() for row, other in given.tolist())
    if pairs and 2 * alike > len(given) and 2 * len(given) < len(pairs):
        doubts.append(f"Most usable pairs of {dictionary} are spelled alike, so it may be for another language")
    return AlignResult(
        out=str(out),
        source_words=len(left.words),
        target_words=len(right.words),
        pairs=len(given if pairs is None else pairs),
        usable_pairs=len(given),
        fitted_pairs=fitted,
        warnings=[f"{doubt}; check the result with `lmgraft vectors evaluate`." for doubt in doubts],
    )


@checked
def translate_words(
    alignment: Alignment,
    words: Annotated[str | Iterable[str], Argument("WORD", "Words of the source language.")],
    *,
    count: Annotated[int, Option("Candidates for each word.", least=1)] = 5,
    retrieval: Ranking = "csls",
) -> TranslateResult:
    """The `count` best target words for each source word, from a folder that `align_vectors` wrote."""
    words = [words] if isinstance(words, str) else list(words)
    _check_alignment(Path(alignment))

    from lmgraft.jobs.word_vectors.lexicon import load_lexicon

    lexicon = load_lexicon(Path(alignment))
    rows = {word: row for word in words if (row := lexicon.source.find(normalize("NFC", word).strip())) is not None}
    if not rows:
        raise InputError(
            f"{alignment} has no vector for {', '.join(map(repr, words[:5])) or 'an empty list'}; "
            "give single words of the source language."
        )
    scores, found = (each.tolist() for each in lexicon.translations(list(rows.values()), count, retrieval))
    candidates = {
        word: [Candidate(word=lexicon.target.words[row], score=score) for row, score in zip(*best, strict=True)]
        for word, *best in zip(rows, found, scores, strict=True)
    }
    translations = [Translation(word=word, candidates=candidates.get(word, [])) for word in words]
    return TranslateResult(retrieval=retrieval, translations=translations)


@checked
def evaluate_alignment(
    alignment: Alignment,
    dictionary: Annotated[PathName, Option("Word pairs that `align` was not given, source first.")],
    *,
    retrieval: Ranking = "csls",
) -> EvaluateAlignmentResult:
    """How often one of a word's translations in `dictionary` is the best candidate, or among the best five."""
    _check_alignment(Path(alignment))
    pairs = read_dictionary(Path(dictionary))

    from lmgraft.jobs.word_vectors.lexicon import known_translations, load_lexicon

    lexicon = load_lexicon(Path(alignment))
    usable = known_translations(lexicon, pairs, name=str(dictionary))
    right = set(usable.values())
    rows = sorted({row for row, _ in right})
    found = lexicon.translations(rows, 5, retrieval)[1].tolist()
    hits = [[(row, candidate) in right for candidate in best] for row, best in zip(rows, found, strict=True)]
    seen = len({row for row, other in lexicon.given.tolist() if (row, other) in right})
    flattered = f"The alignment was given the translation of {seen:,} of these {len(rows):,} words, which flatters it."
    return EvaluateAlignmentResult(
        retrieval=retrieval,
        p_at_1=sum(hit[0] for hit in hits) / len(hits),
        p_at_5=sum(map(any, hits)) / len(hits),
        coverage=len({word for word, _ in usable}) / len({word for word, _ in pairs}),
        words=len(rows),
        seen_words=seen,
        pairs=len(pairs),
        usable_pairs=len(usable),
        warnings=[flattered] * bool(seen),
    )


def _holds_vectors(path: Path) -> bool:
    """The format has no room for a mark of ours, so its first line must do."""
    with open_bytes(path) as stream:
        return bool(re.fullmatch(rb"(\d+ \d+\n)?", stream.readline(100)))


def _check_alignment(folder: Path) -> None:
    if not folder.exists():
        raise InputError(f"{folder} does not exist; check the path.")
    if (read_manifest(folder) or {}).get("kind") != KIND:
        raise InputError(f"{folder} is not an alignment; give a folder that `lmgraft vectors align` wrote.")


@app.printer_of(train_vectors, "train", tracked=True)
def _print_training(result: TrainVectorsResult) -> None:
    """Train word vectors on a corpus.

    \b
    Examples:
      lmgraft vectors train da.train.txt --kind fasttext --out da.vec
      lmgraft vectors train en.txt --min-count 1 --out en.vec
    """
    print_text(
        f"{result.words:,} words in {result.dimensions} dimensions, after {result.passes:.1f} passes "
        f"in {result.seconds:.0f} s. Saved in {result.out}"
    )


@app.printer_of(align_vectors, "align")
def _print_alignment(result: AlignResult, dictionary: str | None) -> None:
    """Bring two languages' word vectors into one space.

    \b
    Example, after those of `vectors train`:
      lmgraft vectors align en.vec da.vec --dictionary en-da.txt --out en-da
    """
    print_text(f"Words: {result.source_words:,} source and {result.target_words:,} target")
    if dictionary is None:
        print_text(f"Start: {result.usable_pairs:,} identically spelled words")
    else:
        print_text(f"Dictionary: {result.usable_pairs:,} of {result.pairs:,} pairs were usable")
    print_text(f"Fitted on {result.fitted_pairs:,} pairs. Saved in {result.out}")


@app.printer_of(translate_words, "translate", reads_text=False)
def _print_translations(result: TranslateResult) -> None:
    """Show the likeliest translations of words.

    \b
    Example, after that of `vectors align`:
      lmgraft vectors translate en-da day night
    """
    for translation in result.translations:
        candidates = "  ".join(f"{each.word} ({each.score:.2f})" for each in translation.candidates)
        print_text(f"{translation.word}: {candidates or '(no vector)'}")


@app.printer_of(evaluate_alignment, "evaluate")
def _print_scores(result: EvaluateAlignmentResult) -> None:
    """Measure how often an alignment finds a right translation.

    \b
    Example, after that of `vectors align`:
      lmgraft vectors evaluate en-da --dictionary en-da.test.txt
    """
    figures = [f"{share:.3f}" for share in (result.p_at_1, result.p_at_5, result.coverage)]
    print_table(
        ["Retrieval", "P@1", "P@5", "Coverage", "Words", "Usable pairs"],
        [[result.retrieval, *figures, f"{result.words:,}", f"{result.usable_pairs:,} of {result.pairs:,}"]],
    )
