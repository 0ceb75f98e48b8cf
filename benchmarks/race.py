"""The race: a transfer beside the Trainer alone, FOCUS, WECHSEL, an LSTM and Kneser-Ney, on the whole scorecard.

    python benchmarks/race.py DATA [ROW...] [--minutes 10] [--bytes N] [--limit 500]

DATA is a folder with the `transfer/` and `abilities/` data. A ROW is a name such as SmolLM2/Danish/trainer, or a
pattern such as '*/French/ours*'; --list names them all. --bytes cuts every corpus, --limit is that of `evaluate`, and
--model NAME=FOLDER adds a model or replaces one. The rows `focus` and `wechsel` need their authors' packages:

    pip install entmax fastdist fasttext-community nltk numba print-on-steroids
    pip install --no-deps deepfocus wechsel

Each row runs in a process of its own, on an otherwise idle machine, and its wall time counts from that process's start
to the saved model. Scoring is not counted, nor are a peer's trials (race_peers.py). Rows are kept below
benchmarks/work/, and one that is there is not run again; after a change to lmgraft, add --again '*/ours*'. A row that
fails is named at the end, and the others go on. On two cores a row takes its minutes and about three more.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from command import DISTILGPT2, SMOLLM2, WORK, head, lmgraft
from race_report import tables

from lmgraft import read_corpus
from lmgraft.files.lines import read_lines

HERE = Path(__file__).parent
TEST_BYTES, ENGLISH_BYTES, PARALLEL_PAIRS = 30_000, 15_000, 5_000
# What the lmgraft command asks of glibc for itself, so that the peers gain from it too.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}
CORPORA = {"Danish": "europarl/da", "French": "text/fr", "Swahili": "text/sw", "Yoruba": "text/yo"}


@dataclass(frozen=True)
class Course:
    """What all the runners of one race share."""

    model: str
    corpus: str
    seconds: float
    tests: dict[str, str]  # the texts and the minimal pairs, by their columns' names
    meaning: dict  # the files of translations and topics
    limit: int
    parallel: str
    english: str  # for WECHSEL, as is the next
    dictionary: str


def course_of(model: str, language: str, arguments: argparse.Namespace, work: Path) -> Course:
    data, abilities, corpus = arguments.data / "transfer", arguments.data / "abilities", CORPORA[language]
    code = corpus[-2:]

    def cut(name: str, size: int = 10**9) -> str:
        return str(head(data / name, size, f"{work.name}/{name.replace('/', '-')}-{size}.txt"))

    def written(name: str, lines: list[str]) -> str:
        (work / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return str(work / name)

    tests = {"Corpus's kind": cut(f"{corpus}.test.txt", TEST_BYTES), "News": cut(f"ntrex/{code}.txt.gz", TEST_BYTES)}
    tests |= {"English": cut("ntrex/en.txt.gz", ENGLISH_BYTES), "BLiMP": str(abilities / "pairs/en-blimp.jsonl.gz")}
    if (pairs := abilities / f"pairs/{code}.jsonl.gz").exists():
        tests["Pairs"] = str(pairs)
    meaning = {
        "parallel": [f"{data}/ntrex/{each}.txt.gz" for each in ("en", code)],
        "labelled_train": f"{abilities}/topics/en.jsonl.gz",
        "labelled": f"{abilities}/topics/{code}.jsonl.gz",
    }
    pairs = [line.rstrip("\n") for line in read_lines(abilities / f"parallel/en-{code}.tsv.gz")][:PARALLEL_PAIRS]
    return Course(
        model=model,
        corpus=cut(f"{corpus}.train.txt.gz", arguments.bytes or 10**9),
        seconds=60 * arguments.minutes,
        tests=tests,
        meaning=meaning,
        limit=arguments.limit,
        parallel=written(f"en-{code}.tsv", pairs),
        english=cut("text/en.train.txt.gz"),
        dictionary=written("en-fr.txt", list(read_corpus(data / "dictionaries/wiktionary/en-fr.txt.gz").lines())),
    )


def scores(course: Course, model: object) -> dict:
    """By column: the score, and the ends of its interval."""
    flags = [f"--{'text' if file.endswith('.txt') else 'pairs'}={file}" for file in course.tests.values()]
    (result,) = lmgraft("evaluate", model, *flags, "--limit", course.limit)["results"]
    by_file = {task["file"]: [task["score"], task["low"], task["high"]] for task in result["tasks"]}
    return {"scores": {name: by_file[file] for name, file in course.tests.items()}}


def worker(script: str, job: str, course: Course, scratch: Path, **more: object) -> dict:
    """Run a function of a script beside this one, in a new process. That gets the time at which it was started."""
    request = {"job": job, "scratch": str(scratch), "started": time.monotonic(), **asdict(course), **more}
    environment = os.environ | KEEP_FREED_MEMORY | {"HF_DATASETS_CACHE": str(scratch / f"datasets-{job}")}
    subprocess.run([sys.executable, HERE / script, json.dumps(request)], stdout=sys.stderr, check=True, env=environment)
    return json.loads((scratch / "result.json").read_text())


def peer(course: Course, scratch: Path, *, method: str) -> dict:
    return worker("race_peers.py", "race", course, scratch, method=method) | scores(course, scratch / "model")


def ours(course: Course, scratch: Path, *flags: str, share: float = 1) -> dict:
    out, start = scratch / "model", time.monotonic()
    budget = ["--minutes", share * course.seconds / 60, "--no-report"]
    result = lmgraft("transfer", course.model, course.corpus, "--out", out, *budget, *flags)
    return {"seconds": time.monotonic() - start, "tokens": result["training"]["tokens"], "run": result} | scores(
        course, out
    )


def awd_lstm(course: Course, scratch: Path) -> dict:
    start = time.monotonic()
    lmgraft("train", "lstm", course.corpus, "--minutes", course.seconds / 60, "--out", scratch / "model")
    return {"seconds": time.monotonic() - start} | scores(course, scratch / "model")


def probe(job: str, of: str | None = None) -> Callable[[Course, Path], dict]:
    """`of` names the row whose model it reads."""

    def run(course: Course, scratch: Path) -> dict:
        folder = scratch.with_name(scratch.name.rpartition("_")[0] + f"_{of}") / "model"
        return worker("race_probes.py", job, course, scratch, folder=course.model if of == "untouched" else str(folder))

    return run


RUNNERS: dict[str, Callable[[Course, Path], dict]] = {
    "untouched": lambda course, scratch: scores(course, course.model),
    "ours": ours,
    "ours-third": partial(ours, share=1 / 3),
    "ours-parallel": lambda course, scratch: ours(course, scratch, "--parallel", course.parallel),
    "ours-replace": lambda course, scratch: ours(course, scratch, "--vocabulary", "replace"),
    **{method: partial(peer, method=method) for method in ("trainer", "mean", "focus", "wechsel")},
    "lstm": awd_lstm,
    "kneser-ney": probe("kneser_ney"),
    **{f"{of}-meaning": probe("meaning", of) for of in ("untouched", "ours", "ours-parallel", "trainer")},
    "ours-writing": probe("writing", "ours"),
    "ours-step": probe("step"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="*", default=["*"])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--bytes", type=int)
    parser.add_argument("--limit", type=int, default=500)
    parser.add_argument("--model", action="append", default=[], metavar="NAME=FOLDER")
    parser.add_argument("--again", action="append", default=[], metavar="ROW")
    parser.add_argument("--list", action="store_true")
    arguments = parser.parse_intermixed_args()
    models = {"SmolLM2": SMOLLM2, "distilgpt2": DISTILGPT2} | dict(each.split("=", 1) for each in arguments.model)
    every = [f"{model}/{language}/{runner}" for model in models for language in CORPORA for runner in RUNNERS]
    every = [name for name in every if "French" in name or "wechsel" not in name]  # its dictionary is French
    for pattern in arguments.rows + arguments.again:
        if not any(fnmatch(name, pattern) for name in every):
            parser.error(f"no row matches {pattern}; see --list")
    chosen = list(dict.fromkeys(name for pattern in arguments.rows for name in every if fnmatch(name, pattern)))
    if arguments.list:
        print(*chosen, sep="\n")
        return
    work = WORK / f"race-{arguments.minutes:g}-minutes-{arguments.bytes or 'all'}-bytes-{arguments.limit}-items"
    work.mkdir(parents=True, exist_ok=True)
    files, fetched, failed = {name: work / f"{name.replace('/', '_')}.json" for name in every}, set(), []
    for name in chosen:
        if files[name].exists() and not any(fnmatch(name, pattern) for pattern in arguments.again):
            continue
        print(f"== {name}", file=sys.stderr, flush=True)
        model, language, runner = name.split("/")
        course, scratch = course_of(models[model], language, arguments, work), files[name].with_suffix("")
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            if course.model not in fetched and not Path(course.model).exists():  # so that no time holds a download
                worker("race_probes.py", "fetch", course, scratch)
                fetched.add(course.model)
            files[name].write_text(json.dumps(RUNNERS[runner](course, scratch)))
        except subprocess.CalledProcessError:
            failed.append(name)
    print(tables({name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}))
    if failed:
        sys.exit("failed: " + ", ".join(failed))


if __name__ == "__main__":
    main()
