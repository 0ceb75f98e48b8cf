"""The tables of docs/varieties.md: the periods of Vulgaris, and identification on DSLCC beside its peers.

    pip install ".[varieties]" fasttext-community
    python benchmarks/varieties.py DATA [ROW...]

DATA is a folder with the `italian/` and `transfer/` data. Rows are kept in benchmarks/work/, and one that is there is
not run again. About 15 minutes on two cores.
"""

import random
import sys
import time
from functools import partial
from pathlib import Path
from statistics import fmean

from command import WORK, kept, lines_file, lmgraft, print_header, print_row

from lmgraft import identify_varieties, read_corpus

STEPS = 1_500  # of each LSTM
OUTSIDE = {
    "Danish": "transfer/europarl/da.test.txt",
    "French": "transfer/ntrex/fr.txt.gz",
    "Italian": "transfer/pud/it_pud-ud-test.conllu.gz",
    "Russian": "transfer/ntrex/ru.txt.gz",
    "Swahili": "transfer/text/sw.test.txt",
}


def periods(name: str, *flags: object, data: Path) -> dict:
    out = ["--out", WORK / f"varieties-{name}", "--overwrite"]
    return lmgraft("varieties", "compare", data / "italian/vulgaris.jsonl.gz", "--by", "period", *out, *flags)


def halves(*, data: Path) -> dict:
    """Of the compositions of the fourteenth century."""
    texts = [each.text for each in read_corpus(data / "italian/vulgaris.jsonl.gz") if each.fields["period"] == "XIV"]
    random.Random(0).shuffle(texts)
    return lmgraft("varieties", "compare", *(lines_file(f"half-{at}.txt", texts[at::2]) for at in (0, 1)))


def labelled(data: Path, part: str) -> tuple[list[str], list[str]]:
    records = list(read_corpus(data / f"italian/dslcc-{part}.tsv.gz", text_field="1"))
    return [record.text.strip() for record in records], [record.fields["2"] for record in records]


def share(found: list[str], wanted: list[str]) -> float:
    return fmean(map(str.__eq__, found, wanted))


def ours(data: Path, name: str, texts: list[str], labels: list[str]) -> dict:
    table = lines_file(f"{name}.tsv", list(map("\t".join, zip(texts, labels, strict=True))))
    flags = ["--by", 2, "--text-field", 1, "--out", WORK / name, "--overwrite"]
    trained = lmgraft("varieties", "train", table, *flags)
    start = time.monotonic()
    found = lmgraft("varieties", "identify", WORK / name, data / "italian/dslcc-test.tsv.gz")
    return found | {"training": trained["seconds"], "rate": len(found["labels"]) / (time.monotonic() - start)}


def dslcc(*, data: Path) -> dict:
    import fasttext
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    (texts, labels), (tests, wanted) = labelled(data, "train"), labelled(data, "test")

    def svm() -> list[str]:
        weights = TfidfVectorizer(analyzer="char", ngram_range=(1, 6), sublinear_tf=True, min_df=2, lowercase=False)
        return make_pipeline(weights, LinearSVC()).fit(texts, labels).predict(tests).tolist()

    def fast() -> list[str]:
        lines = [f"__label__{label} {text}" for text, label in zip(texts, labels, strict=True)]
        random.Random(0).shuffle(lines)
        settings = {"minn": 2, "maxn": 5, "wordNgrams": 2, "dim": 32, "epoch": 25, "lr": 1.0, "thread": 2}
        model = fasttext.train_supervised(str(lines_file("fasttext.txt", lines)), verbose=0, **settings)
        return [label.removeprefix("__label__") for (label,) in model.predict(tests)[0]]

    found = ours(data, "identifier", texts, labels)
    row = {"lmgraft": share(found["labels"], wanted), "lmgraft, never unknown": share(found["nearest"], wanted)}
    row |= {"tf-idf SVM": share(svm(), wanted), "fastText": share(fast(), wanted)}
    return row | {"Seconds to train": found["training"], "Lines a second": found["rate"]}


def unknown(*, data: Path) -> dict:
    """Trained without the label xx, which is for other languages, and then asked about those."""
    inside = [pair for pair in zip(*labelled(data, "train"), strict=True) if pair[1] != "xx"]
    found = ours(data, "identifier-without-xx", *map(list, zip(*inside, strict=True)))["labels"]
    other = [label == "xx" for label in labelled(data, "test")[1]]
    groups = {
        name: [label for label, is_other in zip(found, other, strict=True) if is_other == outside]
        for name, outside in (("The 13 varieties", False), ("DSLCC's other languages", True))
    }
    groups |= {
        name: identify_varieties(WORK / "identifier-without-xx", data / path).labels for name, path in OUTSIDE.items()
    }
    return {name: labels.count("unknown") / len(labels) for name, labels in groups.items()}


ROWS = {
    "ngram": partial(periods, "ngram"),
    "lstm": partial(periods, "lstm", "--model", "lstm", "--steps", STEPS),
    "conditioned": partial(
        periods, "conditioned", "--model", "lstm", "--steps", STEPS, "--condition", "author,family,kind"
    ),
    "halves": halves,
    "dslcc": dslcc,
    "unknown": unknown,
}


def main() -> None:
    data, *names = sys.argv[1:]
    for name in names or ROWS:
        row = kept(f"varieties-{name}", partial(ROWS[name], data=Path(data)))
        if "pld" not in row:
            print_header(name, *row)
            print_row("", *row.values())
            continue
        for matrix in ("pld", "plr"):
            print_header(f"{name}: {matrix}", *row["varieties"])
            for variety, values in zip(row["varieties"], row[matrix], strict=True):
                print_row(variety, *values)
        print(f"\n{row['seconds']:.0f} s, {row['peak_gigabytes']:.1f} GB")


if __name__ == "__main__":
    main()
