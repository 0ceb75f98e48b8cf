"""The dry run beside the real one, a large model and large corpora.

    python benchmarks/scale.py DATA [forecast|large|corpora]...

DATA is a folder with the `transfer/` corpora. Finished rows are kept in benchmarks/work/.
"""

import random
import sys
from functools import partial
from pathlib import Path

from command import DISTILGPT2, SMOLLM2, WORK, head, kept, lmgraft, print_header, print_row

from lmgraft import read_corpus

DANISH = "europarl/da.train.txt.gz"


def transfer(name: str, *arguments: object) -> dict:
    return kept(name, lambda: lmgraft("transfer", *arguments, "--out", WORK / name, "--overwrite"))


def forecast(data: Path) -> None:
    print_header("Flags", "Forecast time", "Real time", "Forecast memory", "Real memory")
    for name, flags in {"full": "--steps 40", "lora": "--steps 30 --core lora --vocabulary keep"}.items():
        arguments = [SMOLLM2, data / DANISH, *flags.split(), "--no-report"]
        foreseen = kept(f"forecast-{name}", partial(lmgraft, "transfer", *arguments, "--dry-run"))
        real = transfer(f"real-{name}", *arguments)
        memory = foreseen["memory_bytes"] / 1e9, real["peak_gigabytes"]
        print_row(
            f"`{flags}`", *(f"{each['seconds']:.0f} s" for each in (foreseen, real)), *map("{:.1f} GB".format, memory)
        )


def large(data: Path) -> None:
    corpus = head(data / DANISH, 110_000, "large.txt")
    flags = ["--steps", 10, "--context", 128, "--batch-size", 2, "--no-report"]
    result = transfer("large", "HuggingFaceTB/SmolLM2-1.7B", corpus, *flags)
    print_header("Backbone", "Validation before", "After", "Time", "Memory")
    bits = result["training"]["untouched_bits_per_byte"], result["training"]["bits_per_byte"]
    print_row(result["plan"]["core"], *bits, f"{result['seconds']:.0f} s", f"{result['peak_gigabytes']:.1f} GB")


def corpora(data: Path) -> None:
    """No real corpus here is so large, so each line joins halves of two real French ones."""

    def measure(megabytes: int) -> dict:
        lines = [line.split() for line in read_corpus(data / "text/fr.train.txt.gz").lines()]
        path, choose = WORK / "spliced.txt", random.Random(0).choice
        with path.open("wb") as file:
            while file.tell() < megabytes * 1e6:
                first, second = choose(lines), choose(lines)
                file.write(" ".join([*first[: len(first) // 2], *second[len(second) // 2 :]]).encode() + b"\n")
        flags = ["--steps", 2, "--vocabulary", "replace", "--no-report", "--out", WORK / "spliced", "--overwrite"]
        return lmgraft("transfer", DISTILGPT2, path, *flags)

    print_header("Corpus", "Preparation", "Memory")
    for megabytes in (30, 300):
        result = kept(f"corpus-{megabytes}", partial(measure, megabytes))
        seconds = result["training"]["curve"][0]["seconds"]
        print_row(f"{megabytes} MB", f"{seconds:.0f} s", f"{result['peak_gigabytes']:.1f} GB")


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    WORK.mkdir(exist_ok=True)
    tables = {table.__name__: table for table in (forecast, large, corpora)}
    for name in names or tables:
        tables[name](Path(folder) / "transfer")
