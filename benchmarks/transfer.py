"""The transfer table of docs/results.md: five languages with distilgpt2, and two small corpora with SmolLM2-135M.

    python benchmarks/transfer.py DATA [ROW...]

DATA is a folder with the `transfer/` corpora. Each row runs the command line with its defaults in a process of its
own, and is kept in benchmarks/work/; a row that is there already is not run again. About 90 minutes on two cores.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from lmgraft import read_corpus

WORK = Path(__file__).parent / "work"
DISTILGPT2, SMOLLM2 = "distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M"
OTHER_DOMAIN_BYTES = 30_000


@dataclass(frozen=True)
class Row:
    model: str
    corpus: str
    minutes: float
    other_domain: str | None = None
    corpus_bytes: int | None = None  # from its start


ROWS = {
    "Danish": Row(DISTILGPT2, "europarl/da", 10, "ntrex/da.txt.gz"),
    "Finnish": Row(DISTILGPT2, "europarl/fi", 10, "pud/fi_pud-ud-test.conllu.gz"),
    "French": Row(DISTILGPT2, "text/fr", 10, "ntrex/fr.txt.gz"),
    "Russian": Row(DISTILGPT2, "text/ru", 10, "ntrex/ru.txt.gz"),
    "Swahili": Row(DISTILGPT2, "text/sw", 10, "ntrex/sw.txt.gz"),
    "Danish-110kB": Row(SMOLLM2, "europarl/da", 5, corpus_bytes=110_000),
    "Yoruba-110kB": Row(SMOLLM2, "text/yo", 5, corpus_bytes=110_000),
}


def head(source: Path, size: int, target: Path) -> Path:
    """Write the whole lines among the first `size` bytes of a corpus."""
    text = read_corpus(source).text().encode()[:size]
    target.write_bytes(text[: text.rindex(b"\n") + 1])
    return target


def measure(name: str, row: Row, data: Path) -> dict:
    corpus, tests = data / f"{row.corpus}.train.txt.gz", [data / f"{row.corpus}.test.txt"]
    if row.corpus_bytes:
        corpus = head(corpus, row.corpus_bytes, WORK / f"{name}.txt")
    if row.other_domain:
        tests.append(head(data / row.other_domain, OTHER_DOMAIN_BYTES, WORK / f"{name}.other.txt"))
    command = [sys.executable, "-m", "lmgraft", "transfer", row.model, corpus, "--minutes", str(row.minutes)]
    command += ["--out", WORK / name, "--overwrite", "--json", *(f"--test={test}" for test in tests)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    return json.loads(output) | {"peak_gigabytes": usage.ru_maxrss / 1e6, "cores": len(os.sched_getaffinity(0))}


def table_lines(name: str, result: dict) -> list[str]:
    run = f"{result['corpus']['train_bytes'] / 1e6:.2f} MB | {result['plan']['vocabulary']}"
    run += f" | {result['training']['tokens'] // 1000}k | {result['seconds']:.0f} s | {result['peak_gigabytes']:.1f} GB"
    lines = []
    for label, test, facts in zip([name, "other domain"], result["report"]["tests"], [run, " | " * 4], strict=False):
        bits = (test["bits_per_byte"][key] for key in ("transferred", "untouched", "kneser_ney", "lstm"))
        lines.append(f"| {label} | {' | '.join(f'{each:.3f}' for each in bits)} | {facts} |")
    return lines


def main() -> None:
    data, *names = sys.argv[1:]
    WORK.mkdir(exist_ok=True)
    print("| Text | Transferred | Untouched | Kneser-Ney | LSTM | Corpus | Vocabulary | Tokens | Time | Memory |")
    print("|---" * 10 + "|")
    for name in names or ROWS:
        kept = WORK / f"{name}.json"
        if not kept.exists():
            kept.write_text(json.dumps(measure(name, ROWS[name], Path(data) / "transfer")))
        print(*table_lines(name, json.loads(kept.read_text())), sep="\n", flush=True)


if __name__ == "__main__":
    main()
