"""The tables of docs/poem.md: scansion, metres, staged training, and what each method and model writes.

    python benchmarks/poem.py DATA [scansion|metres|stages|writing|pretrained...]

DATA is a folder with the `italian/` data. Rows are kept in benchmarks/work/, and one that is there is not run again.
About 25 minutes on two cores.
"""

import random
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean, geometric_mean
from textwrap import wrap

from command import SMOLLM2, WORK, head, kept, lines_file, lmgraft, print_header, print_row

from lmgraft import load_model, read_corpus, scan_verses
from lmgraft.evaluation.text_metrics import distinct
from lmgraft.jobs.poetry.poet import load_poet
from lmgraft.jobs.poetry.reading import bare_words
from lmgraft.jobs.poetry.rhyme import rhymes
from lmgraft.jobs.poetry.scores import perplexity
from lmgraft.text.syllables import has_vowel, syllabifier

INFERNO = 34  # cantos, on which the rules were developed
POEM_ENDS = (66, 135, 202, 252, 336, 352, 398, 500, 528, 570, 586, 610, 730, 744, 758, 772, 786)  # in other-metres.tsv
PROSE_MINUTES, POET_MINUTES = 4, 2.5
TERCETS, SELECTED_FROM = 200, 2_000
POETS = {"LSTM": ["--steps", 1_500], "SmolLM2": ["--from", SMOLLM2, "--steps", 50]}
WRITERS = [("LSTM", 1), ("SmolLM2", 1), ("SmolLM2", 0.7)]  # and their temperatures
JUDGE, JUDGED = "FacebookAI/xlm-roberta-base", 10  # tercets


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
    start = time.monotonic()
    lmgraft("poem", "scan", data / "commedia.txt")
    seconds, scanned = time.monotonic() - start, scan(verses)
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
    drawn = scan([verse for _ in range(10_000) for verse in chance.sample(verses, 2)])
    petrarca = scan(list(read_corpus(data / "petrarca-sonnets.txt").lines()))
    sonnets = scan(list(read_corpus(data / "shakespeare-sonnets.txt").lines()), "en")
    return {
        "Accepted": fmean(verse.hendecasyllable for verse in scanned),
        "Damaged, refused": fmean(not verse.hendecasyllable for verse in among),
        "Every stress right": fmean(a == b for a, b in marked),
        "Every stress right, --espeak": fmean(a == b for a, b in spoken),
        "Stress F1": 2 * sum(len(a & b) for a, b in marked) / sum(len(a) + len(b) for a, b in marked),
        "Rhymes found": fmean(scanned[one].rhyme == scanned[other].rhyme for one, other in pairs),
        "Random pairs accepted": fmean(a.rhyme == b.rhyme for a, b in zip(drawn[::2], drawn[1::2], strict=True)),
        "Seconds": seconds,
        "Petrarca accepted": fmean(verse.hendecasyllable for verse in petrarca),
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


def writing(data: Path) -> dict:
    folder, parts = WORK / "poem-all", split(data)
    poet, model, rows = load_poet(folder), load_model(folder), {}
    copies = {tuple(bare_words(verse.lower())) for stanza in parts["train"] for verse in stanza}

    def written(*flags: object) -> list[list[str]]:
        return [poem["text"].split("\n") for poem in lmgraft("poem", "write", folder, *flags)["poems"]]

    for name, tercets in {
        "default": written("--samples", TERCETS),
        "select": written("--method", "select", "--samples", SELECTED_FROM, "--keep", TERCETS),
        "Dante": [stanza for stanza in parts["test"] if len(stanza) == 3][:TERCETS],
    }.items():
        scans, verses = [list(map(poet.scan, each)) for each in tercets], [verse for each in tercets for verse in each]
        rows[f"{name}: sound"] = fmean(
            [v.length for v in each] == [11] * 3 and rhymes(each[0], each[2]) for each in scans
        )
        rows[f"{name}: attested"] = fmean(
            word.lower() in poet.vocabulary for verse in verses for word in bare_words(verse)
        )
        rows[f"{name}: copied"] = sum(tuple(bare_words(verse.lower())) in copies for verse in verses)
        rows[f"{name}: distinct-2"] = distinct(verses, 2)
        rows[f"{name}: perplexity"] = geometric_mean(perplexity([each], model, "it") for each in tercets)
    start = time.monotonic()
    (chain,) = written("--tercets", 10)
    return rows | {"Seconds for ten tercets": time.monotonic() - start, "Those": " / ".join(chain)}


def pretrained(data: Path) -> dict:
    """Both poets train on the Comedy alone. The judge has no part in either."""
    files, rows = split_files(data), {}
    valid = head(files["valid"], 8_000, "commedia-valid-head.txt")
    real = [stanza for stanza in split(data)["test"] if len(stanza) == 3]
    written = {"Dante": random.Random(0).sample(real, JUDGED)}
    for name, flags in POETS.items():
        flags = [*flags, "--valid", valid, "--overwrite", "--out", WORK / f"poem-{name}"]
        trained = kept(f"poem-{name}-trained", partial(lmgraft, "poem", "train", files["train"], *flags))
        rows[f"{name}: validation perplexity"] = trained["stages"][-1]["validation_perplexity"]
    for name, temperature in WRITERS:
        flags = [WORK / f"poem-{name}", "--tercets", JUDGED, "--temperature", temperature]
        (poem,) = kept(f"poem-{name}-at-{temperature}", partial(lmgraft, "poem", "write", *flags))["poems"]
        written[f"{name} at {temperature}"] = [stanza.split("\n") for stanza in poem["text"].split("\n\n")]
    texts = {name: [verse for each in tercets for verse in each] for name, tercets in written.items()}
    # Modern Italian, which is what the judge knows, is mostly typed with the plain apostrophe.
    paths = [lines_file(f"judged-{name}.txt", [v.replace("’", "'") for v in each]) for name, each in texts.items()]
    (judged,) = lmgraft("evaluate", JUDGE, *(part for path in paths for part in ("--text", path)))["results"]
    for (name, verses), task in zip(texts.items(), judged["tasks"], strict=True):
        scans, words = scan(verses), [word.lower() for verse in verses for word in bare_words(verse)]
        rows[f"{name}: sound"] = fmean(
            a.syllables == b.syllables == c.syllables == 11 and a.rhyme == c.rhyme
            for a, b, c in zip(scans[::3], scans[1::3], scans[2::3], strict=True)
        )
        rows[f"{name}: scraps"] = sum(not has_vowel(word) and not word.startswith("’") for word in words)
        rows[f"{name}: pseudo-bits per byte"] = "{score:.3f} ({low:.3f} to {high:.3f})".format(**task)
        rows[f"{name}: distinct-1"], rows[f"{name}: distinct-2"] = distinct(verses, 1), distinct(verses, 2)
        rows[f"{name}: the first three"] = " / ".join(verses[:9])
    return rows


def main() -> None:
    data, *names = sys.argv[1:]
    tables = {table.__name__: table for table in (scansion, metres, stages, writing, pretrained)}
    for name in names or tables:
        print_header(name, "")
        for cells in kept(f"poem-{name}", partial(tables[name], Path(data, "italian"))).items():
            print_row(*cells)


if __name__ == "__main__":
    main()
