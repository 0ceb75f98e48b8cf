"""The table of docs/translate.md: chrF of SmolLM2-135M after a transfer on sentence pairs, beside its peers.

    python benchmarks/translation.py DATA ROW... [--rate RATE]

DATA is a folder with the `abilities/` and `transfer/` data. A ROW is LANGUAGE/BUDGET/METHOD, as in da/200k/lmgraft
or sw/30min/trainer:

    tables     copying, a word-for-word gloss by IBM Model 1, and the phrase table's draft; BUDGET is of no account
    lmgraft    the default transfer, as `translate` uses it
    plain      the same model without the phrase table, as other runtimes use it
    trainer    Hugging Face's Trainer on the same pairs, both ways, for as long

The tests are 150 of a file's last 400 pairs, and 60 sentences of NTREX news. The Danish file is sorted, so it is
shuffled first. Each run has one thread. Rows are kept below benchmarks/work/.
"""

import argparse
import json
import random
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from command import SMOLLM2, WORK, kept, lines_file, print_header, print_row
from ladder import budget_flags, timed

import lmgraft
from lmgraft.evaluation.task import some
from lmgraft.evaluation.translation import chrf, chrf_counts
from lmgraft.files.lines import read_lines
from lmgraft.jobs.grafting.phrase_extraction import aligned_phrases, phrase_tables
from lmgraft.models.phrase_table import words_of
from lmgraft.text.languages import language_name
from lmgraft.text.parallel import read_parallel

HELD_OUT, TESTED, NEWS = 400, 150, 60
COLUMNS = ["Into it", "Into English", "News into it", "News into English"]


def material(data: Path, code: str) -> tuple[list, Path, list[list]]:
    """The training pairs, their file, and the four tests."""
    pairs = read_parallel(data / f"abilities/parallel/en-{code}.tsv.gz")
    if code == "da":
        random.Random(1).shuffle(pairs)
    unseen = {side for pair in pairs[-HELD_OUT:] for side in pair}
    train = list(filter(unseen.isdisjoint, pairs))
    news = zip(
        *(map(str.strip, read_lines(data / f"transfer/ntrex/{each}.txt.gz")) for each in ("en", code)), strict=True
    )
    tests = some(pairs[-HELD_OUT:], TESTED), some(list(news)[:1000], NEWS)
    file = lines_file(f"en-{code}.tsv", list(map("\t".join, train)))
    return train, file, [[pair[::order] for pair in test] for test in tests for order in (1, -1)]


def ibm_gloss(pairs: list, texts: list[str]) -> list[str]:
    """Each word's likeliest translation, in its usual case. An unknown word is copied."""
    ids = {"": 0}
    split = [[[ids.setdefault(word.lower(), len(ids)) for word in words_of(side)] for side in pair] for pair in pairs]
    keys = np.concatenate([(np.array([0, *a]) * len(ids) + np.array(b)[:, None]).ravel() for a, b in split])
    widths = [len(a) + 1 for a, b in split for _ in b]
    (distinct, link), sighting = np.unique(keys, return_inverse=True), np.repeat(np.arange(len(widths)), widths)
    (sources, targets), chances, words = np.divmod(distinct, len(ids)), np.ones(len(distinct)), list(ids)
    for _ in range(8):
        counts = np.bincount(link, chances[link] / np.bincount(sighting, chances[link])[sighting])
        chances = counts / np.bincount(sources, counts)[sources]
    best = {words[sources[at]]: words[targets[at]] for at in np.argsort(chances)}
    spellings = Counter(word for _, text in pairs for word in words_of(text)[1:])
    usual = {word.lower(): word for word, _ in reversed(spellings.most_common())}
    lines = [" ".join(usual.get(new := best.get(word.lower(), word), new) for word in words_of(text)) for text in texts]
    return [line[:1].upper() + line[1:] for line in lines]


def scored(tests: list[list], translate) -> list[float]:
    """`translate` takes the texts, and 0 for English ones or else 1."""
    written = [translate([text for text, _ in test], at % 2) for at, test in enumerate(tests)]
    counts = (chrf_counts(each, [wanted for _, wanted in test]) for each, test in zip(written, tests, strict=True))
    return [round(100 * chrf(each.sum(0)), 1) for each in counts]


def measure(name: str, arguments: argparse.Namespace) -> dict:
    code, budget, method = name.split("/")
    (train, file, tests), ours = material(arguments.data, code), WORK / f"translator-{code}-{budget}"

    def network(folder: Path, way: str) -> list[float]:
        model, options = lmgraft.load_model(folder, precision="bf16"), lmgraft.TranslateOptions(way=way)
        return scored(
            tests,
            lambda texts, side: (
                lmgraft.translate_texts(model, texts, to=[code, "en"][side], options=options).translations
            ),
        )

    if method == "tables":
        sides, tables = (train, [pair[::-1] for pair in train]), phrase_tables(train, aligned_phrases(train))
        return {
            "copying": scored(tests, lambda texts, side: texts),
            "gloss": scored(tests, lambda texts, side: ibm_gloss(sides[side], texts)),
            "draft": scored(tests, lambda texts, side: list(map(tables[side].draft, texts))),
        }
    if not ours.exists():
        flags = "--parallel", file, *budget_flags(budget), "--no-report", "--out", ours, "--json"
        printed, seconds = timed("-m", "lmgraft", "transfer", SMOLLM2, *flags)
        kept(ours.name, lambda: json.loads(printed) | {"core_seconds": seconds})
    if method != "trainer":
        return {method: network(ours, "plain" if method == "plain" else "auto")}
    request = {"model": SMOLLM2, "pairs": str(file), "language": language_name(code), "out": f"{ours}-peer"}
    request |= {"seconds": kept(ours.name, dict)["core_seconds"], "rate": arguments.rate}
    timed(Path(__file__).with_name("ladder_peer.py"), json.dumps(request | {"context": 256, "batch_size": 2}))
    shutil.copy(ours / "translator.json", request["out"])  # for the languages' names, and to bound a loop
    return {method: network(Path(request["out"]), "plain")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="+")
    parser.add_argument("--rate", type=float, default=3e-4, help="the Trainer's")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    torch.set_num_threads(1)
    print_header("Row", *COLUMNS)
    for name in arguments.rows:
        found = kept(f"translation-{name.replace('/', '-')}", lambda name=name: measure(name, arguments))
        for label, figures in found.items():
            print_row(f"{name}: {label}", *map(str, figures))


if __name__ == "__main__":
    main()
