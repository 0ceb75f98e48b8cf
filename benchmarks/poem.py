"""The tables of docs/poem.md: scansion, metres, staged training, and what each model writes.

    python benchmarks/poem.py DATA [scansion|metres|stages|writing...]

DATA is a folder with the `italian/` data. Rows are kept in benchmarks/work/, and one that is there is not run again.
About 25 minutes on two cores.
"""

import os
import random
import re
import sys
from dataclasses import asdict
from functools import partial
from itertools import pairwise
from math import log
from pathlib import Path
from statistics import fmean
from textwrap import wrap

from command import SMOLLM2, WORK, head, kept, lines_file, lmgraft, print_header, print_row

from lmgraft import evaluate, read_corpus, scan_verses
from lmgraft.evaluation.text_metrics import distinct
from lmgraft.jobs.poetry.options import SELECT_SAMPLES
from lmgraft.jobs.poetry.reading import bare_words, one_apostrophe
from lmgraft.jobs.varieties.characters import Alphabet
from lmgraft.text.syllables import has_vowel, syllabifier

INFERNO = 34  # cantos, on which the rules were developed
POEM_ENDS = (66, 135, 202, 252, 336, 352, 398, 500, 528, 570, 586, 610, 730, 744, 758, 772, 786)  # in other-metres.tsv
PROSE_MINUTES, POET_MINUTES = 4, 2.5
POETS = {"LSTM": ["--steps", 1_500], "SmolLM2": ["--from", SMOLLM2, "--steps", 40]}
WRITERS = [("LSTM", 1), ("LSTM", 0.7), ("SmolLM2", 1)]  # and their temperatures
TERCETS, JUDGE = 10, "FacebookAI/xlm-roberta-base"
JUDGING = ("Petrarca", "Boccaccio", "Ariosto", "Tasso")  # families of Vulgaris
LETTERS = re.compile(r"[^\W\d_]+")


def cantos(data: Path) -> list[list[list[str]]]:
    found: list[list[list[str]]] = []
    for stanza in read_corpus(data / "commedia.txt"):
        if "•" in stanza.text:
            found.append([])
        else:
            found[-1].append(stanza.lines())
    return found


def scan(verses: list[str], language: str = "it", *, espeak: bool = False) -> list:
    return scan_verses(lines_file("scanned.txt", verses), language=language, espeak=espeak).verses


def damaged(verses: list[str]) -> list[str]:
    """Each with a word of two or more syllables added, and again with one removed."""
    chance, cut = random.Random(0), syllabifier("it")

    def is_long(word: str) -> bool:
        return sum(map(has_vowel, cut(word))) > 1

    pool, changed = [word for verse in verses for word in bare_words(verse) if is_long(word)], []
    for words in map(str.split, verses):
        at = chance.randrange(len(words) + 1)
        changed.append([*words[:at], chance.choice(pool), *words[at:]])
        if places := [at for at, word in enumerate(words) if is_long(word)]:
            at = chance.choice(places)
            changed.append(words[:at] + words[at + 1 :])
    return list(map(" ".join, changed))


def scansion(data: Path) -> dict:
    every = [[verse for stanza in canto for verse in stanza] for canto in cantos(data)]
    verses = [verse for canto in every[INFERNO:] for verse in canto]
    scanned = scan(verses)
    rows = (data / "commedia-stress.tsv").read_text("utf-8").splitlines()[sum(map(len, every[:INFERNO])) :]
    wanted = [set(map(int, row.split("\t")[1].split())) for row in rows]
    marked, spoken = (
        [(gold, set(verse.stresses)) for gold, verse in zip(wanted, each, strict=False)]
        for each in (scanned, scan(verses[: len(rows)], espeak=True))
    )
    faulty = damaged(verses)[::20]  # each among nine sound verses, so that the poem's metre is plain
    among = scan([line for at, each in enumerate(faulty) for line in (each, *verses[9 * at : 9 * at + 9])])[::10]
    pairs, first = [], 0
    for canto in every[INFERNO:]:
        pairs += [(first + at, first + at + 2) for at in range(len(canto) - 2) if at % 3 != 2]
        first += len(canto)
    chance = random.Random(0)
    drawn = scan([verse for _ in range(2_000) for verse in chance.sample(verses, 2)])
    petrarca, comedy = scan_verses(data / "petrarca-sonnets.txt"), scan_verses(data / "commedia.txt")
    sonnets = scan(list(read_corpus(data / "shakespeare-sonnets.txt").lines()), "en")
    return {
        "Accepted": fmean(verse.hendecasyllable for verse in scanned),
        "Damaged, refused": fmean(not verse.hendecasyllable for verse in among),
        "Every stress right": fmean(a == b for a, b in marked),
        "Every stress right, --espeak": fmean(a == b for a, b in spoken),
        "Stress F1": 2 * sum(len(a & b) for a, b in marked) / sum(len(a) + len(b) for a, b in marked),
        "Rhymes found": fmean(scanned[one].rhyme == scanned[other].rhyme for one, other in pairs),
        "Random pairs accepted": fmean(a.rhyme == b.rhyme for a, b in zip(drawn[::2], drawn[1::2], strict=True)),
        "Petrarca accepted": fmean(verse.hendecasyllable for verse in petrarca.verses),
        "Petrarca's sonnets named": fmean(poem.form == "sonetto" for poem in petrarca.poems),
        "Cantos named": fmean(poem.form == "terza rima" for poem in comedy.poems[INFERNO:]),
        "With a licence": fmean(bool(verse.licences) for verse in scanned),
        "With a guess": fmean(bool(verse.guessed) for verse in scanned),
        "Shakespeare, 10 syllables": fmean(verse.syllables == 10 for verse in sonnets),
        "Shakespeare, 9 to 11": fmean(9 <= verse.syllables <= 11 for verse in sonnets),
    }


def metres(data: Path) -> dict:
    """Each poem is scanned by itself, and so is each 40 lines of prose."""
    rows = [line.split("\t") for line in (data / "other-metres.tsv").read_text("utf-8").splitlines()]
    right: dict[str, list[bool]] = {}
    for first, last in pairwise((0, *POEM_ENDS)):
        lengths, verses = zip(*rows[first:last], strict=True)
        right.setdefault(lengths[0], []).extend(verse.syllables == int(lengths[0]) for verse in scan(list(verses)))
    row = {f"{length} syllables": fmean(each) for length, each in right.items()}
    chance, free = random.Random(0), []
    for _ in range(200):  # free verse: eight lines, each of 9, 10 or 11 syllables
        sizes = chance.choices((9, 10, 11), k=8)
        free += zip(sizes, scan([chance.choice([v for n, v in rows if n == str(size)]) for size in sizes]), strict=True)
    row["Mixed lengths"] = fmean(verse.syllables == size for size, verse in free)
    prose = " ".join(list(read_corpus(data / "modern-prose.txt.gz").lines())[::100])
    for width in (32, 38, 44):
        lines = wrap(prose, width)[:800]
        pages = [scan(lines[first : first + 40]) for first in range(0, len(lines), 40)]
        row[f"Prose at {width} columns"] = fmean(verse.hendecasyllable for page in pages for verse in page)
    return row


def split(data: Path) -> dict[str, list[list[str]]]:
    """The stanzas of 80, 10 and 10 cantos."""
    every = cantos(data)
    random.Random(0).shuffle(every)
    parts = {"train": every[:80], "valid": every[80:90], "test": every[90:]}
    return {name: [stanza for canto in part for stanza in canto] for name, part in parts.items()}


def split_files(data: Path) -> dict[str, Path]:
    return {
        name: lines_file(f"commedia-{name}.txt", ["\n".join([*each, ""]) for each in part])
        for name, part in split(data).items()
    }


def stages(data: Path) -> dict:
    """The prose stage is trained once, and both rows that have it go on from there."""
    files = split_files(data)
    prose, out = WORK / "poem-prose", ["--overwrite", "--out"]
    flags = ["--unit", "syllable", "--minutes", PROSE_MINUTES, *out, prose]
    plain = lines_file(
        "prose.txt", [line.replace("'", "’") for line in read_corpus(data / "modern-prose.txt.gz").lines()]
    )
    first = kept("poem-prose", partial(lmgraft, "train", "lstm", plain, *flags))
    other, rows = data / "dante-other.txt", {}
    for name, before in {
        "all": ["--from", prose, other],
        "comedy": [],
        "other": [other],
        "prose-only": ["--from", prose],
    }.items():
        flags = [
            "--valid",
            files["valid"],
            "--test",
            files["test"],
            "--minutes",
            POET_MINUTES,
            *out,
            WORK / f"poem-{name}",
        ]
        row = kept(f"poem-{name}-stages", partial(lmgraft, "poem", "train", *before, files["train"], *flags))
        earlier = first if prose in before else {"seconds": 0, "peak_gigabytes": 0}
        rows[f"{name}: validation"], rows[f"{name}: test"] = (
            row["stages"][-1]["validation_perplexity"],
            row["test_perplexity"],
        )
        peak = max(row["peak_gigabytes"], earlier["peak_gigabytes"])
        rows[f"{name}: cost"] = f"{row['seconds'] + earlier['seconds']:.0f} s, {peak:.1f} GB"
    return rows


def trained(name: str, data: Path) -> Path:
    """Both poets train on the Comedy alone."""
    files, out = split_files(data), WORK / f"poem-{name}"
    flags = [
        *POETS[name],
        "--valid",
        head(files["valid"], 4_000, "commedia-valid-head.txt"),
        "--overwrite",
        "--out",
        out,
    ]
    result = kept(f"poem-{name}-trained", partial(timed, "poem", "train", files["train"], *flags))
    print(f"{name}: {result['cpu_seconds']:.0f} CPU seconds,", result["stages"][-1])
    return out


def timed(*arguments: object) -> dict:
    start = sum(os.times()[:4])
    return lmgraft(*arguments) | {"cpu_seconds": sum(os.times()[:4]) - start}


def writing(data: Path) -> dict:
    """The judges have no part in either poet: a masked model, and the words and characters of other old authors."""
    real = [verse for stanza in split(data)["test"] for verse in stanza]
    texts, rows = {"Dante": real[: 3 * TERCETS + 1]}, {}
    for name, temperature in WRITERS:
        flags = [trained(name, data), "--tercets", TERCETS, "--temperature", temperature]
        written = kept(f"poem-{name}-at-{temperature}", partial(timed, "poem", "write", *flags))
        texts[f"{name} at {temperature}"] = list(filter(None, written["poems"][0]["text"].split("\n")))
        rows[f"{name} at {temperature}: CPU seconds"] = written["cpu_seconds"]
    flags = [trained("LSTM", data), "--method", "select", "--samples", SELECT_SAMPLES, "--keep", TERCETS]
    selected = kept("poem-selected", partial(timed, "poem", "write", *flags))
    texts["LSTM, select"] = [verse for poem in selected["poems"] for verse in poem["text"].split("\n")]
    others = [each.text for each in read_corpus(data / "vulgaris.jsonl.gz") if each.fields["family"] in JUDGING]
    lexicon = set(LETTERS.findall(" ".join([*others, read_corpus(data / "modern-prose.txt.gz").text()]).lower()))
    sample = as_judged("".join(random.Random(0).sample(others, len(others)))[:3_000_000]).lower()
    ngram = (alphabet := Alphabet.of(sample)).fit(sample, 7)
    for name, verses in texts.items():
        lines, scans = [as_judged(verse) for verse in verses], scan(verses)
        task = kept(f"poem-judged-{name}", partial(judged, lines))
        text, words = "\n".join([*lines, ""]).lower(), LETTERS.findall(" ".join(verses).lower())
        rows[f"{name}: sound"] = fmean(
            a.syllables == b.syllables == c.syllables == 11 and a.rhyme == c.rhyme
            for a, b, c in zip(scans[::3], scans[1::3], scans[2::3], strict=False)
        )
        rows[f"{name}: real words"] = fmean(word in lexicon for word in words)
        rows[f"{name}: n-gram's bits per byte"] = alphabet.nats(ngram, [text], "\n").sum() / log(2) / len(text.encode())
        rows[f"{name}: pseudo-bits per byte"] = "{score:.3f} ({low:.3f} to {high:.3f})".format(**task)
        rows[f"{name}: distinct-1"], rows[f"{name}: text"] = distinct(verses, 1), " / ".join(verses)
    return rows


def as_judged(text: str) -> str:
    """The judges' text is mostly typed with the plain apostrophe."""
    return one_apostrophe(text).replace("’", "'")


def judged(lines: list[str]) -> dict:
    return asdict(evaluate(JUDGE, text=lines_file("judged.txt", lines)).results[0].tasks[0])


def main() -> None:
    data, *names = sys.argv[1:]
    tables = {table.__name__: table for table in (scansion, metres, stages, writing)}
    for name in names or tables:
        print_header(name, "")
        for cells in kept(f"poem-{name}", partial(tables[name], Path(data, "italian"))).items():
            print_row(*cells)


if __name__ == "__main__":
    main()
