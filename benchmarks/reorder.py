"""The table of docs/reorder.md.

    python benchmarks/reorder.py DATA [COMTRANS]

DATA is a folder with the `transfer/` corpora, and COMTRANS the unpacked corpus of that name from NLTK's data.
Layers are kept in benchmarks/work/reorder/ and not made again. A minute of one core; COMTRANS adds
larger runs in French and German, and six minutes.
"""

import json
import sys
import time
from pathlib import Path

import lmgraft

WORK = Path(__file__).parent / "work" / "reorder"
TEST_PAIRS = 1_000


def split_comtrans(source: Path, name: str, *, backwards: bool = False) -> tuple[Path, Path]:
    """The last pairs are for testing. Any earlier pair with one of their targets is dropped."""
    lines, rows = source.read_text("latin-1").split("\n"), []
    for first, second, links in zip(lines[::3], lines[1::3], lines[2::3], strict=False):
        turned = " ".join("-".join(link.split("-")[::-1]) for link in links.split())
        rows.append((second, first, turned) if backwards else (first, second, links))
    held = {row[1].lower() for row in rows[-TEST_PAIRS:]}
    parts = {"train": [row for row in rows if row[1].lower() not in held], "test": rows[-TEST_PAIRS:]}
    for part, kept in parts.items():
        (WORK / f"{name}.{part}.tsv").write_text("".join("\t".join(row) + "\n" for row in kept), "utf-8")
    return WORK / f"{name}.train.tsv", WORK / f"{name}.test.tsv"


def trained(name: str, steps: int, corpus: Path | tuple[()] = (), aligned: Path | None = None) -> Path:
    kept = WORK / f"{name}.json"
    if not kept.exists():
        started, options = time.process_time(), lmgraft.TrainReordererOptions(steps=steps)
        result = lmgraft.train_reorderer(corpus, aligned=aligned, out=WORK / name, options=options, overwrite=True)
        seconds = time.process_time() - started
        kept.write_text(json.dumps({"sentences": result.sentences, "pairs": result.pairs, "cpu_seconds": seconds}))
    print(f"| {name}, {steps} steps: {kept.read_text()} |")
    return WORK / name


def print_scores(result: lmgraft.EvaluateReordererResult) -> None:
    scores = result.model, result.unchanged, result.bigram
    figures = [*(f"{each.kendall_tau:.3f}" for each in scores), *(f"{each.bleu:.3f}" for each in scores)]
    print(f"| {Path(result.text).name} | {result.sentences} | {' | '.join(figures)} |", flush=True)


def main() -> None:
    data = Path(sys.argv[1]) / "transfer"
    WORK.mkdir(parents=True, exist_ok=True)
    print("| Test | Sentences | Tau | Left alone | Bigram | BLEU | Left alone | Bigram |")

    few, test = (data / f"alignments/xlwa.en-es.{part}.tsv" for part in ("dev", "test"))
    for name, steps, corpus in ("en-es", 100, ()), ("en-es-with-text", 1000, data / "europarl/es.train.txt.gz"):
        print_scores(lmgraft.evaluate_reorderer(trained(name, steps, corpus, few), aligned=test))

    for comtrans in map(Path, sys.argv[2:]):
        train, test = split_comtrans(comtrans / "alignment-en-fr.txt", "en-fr")
        en_fr = trained("en-fr", 3000, aligned=train)
        for pairs in test, data / "alignments/hansards.en-fr.test.tsv":
            print_scores(lmgraft.evaluate_reorderer(en_fr, aligned=pairs))
        train, test = split_comtrans(comtrans / "alignment-de-en.txt", "en-de", backwards=True)
        print_scores(lmgraft.evaluate_reorderer(trained("en-de", 1500, aligned=train), aligned=test))
        fr = trained("fr", 3000, data / "text/fr.train.txt.gz")
        print_scores(lmgraft.evaluate_reorderer(fr, data / "text/fr.test.txt"))


if __name__ == "__main__":
    main()
