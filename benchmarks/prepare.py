"""The tables of docs/prepare.md.

python benchmarks/prepare.py DATA quality
python benchmarks/prepare.py DATA speed --peer PYTHON    # of a venv with the packages that prepare_peer.py names
python benchmarks/prepare.py DATA memory --megabytes 100 1000
python benchmarks/prepare.py DATA transfer --steps 600
"""

import argparse
import json
import random
import re
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from command import DISTILGPT2, WORK, kept, lines_file, lmgraft, print_header, print_row

from lmgraft import prepare, read_corpus
from lmgraft.files.lines import zstd
from lmgraft.text.words import split_words

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import raw_material as wrap

TEXTS = {
    "Danish": "transfer/europarl/da.train.txt.gz",
    "Swahili": "transfer/text/sw.train.txt.gz",
    "Yoruba": "transfer/text/yo.train.txt.gz",
    "Hindi": "abilities/news/hi.txt.gz",
    "Thai": "abilities/news/th.txt.gz",
}
FOREIGN = ["transfer/pud/en_pud-ud-test.conllu.gz", "transfer/pud/fr_pud-ud-test.conllu.gz"]
MORE_FOREIGN = ["transfer/ntrex/en.txt.gz", "transfer/ntrex/fr.txt.gz"]
DOCUMENT_LINES, FOREIGN_SHARE, COPIED_SHARE = 12, 0.2, 0.15
MARKUP = re.compile(
    r"</?\w+[^<>]*>|&\w+;|\{\{|\[\[|'''|-->|\\u\d|thumb|caption|a cell|Jamii:|A (?:source|note|footnote)"
)


@dataclass(frozen=True)
class Material:
    documents: list[list[str]]
    sound: list[str]
    foreign: list[str]
    copies: dict[str, str]  # each copied line's near copy
    menu: list[str]


def changed(line: str, rng: random.Random) -> str:
    """With another number, without a comma or without a word, or as it is."""
    word = rng.choice([word for word in split_words(line) if len(word) > 1] or [""])
    other_number = re.sub(r"\d+", lambda found: str(int(found[0]) + 1), line, count=1)
    return " ".join(rng.choice([other_number, line.replace(",", "", 1), line.replace(word, "", 1), line]).split())


def material(data: Path, language: str, lines: int) -> Material:
    """Half of the foreign lines stand alone among sound ones, as do a third of the copies; the rest are documents."""
    rng = random.Random(0)
    sound = list(dict.fromkeys(read_corpus(data / TEXTS[language]).lines()))[-lines:]
    others = list(dict.fromkeys(read_corpus([data / name for name in FOREIGN + MORE_FOREIGN]).lines()))
    foreign = rng.sample(others, min(len(others), round(len(sound) * FOREIGN_SHARE / (1 - FOREIGN_SHARE))))
    own = [sound[at : at + DOCUMENT_LINES] for at in range(0, len(sound), DOCUMENT_LINES)]
    copied = rng.sample(own, round(COPIED_SHARE * len(own)))
    copies = {line: changed(line, rng) for document in copied for line in document}
    twins = [[copies[line] for line in document] for document in copied]
    alone = foreign[::2] + [line for twin in twins[::3] for line in twin]
    for line in alone:
        document = rng.choice(own)
        document.insert(rng.randrange(len(document) + 1), line)
    rest = foreign[1::2]
    documents = own + twins[1::3] + twins[2::3]
    documents += [rest[at : at + DOCUMENT_LINES] for at in range(0, len(rest), DOCUMENT_LINES)]
    rng.shuffle(documents)
    words = sorted({word for line in sound[:200] for word in split_words(line) if len(word) > 4})
    return Material(documents, sound, foreign, copies, [" ".join(rng.sample(words, 2)) for _ in range(6)])


def write(given: Material, folder: Path) -> int:
    """Deal the documents among the formats, and count the lines of menus and running heads that were added."""
    menu = given.menu
    formats = {
        "html": lambda lines: wrap.html(lines, menu),
        "warc.gz": lambda lines: wrap.warc(wrap.html(lines, menu)),
        "wet.gz": lambda lines: wrap.wet([*menu, *lines, " | ".join(menu)]),
        "pdf": lambda lines: wrap.pdf(lines, menu[0], rows=12),
        "xml": wrap.wiki,
        "tei.xml": wrap.tei,
        "jsonl.zst": lambda lines: zstd.compress(wrap.jsonl(lines)),
        "zip": lambda lines: wrap.zipped({"a.txt": "\n".join(lines).encode().decode("latin-1")}),  # mojibake
        **{name: getattr(wrap, name) for name in ("docx", "odt", "rtf", "epub", "srt", "vtt")},
    }
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    added = 0
    for number, (lines, suffix) in enumerate(zip(given.documents, cycle(formats), strict=False)):
        (folder / f"{number:05}.{suffix}").write_bytes(formats[suffix](lines))
        added += 2 * len(menu) if suffix in ("html", "warc.gz", "wet.gz") else 2 * (suffix == "pdf")
    return added


def prepared(data: Path, language: str, lines: int) -> tuple[Material, int, Path]:
    given, folder = material(data, language, lines), WORK / f"raw-{language}"
    added = write(given, folder)
    return given, added, Path(prepare(folder, out=folder.with_suffix(".jsonl"), overwrite=True).out)


def quality(data: Path, language: str) -> dict:
    """A line counts as kept only if every letter of it is. Of a line and its copy, either may be the one to stay."""

    def share(lines, holds):
        return sum(len(line.encode()) for line in lines if holds(line)) / sum(len(line.encode()) for line in lines)

    def count(line):
        return letters.count("".join(line.split()))

    def is_twice(line):
        copy = given.copies[line]
        inside = "".join(copy.split()) in "".join(line.split())
        return count(line) > 0 and count(copy) > inside

    given, added, out = prepared(data, language, 4_000)
    text = read_corpus(out).text()
    letters, source = "".join(text.split()), "\n".join(given.sound + given.foreign)
    left = sum(max(text.count(item) - source.count(item), 0) for item in given.menu)
    return {
        "bytes": len("\n".join(given.sound).encode()),
        "sound": share(given.sound, lambda line: count(line) or count(given.copies.get(line, line))),
        "foreign": 1 - share(given.foreign, count),
        "copies": 1 - share(given.copies, is_twice),
        "menus": 1 - left / added,
        "markup": max(len(MARKUP.findall(text)) - len(MARKUP.findall(source)), 0),
    }


def cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed(data: Path, peer: Path, name: str) -> dict:
    given, folder, script = (
        material(data, "Danish", 20_000),
        WORK / "speed",
        Path(__file__).with_name("prepare_peer.py"),
    )
    shutil.rmtree(folder, ignore_errors=True)
    (source := folder / "in" / name).parent.mkdir(parents=True)
    pages = (wrap.html(lines, given.menu) for lines in given.documents)
    source.write_bytes(wrap.warc(*pages) if "warc" in name else wrap.jsonl(*given.documents))
    labelled = [f"__label__ours {line}" for line in given.sound] + [f"__label__other {line}" for line in given.foreign]
    random.Random(0).shuffle(labelled)
    subprocess.run([peer, script, "train", lines_file("labelled.txt", labelled), folder], check=True)
    ours = [sys.executable, "-m", "lmgraft", "prepare", source, "--out", folder / "ours.jsonl", "--workers", 1]
    return {
        "bytes": sum(len(line.encode()) + 1 for lines in given.documents for line in lines),
        "ours": cpu_seconds(*ours),
        "datatrove": cpu_seconds(peer, script, "run", source, folder),
    }


def memory(data: Path, megabytes: int) -> dict:
    """Danish words in random order, so that nothing is a duplicate."""
    words, rng, source = read_corpus(data / TEXTS["Danish"]).text().split(), random.Random(0), WORK / "large.jsonl"
    with source.open("w", encoding="utf-8") as file:
        while file.tell() < megabytes * 1e6:
            text = "\n".join(" ".join(rng.choices(words, k=50)) for _ in range(DOCUMENT_LINES))
            file.write(json.dumps({"text": text}, ensure_ascii=False) + "\n")
    result = lmgraft("prepare", source, "--out", WORK / "large-prepared.jsonl", "--overwrite")
    for path in WORK.glob("large*.jsonl"):
        path.unlink()
    size = result["total"]["kept_bytes"] + sum(result["total"]["dropped_bytes"].values())
    return {"peak": result["peak_gigabytes"], "index": size * 8 / 12e9, "kept": result["total"]["kept_bytes"] / size}


def transfers(data: Path, steps: int) -> dict:
    """Swahili, scored on the news of another source."""
    given, _, out = prepared(data, "Swahili", 4_000)
    news = list(read_corpus(data / "transfer/ntrex/sw.txt.gz").lines())[:150]
    clean = [given.sound[at : at + DOCUMENT_LINES] for at in range(0, len(given.sound), DOCUMENT_LINES)]
    (WORK / "clean.jsonl").write_bytes(wrap.jsonl(*clean))
    scores = {}
    for name, corpus in {"clean": WORK / "clean.jsonl", "prepared": out}.items():
        model = WORK / f"prepare-{name}"
        lmgraft("transfer", DISTILGPT2, corpus, "--steps", steps, "--no-report", "--out", model, "--overwrite")
        scored = lmgraft("evaluate", model, "--text", lines_file("sw-news.txt", news))
        scores[name] = scored["results"][0]["bits_per_byte"]
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("table", choices=["quality", "speed", "memory", "transfer"])
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--steps", type=int, default=600)
    arguments = parser.parse_args()
    data = arguments.data
    if arguments.table == "quality":
        print_header("", "Sound text, kB", "Kept", "Foreign removed", "Copies removed", "Menus removed", "Markup left")
        for language in TEXTS:
            row = kept(f"prepare-{language}", lambda language=language: quality(data, language))
            shares = (f"{row[key]:.1%}" for key in ("sound", "foreign", "copies", "menus"))
            print_row(language, row["bytes"] // 1000, *shares, row["markup"])
    elif arguments.table == "speed":
        print_header("Input", "Text, MB", "CPU seconds", "datatrove's")
        for name in ("pages.warc.gz", "texts.jsonl"):
            row = kept(f"prepare-{name}", lambda name=name: speed(data, arguments.peer, name))
            print_row(name, f"{row['bytes'] / 1e6:.1f}", f"{row['ours']:.1f}", f"{row['datatrove']:.1f}")
    elif arguments.table == "memory":
        print_header("MB", "Largest process, GB", "Of it the index, GB", "Kept")
        for size in arguments.megabytes:
            row = kept(f"prepare-{size}MB", lambda size=size: memory(data, size))
            print_row(size, row["peak"], row["index"], f"{row['kept']:.3%}")
    else:
        row = kept(f"prepare-{arguments.steps}-steps", lambda: transfers(data, arguments.steps))
        print_header("Steps", "Clean original", "Prepared", "Difference")
        print_row(arguments.steps, row["clean"], row["prepared"], f"{row['prepared'] / row['clean'] - 1:+.1%}")


if __name__ == "__main__":
    main()
