"""`vectors`: train word vectors, align two languages' vectors, and use the alignment."""

import re
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import get_args
from unicodedata import normalize

from lmgraft.errors import InputError, require, require_choice, require_extra
from lmgraft.files.lines import format_suffix, open_bytes
from lmgraft.files.manifest import read_manifest, write_manifest
from lmgraft.files.output import check_output, staged_output, untrained_error
from lmgraft.files.output_file import OutputFiles
from lmgraft.text.corpus import Paths, read_corpus
from lmgraft.vectors.dictionary import read_dictionary
from lmgraft.vectors.options import AlignOptions, Retrieval, TrainVectorsOptions

KIND = "alignment"
SECONDS_TO_WRITE_A_NUMBER = 3e-7


@dataclass(frozen=True, kw_only=True)
class TrainVectorsResult:
    out: str
    kind: str
    words: int
    dimensions: int
    passes: float  # over the corpus
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class AlignResult:
    out: str
    source_words: int
    target_words: int
    pairs: int  # in the dictionary; without one, the identically spelled words
    usable_pairs: int  # with a vector on both sides
    fitted_pairs: int  # those and the ones that refinement found
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class Candidate:
    word: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Translation:
    word: str
    candidates: list[Candidate]  # best first; none if the word has no vector


@dataclass(frozen=True, kw_only=True)
class TranslateResult:
    retrieval: str
    translations: list[Translation]


@dataclass(frozen=True, kw_only=True)
class EvaluateAlignmentResult:
    retrieval: str
    p_at_1: float
    p_at_5: float
    coverage: float  # the share of the dictionary's source words that were scored
    words: int  # scored: source words that have a vector, and a translation with one
    seen_words: int  # scored words that the alignment was given a right translation of
    pairs: int
    usable_pairs: int


def train_vectors(
    corpus: Paths,
    *,
    out: str | PathLike[str],
    options: TrainVectorsOptions | None = None,
    text_field: str | None = None,
    overwrite: bool = False,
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

    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import start_run
    from lmgraft.vectors.files import write_vectors
    from lmgraft.vectors.train import fit_vectors, read_sentences

    with progress_display(progress) as show:
        run = start_run(options, started=started, progress=show)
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
    source: str | PathLike[str],
    target: str | PathLike[str],
    *,
    out: str | PathLike[str],
    dictionary: str | PathLike[str] | None = None,
    options: AlignOptions | None = None,
    overwrite: bool = False,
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

    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import Run
    from lmgraft.vectors.files import read_vectors
    from lmgraft.vectors.lexicon import align, dictionary_rows, identical_rows, save_lexicon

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


def translate_words(
    alignment: str | PathLike[str], words: str | Iterable[str], *, count: int = 5, retrieval: Retrieval = "csls"
) -> TranslateResult:
    """The `count` best target words for each source word, from a folder that `align_vectors` wrote."""
    words = [words] if isinstance(words, str) else list(words)
    require(count >= 1, "--count", count, "at least 1")
    _check_alignment(Path(alignment), retrieval)

    from lmgraft.vectors.lexicon import load_lexicon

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


def evaluate_alignment(
    alignment: str | PathLike[str], dictionary: str | PathLike[str], *, retrieval: Retrieval = "csls"
) -> EvaluateAlignmentResult:
    """How often one of a word's translations in `dictionary` is the best candidate, or among the best five."""
    _check_alignment(Path(alignment), retrieval)
    pairs = read_dictionary(Path(dictionary))

    from lmgraft.vectors.lexicon import known_translations, load_lexicon

    lexicon = load_lexicon(Path(alignment))
    usable = known_translations(lexicon, pairs, name=str(dictionary))
    right = set(usable.values())
    rows = sorted({row for row, _ in right})
    found = lexicon.translations(rows, 5, retrieval)[1].tolist()
    hits = [[(row, candidate) in right for candidate in best] for row, best in zip(rows, found, strict=True)]
    return EvaluateAlignmentResult(
        retrieval=retrieval,
        p_at_1=sum(hit[0] for hit in hits) / len(hits),
        p_at_5=sum(map(any, hits)) / len(hits),
        coverage=len({word for word, _ in usable}) / len({word for word, _ in pairs}),
        words=len(rows),
        seen_words=len({row for row, other in lexicon.given.tolist() if (row, other) in right}),
        pairs=len(pairs),
        usable_pairs=len(usable),
    )


def _holds_vectors(path: Path) -> bool:
    """The format has no room for a mark of ours, so its first line must do."""
    with open_bytes(path) as stream:
        return bool(re.fullmatch(rb"(\d+ \d+\n)?", stream.readline(100)))


def _check_alignment(folder: Path, retrieval: Retrieval) -> None:
    require_choice("--retrieval", retrieval, get_args(Retrieval))
    if not folder.exists():
        raise InputError(f"{folder} does not exist; check the path.")
    if (read_manifest(folder) or {}).get("kind") != KIND:
        raise InputError(f"{folder} is not an alignment; give a folder that `lmgraft vectors align` wrote.")
