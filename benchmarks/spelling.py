"""The tables of docs/spelling.md: marks, slips and keystrokes beside the commonest form, SymSpell and Hunspell.

    python benchmarks/spelling.py DATA [LANGUAGE=MODEL...]

DATA is a folder with the `transfer/` data. It needs `pip install symspellpy chunspell`. A MODEL, such as a transfer to
that language's corpus, is compared with the n-gram on a smaller sample. Rows are kept in benchmarks/work/, and one that
is there is not run again. About 7 minutes of one core, and 4 more for a MODEL of 135 M parameters on each text.
"""

import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate, product
from pathlib import Path
from unicodedata import normalize

import numpy as np
from command import WORK, kept, print_header, print_row
from hunspell import Hunspell
from symspellpy import SymSpell, Verbosity

import lmgraft
from lmgraft.evaluation.task import Score, Share, compare
from lmgraft.jobs.spelling.completion import Prefixes
from lmgraft.jobs.spelling.letters import WORD, bare, cased_like, folded, letters
from lmgraft.jobs.spelling.lexicon import Lexicon
from lmgraft.jobs.spelling.tasks import KeystrokesSaved, commonest_forms, offered_by_frequency
from lmgraft.jobs.spelling.word_files import read_words

CORPORA = {"yo": "text/yo", "da": "europarl/da", "fr": "text/fr"}
TEXTS = ("held out", "news")
# Words to correct, and about how many to type.
FULL, SMALL = (10_000, 2_000), (400, 120)
FOR_HUNSPELL = 200  # slips; it is slow, and what it fixes does not depend on how many there are
SLIPS = {"many slips": 0.1, "few slips": 0.02}  # of the words in small letters that have three or more


def with_slips(lines: list[str], lexicon: Lexicon, share: float) -> list[str]:
    """A letter is dropped, added, replaced or swapped with the next; in one word of five, twice."""
    chance, counts = random.Random(0), Counter()
    for word, count in lexicon.counts.items():
        counts.update(dict.fromkeys(letters(word), count))
    alphabet = sorted(each for each, count in counts.items() if count > counts.total() / 2000 and each[0].isalpha())

    def edit(word: list[str]) -> list[str]:
        kind, other = chance.randrange(4), [chance.choice(alphabet)]
        at = chance.randrange(len(word) - (kind == 3))
        new, replaced = [([], 1), (other, 0), (other, 1), (word[at : at + 2][::-1], 2)][kind]
        return word[:at] + new + word[at + replaced :]

    def slip(found) -> str:
        word = list(letters(found[0]))
        if len(word) < 3 or not found[0].islower() or "'" in folded(found[0]) or chance.random() > share:
            return found[0]
        return normalize("NFC", "".join(edit(edit(word)) if chance.random() < 0.2 else edit(word)))

    return [WORD.sub(slip, line) for line in lines]


def symspell(lexicon: Lexicon) -> Callable[[str], str]:
    peer = SymSpell(max_dictionary_edit_distance=2)
    for word, count in lexicon.counts.items():
        peer.create_dictionary_entry(word, count)
    return lambda word: peer.lookup(word, Verbosity.TOP, include_unknown=True)[0].term


def hunspell(lexicon: Lexicon, language: str) -> Callable[[str], str]:
    """Its first suggestion of one word. It is told the letters by frequency, and which differ only in their marks."""
    characters, related = Counter("".join(lexicon.counts.elements())), defaultdict(set)
    for letter in {letter for word in lexicon.counts for letter in letters(word)}:
        related[bare(letter)].add(f"({normalize('NFC', letter)})")
    maps = [f"MAP {''.join(sorted(group))}" for group in related.values() if len(group) > 1]
    tried = "".join(character for character, _ in characters.most_common())
    rules = ["SET UTF-8", f"TRY {tried}", "NOSPLITSUGS", f"MAP {len(maps)}", *maps, ""]
    (WORK / f"{language}.aff").write_text("\n".join(rules), "utf-8")
    (WORK / f"{language}.dic").write_text("\n".join([str(len(lexicon.counts)), *lexicon.counts, ""]), "utf-8")
    peer = Hunspell(language, hunspell_data_dir=str(WORK), system_encoding="UTF-8")
    return lambda word: word if peer.spell(word) else next(iter(peer.suggest(word)), word)


def words_of(lines: list[str]) -> list[str]:
    return [word for line in lines for word in WORD.findall(line)]


def by_word(fix: Callable[[str], str], lines: list[str], lexicon: Lexicon) -> list[str]:
    parts = ([word[start:end] for start, end in lexicon.spans(word)] for word in words_of(lines))
    return ["".join(cased_like(part, fix(folded(part))) for part in word) for word in parts]


def matches(these: list[str], those: list[str]) -> list[int]:
    return [int(this == that) for this, that in zip(these, those, strict=True)]


class Language:
    def __init__(self, data: Path, name: str) -> None:
        self.name, self.corpus = name, data / f"{CORPORA[name]}.train.txt.gz"
        self.texts = {"held out": data / f"{CORPORA[name]}.test.txt", "news": data / f"ntrex/{name}.txt.gz"}

    @cache  # noqa: B019
    def lexicon(self) -> Lexicon:
        return Lexicon(read_words(self.corpus)[0])

    def ngram(self) -> Path:
        if not (out := WORK / f"spelling-{self.name}-ngram").exists():
            lmgraft.train("ngram", self.corpus, out=out, options=lmgraft.TrainOptions(arpa=False))
        return out

    def lines(self, text: str, words: int) -> list[str]:
        lines = list(lmgraft.read_corpus(self.texts[text]).lines())
        totals = accumulate(len(WORD.findall(line)) for line in lines)
        return [line for line, total in zip(lines, totals, strict=True) if total <= words]

    def corrections(self, text: str, model: Path | None, size: tuple[int, int]) -> dict:
        """For each measure, whether each word counts."""
        speller, lines = lmgraft.Speller(model or self.ngram(), self.corpus), self.lines(text, size[0])
        right, started = words_of(lines), time.process_time()

        def corrected(typed: list[str]) -> list[str]:
            return words_of(speller.correct("\n".join(typed)).lines)

        row = {"kept": matches(right, corrected(lines)), "restored": matches(right, corrected(list(map(bare, lines))))}
        for name, share in list(SLIPS.items())[: 1 + (size == FULL)]:
            typed = with_slips(lines, self.lexicon(), share)
            pairs = list(zip(matches(right, words_of(typed)), matches(right, corrected(typed)), strict=True))
            row[name] = [hit for was_right, hit in pairs if not was_right]
            row[f"kept among {name}"] = [hit for was_right, hit in pairs if was_right]
        return row | {"words a second": (3 + (size == FULL)) * len(right) / (time.process_time() - started)}

    def peers(self, text: str) -> dict:
        lexicon, lines = self.lexicon(), self.lines(text, FULL[0])
        right, fixes = words_of(lines), {"SymSpell": symspell(lexicon), "Hunspell": hunspell(lexicon, self.name)}
        row = {"restored": matches(right, words_of([commonest_forms(bare(line), lexicon) for line in lines]))}
        row["SymSpell kept"] = matches(right, by_word(cache(fixes["SymSpell"]), lines, lexicon))
        for name, share in SLIPS.items():
            pairs = list(zip(right, words_of(with_slips(lines, lexicon, share)), strict=True))
            slips = [(word, typed) for word, typed in pairs if word != typed]
            row[f"SymSpell {name}"] = [int(fixes["SymSpell"](typed) == word) for word, typed in slips]
            if "Hunspell" not in row:
                row["Hunspell"] = [int(fixes["Hunspell"](typed) == word) for word, typed in slips[:FOR_HUNSPELL]]
        return row

    def keystrokes(self, text: str, model: Path | None, size: tuple[int, int]) -> dict:
        speller, lines = lmgraft.Speller(model or self.ngram(), self.corpus), self.lines(text, FULL[0])
        task = KeystrokesSaved(text, lines, self.lexicon()).sample(round(size[1] * len(lines) / len(words_of(lines))))
        for first in ("", "a ", "("):  # each kind of place in a line
            speller.complete(first)
        seconds = []

        def offers(before: str, typed: str, word: str) -> bool:
            started = time.process_time()
            found = speller.complete(before + typed).suggestions
            seconds.append(time.process_time() - started)
            return word.replace("’", "'") in (each.replace("’", "'") for each in found)

        row = {"saved": task.saved(offers).counts.tolist(), "words": task.size}
        row["milliseconds"] = (1000 * np.quantile(seconds, [0.5, 0.95])).tolist()
        row["by frequency"] = task.saved(offered_by_frequency(Prefixes(self.lexicon()))).counts.tolist()
        if size == FULL and text == "news":
            alone = task.saved(lambda before, *rest: offers(before.rpartition("\n")[2], *rest))
            row["line alone"] = alone.counts.tolist()
        return row


def share(hits: list[int], *, missed: bool = False, digits: int = 1) -> str:
    score = Share.of([bool(hit) != missed for hit in hits])
    return "{:.{n}f} [{:.{n}f}, {:.{n}f}]".format(*(100 * each for each in (score.value, *score.interval)), n=digits)


def saved(counts: list) -> Score:
    return Score(counts=np.array(counts), size=len(counts))


def gain(score: Score, other: Score) -> str:
    low, high = 100 * np.quantile(score.resampled - other.resampled, [0.025, 0.975])
    return f"{100 * (score.value - other.value):+.1f} [{low:.1f}, {high:.1f}], {compare(score, other)}"


def print_tables(languages: list[Language]) -> None:
    rows = {}
    for each, text in product(languages, TEXTS):
        name = f"spelling-{each.name}-{text.replace(' ', '-')}"
        ours = kept(f"{name}-corrections", partial(each.corrections, text, None, FULL))
        ours |= kept(f"{name}-keystrokes", partial(each.keystrokes, text, None, FULL))
        rows[f"{each.name}, {text}"] = ours, kept(f"{name}-peers", partial(each.peers, text))
    print_header(
        "Text", "Words", "Commonest form", "Errors left", "Fewer", "Right words changed", "SymSpell", "Words/s"
    )
    for name, (ours, peers) in rows.items():
        errors = [share(row["restored"], missed=True, digits=2) for row in (peers, ours)]
        fewer = f"{1 - ours['restored'].count(0) / peers['restored'].count(0):.0%}"
        changed = [share(hits, missed=True, digits=2) for hits in (ours["kept"], peers["SymSpell kept"])]
        print_row(name, len(ours["kept"]), *errors, fewer, *changed, round(ours["words a second"]))
    for slips in SLIPS:
        print_header("Text", slips, "Hunspell", "SymSpell", "Fixed", "Over SymSpell", "Right words changed")
        for name, (ours, peers) in rows.items():
            hits = [peers["Hunspell"], peers[f"SymSpell {slips}"], ours[slips]]
            changed = share(ours[f"kept among {slips}"], missed=True, digits=2)
            print_row(name, len(hits[1]), *map(share, hits), gain(Share.of(hits[2]), Share.of(hits[1])), changed)
    print_header("Text", "Words", "By frequency", "Saved", "Gain", "From the line alone", "ms, median and 95%")
    for name, (ours, _) in rows.items():
        usual, own = saved(ours["by frequency"]), saved(ours["saved"])
        alone = gain(saved(ours["line alone"]), usual) if "line alone" in ours else ""
        times = "{:.1f}, {:.1f}".format(*ours["milliseconds"])
        print_row(name, ours["words"], usual.value, own.value, gain(own, usual), alone, times)


def print_comparison(language: Language, model: Path) -> None:
    print_header("Text", "Measure", "Size", "N-gram", model.name, "Gain")
    for text in TEXTS:
        name, rows = f"spelling-{language.name}-{text.replace(' ', '-')}-small", []
        for own, label in ((None, "ngram"), (model, model.name)):
            row = kept(f"{name}-{label}-corrections", partial(language.corrections, text, own, SMALL))
            rows.append(row | kept(f"{name}-{label}-keystrokes", partial(language.keystrokes, text, own, SMALL)))
        for key in ("restored", "kept", "many slips"):
            hits = [row[key] for row in rows]
            print_row(text, key, len(hits[0]), *map(share, hits), gain(Share.of(hits[1]), Share.of(hits[0])))
        scores = [saved(row["saved"]) for row in rows]
        print_row(text, "keystrokes saved", rows[0]["words"], *(each.value for each in scores), gain(*scores[::-1]))
        print_row(text, "ms, median and 95%", "", *("{:.0f}, {:.0f}".format(*row["milliseconds"]) for row in rows), "")
        print_row(text, "words corrected a second", "", *(round(row["words a second"]) for row in rows), "")


def main(data: str, *models: str) -> None:
    languages = {name: Language(Path(data, "transfer"), name) for name in CORPORA}
    print_tables(list(languages.values()))
    for name, model in (each.split("=", 1) for each in models):
        print_comparison(languages[name], Path(model))


if __name__ == "__main__":
    main(*sys.argv[1:])
