"""The tables of docs/varieties.md: the periods of Vulgaris, and identification beside its peers.

    pip install ".[varieties]" fasttext-community
    python benchmarks/varieties.py DATA [ROW...]

DATA is a folder with the `analogies/`, `italian/`, `transfer/` and `varieties/` data. Rows are kept in
benchmarks/work/, and one that is there is not run again. About 25 minutes on two cores.
"""

import random
import sys
import time
from functools import partial
from pathlib import Path
from statistics import fmean
from unicodedata import combining, normalize

from command import WORK, kept, lines_file, lmgraft, print_header, print_row

from lmgraft import identify_varieties, read_corpus, train_identifier

STEPS = 1_500  # of each LSTM
TUNED_ON = 200  # the first lines of each variety's 500 in close-test, which are left out here
FAMILIES = ("dan nob nno swe isl fao", "bos hrv slv ces slk msa ind", "spa glg cat por zul xho ssw")
CLOSE = "varieties/close-train.tsv.gz"
IN_DSLCC = {"bs": "bos", "hr": "hrv", "id": "ind", "my": "msa"}
SOURCES = {name: f"analogies/tatoeba/tatoeba.{name}-eng.{name}" for name in ("dan", "por")}
SOURCES |= {"swe": "transfer/europarl/sv.test.txt", "spa": "transfer/europarl/es.test.txt"}
OUTSIDE = {
    "French": "transfer/ntrex/fr.txt.gz",
    "Italian": "transfer/pud/it_pud-ud-test.conllu.gz",
    "Russian": "transfer/ntrex/ru.txt.gz",
    "Swahili": "transfer/text/sw.test.txt",
}


def periods(name: str, *flags: object, data: Path) -> dict:
    out = ["--out", WORK / f"varieties-{name}", "--overwrite"]
    return lmgraft("varieties", "compare", data / "italian/vulgaris.jsonl.gz", "--by", "period", *out, *flags)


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


def svm(texts: list[str], labels: list[str]):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    weights = TfidfVectorizer(analyzer="char", ngram_range=(1, 6), sublinear_tf=True, min_df=2, lowercase=False)
    return make_pipeline(weights, LinearSVC()).fit(texts, labels)


def close_lines(data: Path, part: str) -> list[tuple[str, str]]:
    records = read_corpus(data / f"varieties/close-{part}.tsv.gz", text_field="2")
    pairs = [(record.fields["1"], record.text.strip()) for record in records]
    return pairs if part == "train" else [pair for at, pair in enumerate(pairs) if at % 500 >= TUNED_ON]


def other_lines(path: Path) -> list[str]:
    return list(read_corpus(path).lines())[TUNED_ON:]


def close_tests(data: Path) -> dict[str, list[list[tuple[str, str]]]]:
    """Each test's files, as labels with their lines. No source of theirs is that of close-train."""
    news = close_lines(data, "test")
    bare = [(label, "".join(each for each in normalize("NFD", text) if not combining(each))) for label, text in news]
    dslcc = [(IN_DSLCC[b], a) for a, b in zip(*labelled(data, "test"), strict=True) if b in IN_DSLCC]
    sources = [*dslcc, *((name, line) for name, path in SOURCES.items() for line in other_lines(data / path))]
    mixed = [[pair for pair in sources + bare if pair[0] == name][:300] for name in dict(news)]
    return {
        "NTREX": [news],
        "NTREX, a file for each variety": [[pair for pair in news if pair[0] == name] for name in dict(news)],
        "NTREX without accents": [bare],
        "DSLCC": [dslcc],
        "Mixed sources": [[pair for own in mixed for pair in own]],
    }


def close_identifier(data: Path) -> Path:
    kept("close", lambda: lmgraft("varieties", "train", data / CLOSE, "--out", WORK / "close", "--overwrite"))
    return WORK / "close"


def close(*, adapt: bool, data: Path) -> dict:
    row = {}
    for name, files in close_tests(data).items():
        paths = (lines_file("asked.txt", [text for _, text in pairs]) for pairs in files)
        found = [identify_varieties(close_identifier(data), path, adapt=adapt) for path in paths]
        wanted = [label for pairs in files for label, _ in pairs]
        labels = [label for each in found for label in each.labels]
        row |= {
            f"{name}: nearest": share([label for each in found for label in each.nearest], wanted),
            f"{name}: labels": share(labels, wanted),
            f"{name}: unknown": labels.count("unknown") / len(labels),
        }
    return row


def close_svm(*, data: Path) -> dict:
    labels, texts = map(list, zip(*close_lines(data, "train"), strict=True))
    peer, row = svm(texts, labels), {}
    for name, files in close_tests(data).items():
        wanted, lines = map(list, zip(*(pair for pairs in files for pair in pairs), strict=True))
        row[name] = share(peer.predict(lines).tolist(), wanted)
    return row


def left_out(*, data: Path) -> dict:
    """Every second variety in turn is missing from the training of its family, whose test lines are labelled."""
    train, test, row, known = close_lines(data, "train"), close_lines(data, "test"), {}, []
    for family in map(str.split, FAMILIES):
        wanted, lines = zip(*(pair for pair in test if pair[0] in family), strict=True)
        for name in family[::2]:
            table = lines_file("left-out.tsv", ["\t".join(pair) for pair in train if pair[0] in {*family} - {name}])
            train_identifier(table, out=WORK / "left-out", overwrite=True)
            found = identify_varieties(WORK / "left-out", lines_file("asked.txt", list(lines))).labels
            refused = [(label == name, answer == "unknown") for label, answer in zip(wanted, found, strict=True)]
            row[name] = fmean(is_refused for unseen, is_refused in refused if unseen)
            known += [is_refused for unseen, is_refused in refused if not unseen]
    return {"Mean": fmean(row.values()), "Known lines": fmean(known), **row}


def dslcc(*, data: Path) -> dict:
    found, wanted = ours(data, "identifier", *labelled(data, "train")), labelled(data, "test")[1]
    row = {"lmgraft": share(found["labels"], wanted), "lmgraft, never unknown": share(found["nearest"], wanted)}
    return row | {"Seconds to train": found["training"], "Lines a second": found["rate"]}


def dslcc_peers(*, data: Path) -> dict:
    import fasttext

    (texts, labels), (tests, wanted) = labelled(data, "train"), labelled(data, "test")
    lines = [f"__label__{label} {text}" for text, label in zip(texts, labels, strict=True)]
    random.Random(0).shuffle(lines)
    settings = {"minn": 2, "maxn": 5, "wordNgrams": 2, "dim": 32, "epoch": 25, "lr": 1.0, "thread": 2}
    model = fasttext.train_supervised(str(lines_file("fasttext.txt", lines)), verbose=0, **settings)
    return {
        "tf-idf SVM": share(svm(texts, labels).predict(tests).tolist(), wanted),
        "fastText": share([label.removeprefix("__label__") for (label,) in model.predict(tests)[0]], wanted),
    }


def unknown(*, data: Path) -> dict:
    """Texts in languages that close-train lacks."""
    answers = {name: identify_varieties(close_identifier(data), data / path).labels for name, path in OUTSIDE.items()}
    return {name: labels.count("unknown") / len(labels) for name, labels in answers.items()}


ROWS = {
    "ngram": partial(periods, "ngram"),
    "lstm": partial(periods, "lstm", "--model", "lstm", "--steps", STEPS),
    "conditioned": partial(
        periods, "conditioned", "--model", "lstm", "--steps", STEPS, "--condition", "author,family,kind"
    ),
    "close": partial(close, adapt=True),
    "close-fixed": partial(close, adapt=False),
    "close-svm": close_svm,
    "left-out": left_out,
    "dslcc": dslcc,
    "dslcc-peers": dslcc_peers,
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
