"""The race: lmgraft against FOCUS, WECHSEL, mean of pieces, the Trainer alone, an LSTM and Kneser-Ney.

    pip install ".[all]" entmax fastdist fasttext-community nltk numba print-on-steroids scikit-learn
    pip install --no-deps deepfocus wechsel
    python benchmarks/race.py DATA [ROW...] [--minutes 10] [--bytes N]

DATA is a folder with the `transfer/` data. A ROW is a name such as Danish/focus, or a pattern such as 'French/*';
--list names them all. --minutes scales every budget, and --bytes cuts every corpus, to try the script out.

Each row runs in a process of its own, on an otherwise idle machine, and its wall time counts from that process's start
to the saved model. Scoring is not counted, nor are a peer's trials (race_peers.py). A peer's curve is scored during its
one run. Ours is made of whole runs with shorter budgets, each of them a finished model.

Rows are kept below benchmarks/work/, apart for each --minutes and --bytes, and one that is there is not run again.
After a change to lmgraft, add --again '*/ours*'. A row that fails is named at the end, and the others go on. The tables
(race.md) and the plot (race.svg) are written beside the rows. On two cores, Danish and French take
about 80 minutes each, SmolLM2 25, and 100kB and 1MB 20 each.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from command import DISTILGPT2, SMOLLM2, WORK, head, lmgraft
from race_report import SHARES, plot, tables
from transfer import OTHER_DOMAIN_BYTES

from lmgraft import load_model, read_corpus
from lmgraft.evaluation.bits import score

HERE = Path(__file__).parent
WHOLE, PLOTTED_BYTES = 10**9, 6_000
# What the lmgraft command asks of glibc for itself, so that the peers gain from it too.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}


@dataclass(frozen=True)
class Course:
    """What all the runners of one race share."""

    model: str
    corpus: str
    tests: list[str]  # in the corpus's domain, outside it, and the start of the first, which is for the plot
    seconds: float
    english: str
    dictionary: str


def courses(data: Path, work: Path, minutes: float, size: int | None) -> dict[str, Course]:
    def cut(name: str, most: int = WHOLE, *, share: int = 1) -> str:
        most = min(most, (size or WHOLE) // share)
        target = f"{work.name}/{name.replace('/', '-')}-{most}.txt"
        return str(WORK / target if (WORK / target).exists() else head(data / name, most, target))

    def course(corpus: str, other: str) -> Course:
        sizes = [(f"{corpus}.test.txt", WHOLE), (other, OTHER_DOMAIN_BYTES), (f"{corpus}.test.txt", PLOTTED_BYTES)]
        tests = [cut(name, most, share=20) for name, most in sizes]
        return Course(DISTILGPT2, cut(f"{corpus}.train.txt.gz"), tests, 60 * minutes, english, str(dictionary))

    english, dictionary = cut("text/en.train.txt.gz"), work / "en-fr.txt"
    dictionary.write_text(read_corpus(data / "dictionaries/wiktionary/en-fr.txt.gz").text(), encoding="utf-8")
    danish = course("europarl/da", "ntrex/da.txt.gz")
    return {
        "Danish": danish,
        "French": course("text/fr", "ntrex/fr.txt.gz"),
        "SmolLM2": replace(danish, model=SMOLLM2),
        "100kB": replace(danish, corpus=cut("europarl/da.train.txt.gz", 100_000), seconds=30 * minutes),
        "1MB": replace(danish, corpus=cut("europarl/da.train.txt.gz", 1_000_000), seconds=30 * minutes),
    }


def worker(script: str, job: str, course: Course, scratch: Path, **more: object) -> dict:
    """Run a function of a script beside this one, in a new process. That gets the time at which it was started."""
    request = {"job": job, "scratch": str(scratch), "started": time.monotonic(), **asdict(course), **more}
    environment = os.environ | KEEP_FREED_MEMORY | {"HF_DATASETS_CACHE": str(scratch / f"datasets-{job}")}
    command = [sys.executable, HERE / script, json.dumps(request)]
    subprocess.run(command, stdout=sys.stderr, check=True, env=environment)
    return json.loads((scratch / "result.json").read_text())


def peer(course: Course, scratch: Path, *, method: str) -> dict:
    return worker("race_peers.py", "race", course, scratch, method=method)


def ours(course: Course, scratch: Path, *, share: float = 1, vocabulary: str = "auto") -> dict:
    out, start = scratch / "model", time.monotonic()
    flags = ["--minutes", share * course.seconds / 60, "--vocabulary", vocabulary, "--no-report"]
    result = lmgraft("transfer", course.model, course.corpus, "--out", out, *flags)
    return finished(course, out, start) | {"tokens": result["training"]["tokens"], "plan": result["plan"]}


def awd_lstm(course: Course, scratch: Path) -> dict:
    start = time.monotonic()
    lmgraft("train", "lstm", course.corpus, "--minutes", course.seconds / 60, "--out", scratch / "model")
    return finished(course, scratch / "model", start)


def finished(course: Course, folder: Path, start: float) -> dict:
    seconds, model = time.monotonic() - start, load_model(folder)
    return {"seconds": seconds, "bits": [score(model, read_corpus(test).text()).bits_per_byte for test in course.tests]}


def control(course: Course, scratch: Path) -> dict:
    untrained = worker("race_probes.py", "untrained", course, scratch)["folder"]
    return ours(replace(course, model=untrained), scratch, share=SHARES["ours-third"], vocabulary="replace")


def rows() -> dict[str, Callable[[Course, Path], dict]]:
    found: dict[str, Callable[[Course, Path], dict]] = {}
    for race in ("Danish", "French"):
        found |= {f"{race}/{name}": partial(ours, share=share) for name, share in SHARES.items()}
        for method in ["trainer", "mean", "focus", *["wechsel"] * (race == "French")]:
            found[f"{race}/{method}"] = partial(peer, method=method)
        found[f"{race}/awd-lstm"] = awd_lstm
        found |= {f"{race}/{job}": partial(worker, "race_probes.py", job) for job in ("lstm", "kneser-ney")}
    found |= {f"Danish/{job}": partial(worker, "race_probes.py", job) for job in ("step", "writing")}
    found |= {"Danish/control": control, "SmolLM2/ours": ours, "SmolLM2/trainer": partial(peer, method="trainer")}
    for race in ("100kB", "1MB"):
        found |= {f"{race}/{mode}": partial(ours, vocabulary=mode) for mode in ("auto", "keep", "extend", "replace")}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="*", default=["*"])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--bytes", type=int)
    parser.add_argument("--again", action="append", default=[], metavar="ROW")
    parser.add_argument("--list", action="store_true")
    arguments, every = parser.parse_intermixed_args(), rows()
    for pattern in arguments.rows + arguments.again:
        if not any(fnmatch(name, pattern) for name in every):
            parser.error(f"no row matches {pattern}; see --list")
    chosen = [name for name in every if any(fnmatch(name, pattern) for pattern in arguments.rows)]
    if arguments.list:
        print(*chosen, sep="\n")
        return
    work = WORK / f"race-{arguments.minutes:g}-minutes-{arguments.bytes or 'all'}-bytes"
    work.mkdir(parents=True, exist_ok=True)
    races = courses(arguments.data / "transfer", work, arguments.minutes, arguments.bytes)
    files = {name: work / f"{name.replace('/', '-')}.json" for name in every}
    fetched, failed = set(), []
    for name in chosen:
        if files[name].exists() and not any(fnmatch(name, pattern) for pattern in arguments.again):
            continue
        print(f"== {name}", file=sys.stderr, flush=True)
        course, scratch = races[name.partition("/")[0]], files[name].with_suffix("")
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            if course.model not in fetched:  # so that no row's time holds a download
                worker("race_probes.py", "fetch", course, scratch)
                fetched.add(course.model)
            files[name].write_text(json.dumps(every[name](course, scratch)))
        except subprocess.CalledProcessError:
            failed.append(name)
        shutil.rmtree(scratch)
    results = {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}
    text = tables(results)
    (work / "race.md").write_text(text, encoding="utf-8")
    plot(results, work / "race.svg")
    print(text)
    if failed:
        sys.exit("failed: " + ", ".join(failed))


if __name__ == "__main__":
    main()
