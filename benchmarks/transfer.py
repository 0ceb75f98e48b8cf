"""The transfer table of docs/results.md: five languages with distilgpt2, and two small corpora with SmolLM2-135M.

    python benchmarks/transfer.py DATA [ROW...]
    python benchmarks/transfer.py --tiny

DATA is a folder with the `transfer/` corpora. Each row runs the command line with its defaults in a process of its
own, and is kept in benchmarks/work/; a row that is there already is not run again. About 85 minutes on two cores.
--tiny tries a machine out in under a minute, on a tiny random model and the package's sample, with no download.
"""

import runpy
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from command import DISTILGPT2, SMOLLM2, WORK, head, kept, lmgraft, print_header, print_row

from lmgraft.files.samples import sample_path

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


def measure(name: str, row: Row, data: Path) -> dict:
    corpus, tests = data / f"{row.corpus}.train.txt.gz", [data / f"{row.corpus}.test.txt"]
    if row.corpus_bytes:
        corpus = head(corpus, row.corpus_bytes, f"{name}.txt")
    if row.other_domain:
        tests.append(head(data / row.other_domain, OTHER_DOMAIN_BYTES, f"{name}.other.txt"))
    flags = ["--minutes", row.minutes, "--out", WORK / name, "--overwrite", *(f"--test={test}" for test in tests)]
    return lmgraft("transfer", row.model, corpus, *flags)


def measure_tiny() -> dict:
    save_model = runpy.run_path(str(Path(__file__).parents[1] / "tests/tiny.py"))["save_model"]
    with TemporaryDirectory() as folder:
        flags = ["--test", sample_path("da.test.txt"), "--steps", 200, "--out", Path(folder, "out")]
        return lmgraft("transfer", save_model("gpt2", Path(folder, "model")), sample_path("da.train.txt"), *flags)


def main() -> None:
    data, *names = sys.argv[1:]
    models = {"transferred": "Transferred", "untouched": "Untouched", "kneser_ney": "Kneser-Ney", "lstm": "LSTM"}
    print_header("Text", *models.values(), "Corpus", "Vocabulary", "Cores", "Tokens", "Time", "Memory")
    tiny = data == "--tiny"
    for name in ["Tiny"] if tiny else names or ROWS:
        result = measure_tiny() if tiny else kept(name, partial(measure, name, ROWS[name], Path(data) / "transfer"))
        facts = [f"{result['corpus']['train_bytes'] / 1e6:.2f} MB", result["plan"]["vocabulary"], result["cores"]]
        facts += [f"{result['training']['tokens'] // 1000}k", f"{result['seconds']:.0f} s"]
        facts += [f"{result['peak_gigabytes']:.1f} GB"]
        for label, test in zip([name, "other domain"], result["report"]["tests"], strict=False):
            print_row(label, *(test["bits_per_byte"][key] for key in models), *facts)
            facts = [""] * len(facts)


if __name__ == "__main__":
    main()
