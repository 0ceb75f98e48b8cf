"""`encoder train` and `encoder embed`."""

import re
import time
from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import get_args
from unicodedata import normalize

from lmgraft.errors import InputError, require, require_choice, require_utf8
from lmgraft.files.lines import open_bytes
from lmgraft.files.manifest import read_manifest, write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.encoder.options import EmbedResult, Kind, TrainEncoderOptions, TrainEncoderResult
from lmgraft.text.corpus import Paths, each_path, read_corpus

ENCODER, TAGGER = "encoder", "encoder-tagger"  # the kinds of folder; the second holds an encoder too
LARGEST_SAMPLE = 500_000_000  # bytes of a corpus
BYTES_A_MINUTE = 10_000_000  # more than two cores train on, and counted in a small share of it
SAVING_SECONDS = 0.5


def train_encoder(
    corpus: Paths,
    *,
    out: str | PathLike[str],
    options: TrainEncoderOptions | None = None,
    text_field: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> TrainEncoderResult:
    """Train a character-aware encoder of words and contexts on `corpus`."""
    started = time.monotonic()
    options, out = options or TrainEncoderOptions(), Path(out)
    text = read_corpus(corpus, text_field=text_field)
    check_output(out, overwrite=overwrite, inputs=text.paths)
    most = LARGEST_SAMPLE
    if options.minutes is not None and options.steps is None:
        most = min(max(round(options.minutes * BYTES_A_MINUTE), 100_000), most)
    split = text.sample(most, seed=options.seed).split(seed=options.seed)

    from lmgraft.jobs.encoder.pretraining import ROWS, WINDOW, pretrain
    from lmgraft.jobs.encoder.saved import save_encoder
    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import start_run

    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) as stage:
        run = start_run(options, started=started, progress=show)
        trained, history, words = pretrain(split, options, run.reserve(SAVING_SECONDS))
        save_encoder(trained, stage.folder)
        stage.untrained = run.starved.is_set()
        write_manifest(stage.folder, kind=ENCODER, options=asdict(options), inputs=text.paths)
    return TrainEncoderResult(
        out=str(out),
        parameters=sum(parameter.numel() for parameter in trained.encoder.parameters()),
        corpus_words=words,
        trained_words=history.step * ROWS * (WINDOW - 2),
        steps=history.step,
        seconds=run.seconds_used,
        validation_loss=history.best.validation,
    )


def embed(
    model: str | PathLike[str],
    text: Paths = (),
    *,
    out: str | PathLike[str] | None = None,
    kind: Kind = "word",
    neighbours: str | None = None,
    fill: str | None = None,
    top: int = 10,
    text_field: str | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> EmbedResult:
    """Write the vectors of `text` to a .vec or .npy file, list a word's `neighbours`, or `fill` the __ of a line."""
    require_choice("--kind", kind, get_args(Kind))
    require(top >= 1, "--top", top, "at least 1")
    folder_kind(model)
    paths = each_path(text)
    if bool(paths) != (out is not None) or not (paths or neighbours is not None or fill is not None):
        raise InputError('give a FILE and --out for its vectors, or --neighbours WORD, or --fill "a __ b".')
    require_utf8("--neighbours or --fill", f"{neighbours}{fill}")
    word, sides = normalize("NFC", neighbours or "").strip(), re.split("_{2,}", normalize("NFC", fill or ""))
    require(neighbours is None or bool(word), "--neighbours", neighbours, "a word")
    require(fill is None or len(sides) == 2, "--fill", fill, 'a line with one gap, as in "a __ b"')
    if out is not None:
        require(str(out).lower().endswith((".vec", ".vec.gz", ".npy")), "--out", str(out), "a .vec or .npy file")
        corpus = read_corpus(paths, text_field=text_field)
        output = OutputFiles(paths=[Path(out)], overwrite=overwrite, is_ours=_holds_rows)
        output.check(corpus.paths)

    from lmgraft.jobs.encoder import embedding
    from lmgraft.jobs.encoder.saved import load_encoder
    from lmgraft.models.hardware import choose_device

    trained, rows = load_encoder(Path(model), choose_device(device)), 0
    if out is not None:
        with output.staged() as [path]:
            rows = embedding.write_embeddings(trained, corpus, kind, path)
    return EmbedResult(
        out=None if out is None else str(out),
        rows=rows,
        dimensions=trained.encoder.dimensions(kind),
        neighbours=embedding.neighbours(trained, word, top) if word else [],
        fill=embedding.fillers(trained, sides[0], sides[1], top) if fill else [],
        warnings=uncut_warnings(corpus.lines() if paths else sides) if trained.tokenized else [],
    )


def uncut_warnings(lines: Iterable[str]) -> list[str]:
    """For an encoder that parts text at its spaces only."""
    words = list(islice((word for line in lines for word in line.split()), 2000))
    joined = [word for word in words if re.search(r"[^\W\d_]{4}[.,;:?!]$", word)]  # shorter ones may be abbreviations
    if len(joined) <= 0.01 * len(words):
        return []
    return [f"this encoder was trained with --tokenized, so {joined[0]!r} is one word; set punctuation off by spaces."]


def folder_kind(model: str | PathLike[str]) -> str:
    kind = (read_manifest(Path(model)) or {}).get("kind")
    if kind not in (ENCODER, TAGGER):
        raise InputError(f"{model} is not a folder that `lmgraft encoder train` wrote; give the --out of that command.")
    return kind


def _holds_rows(path: Path) -> bool:
    """Neither format has room for a mark of ours, so its start must do."""
    with open_bytes(path) as stream:
        return bool(re.match(rb"\d+ \d+\n|\x93NUMPY", stream.readline(100)))
