"""The tables of docs/vectors.md.

    python benchmarks/vectors.py DATA [TABLE...] [--dimensions N]

DATA is a folder with the `transfer/` data. The tables are `precision`, `kinds` and `memory`; the last aligns random
vectors of N dimensions in a process of its own. About a quarter of an hour of CPU time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from torch.nn.functional import normalize

from lmgraft.jobs.word_vectors.command import align_vectors, evaluate_alignment, train_vectors
from lmgraft.vectors.alignment import nearest, procrustes
from lmgraft.vectors.dictionary import read_dictionary
from lmgraft.vectors.files import read_vectors, write_vectors
from lmgraft.vectors.options import AlignOptions, TrainVectorsOptions
from lmgraft.vectors.table import WordVectors

TRAIN, TEST = "dictionaries/muse/en-fr.train.txt", "dictionaries/muse/en-fr.test.txt"
LARGE = 200_000  # words on each side
ALIGNMENTS = {
    "Default": (TRAIN, AlignOptions()),
    "`--no-refine`": (TRAIN, AlignOptions(refine=False)),
    "`--method least-squares`": (TRAIN, AlignOptions(method="least-squares")),
    "No dictionary": (None, AlignOptions()),
}


def plain_procrustes(data: Path) -> float:
    """P@1 of the textbook method: the vectors as they come, words matched exactly, and nearest neighbours."""
    source, target = read_vectors(data / "vectors/en.vec.gz"), read_vectors(data / "vectors/fr.vec.gz")

    def rows(name: str) -> list[tuple[int, int]]:
        pairs = read_dictionary(data / name)
        return [(source.index[a], target.index[b]) for a, b in pairs if a in source.index and b in target.index]

    left, right = torch.tensor(rows(TRAIN)).T
    mapped, test = source.matrix @ procrustes(source.matrix[left], target.matrix[right]), set(rows(TEST))
    words = sorted({word for word, _ in test})
    found = nearest(normalize(mapped[words]), normalize(target.matrix))[1][:, 0].tolist()
    return len(test & set(zip(words, found, strict=True))) / len(words)


def precision(data: Path, work: Path) -> Iterator[str]:
    yield "| Alignment | CSLS P@1 | CSLS P@5 | Nearest P@1 | Words | Coverage |\n" + "|---" * 6 + "|"
    yield f"| Plain Procrustes | | | {plain_procrustes(data):.3f} | | |"
    vectors, out = (data / "vectors/en.vec.gz", data / "vectors/fr.vec.gz"), work / "en-fr"
    for name, (dictionary, options) in ALIGNMENTS.items():
        align_vectors(*vectors, dictionary=dictionary and data / dictionary, out=out, options=options, overwrite=True)
        csls, plain = (evaluate_alignment(out, data / TEST, retrieval=each) for each in ("csls", "nearest"))
        figures = f"{csls.p_at_1:.3f} | {csls.p_at_5:.3f} | {plain.p_at_1:.3f} | {csls.words:,} | {csls.coverage:.2f}"
        yield f"| {name} | {figures} |"


def kinds(data: Path, work: Path) -> Iterator[str]:
    """French vectors from novels, judged by how well the published English ones can be aligned with them."""
    yield "| Kind | Words | CPU time | CSLS P@1 | CSLS P@5 | Test words |\n" + "|---" * 6 + "|"
    for kind in ("skipgram", "cbow", "fasttext", "glove"):
        file, out, before = work / f"{kind}.vec", work / kind, time.process_time()
        trained = train_vectors(data / "text/fr.train.txt.gz", out=file, options=TrainVectorsOptions(kind=kind))
        seconds = time.process_time() - before
        align_vectors(data / "vectors/en.vec.gz", file, dictionary=data / TRAIN, out=out)
        score = evaluate_alignment(out, data / TEST)
        figures = f"{score.p_at_1:.3f} | {score.p_at_5:.3f} | {score.words}"
        yield f"| {kind} | {trained.words:,} | {seconds:.0f} s | {figures} |"


def memory(work: Path, dimensions: int) -> Iterator[str]:
    torch.manual_seed(0)
    matrix = torch.randn(LARGE, dimensions)
    for side in "ab":
        matrix = matrix @ torch.nn.init.orthogonal_(torch.empty(dimensions, dimensions))
        write_vectors(WordVectors([f"{side}{n}" for n in range(LARGE)], matrix), work / f"{side}.vec")
    del matrix
    for name, rows in {"train": range(5_000), "test": range(LARGE - 1_500, LARGE)}.items():
        (work / f"{name}.txt").write_text("".join(f"a{n}\tb{n}\n" for n in rows))
    yield f"| {LARGE:,} × {LARGE:,} words, {dimensions} dimensions | Wall time | CPU time | Memory |\n|---|---|---|---|"
    for command in (
        ["align", work / "a.vec", work / "b.vec", "--dictionary", work / "train.txt", "--out", work / "large"],
        ["evaluate", work / "large", "--dictionary", work / "test.txt"],
    ):
        start = time.monotonic()
        with subprocess.Popen([sys.executable, "-m", "lmgraft", "vectors", *command], stdout=sys.stderr) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed")
        times = f"{time.monotonic() - start:.0f} s | {usage.ru_utime + usage.ru_stime:.0f} s"
        yield f"| `{command[0]}` | {times} | {usage.ru_maxrss / 1e6:.1f} GB |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--dimensions", type=int, default=300)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data, work = arguments.data / "transfer", Path(folder)
        tables = {
            "precision": precision(data, work),
            "kinds": kinds(data, work),
            "memory": memory(work, arguments.dimensions),
        }
        for name in arguments.tables or tables:
            for line in tables[name]:
                print(line, flush=True)
            print()


if __name__ == "__main__":
    main()
