"""What is kept of a poet beside the model: the meter, how each word is said, and a fingerprint of every verse."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.jobs.poetry.prosody import prosody_of
from lmgraft.jobs.poetry.reading import Prosody, Reading, Said, Scansion, bare_words
from lmgraft.text.corpus import Corpus
from lmgraft.text.words import terms

POET = "poet.json"
FORMAT_VERSION = 1
LONGEST_LINE = 120  # characters; a longer one is prose
MOST_SCANNED = 5_000_000  # bytes of the poet's text
MOST_SYLLABLES = 24


@dataclass(frozen=True, kw_only=True)
class Poet:
    language: str
    meter: int
    words: dict[str, Reading]  # as they are written between spaces, with the reading that the poet uses most
    endings: dict[str, Reading]  # those that end a verse, as they are read there
    fingerprints: frozenset[str]  # of the lines of every stage

    @cached_property
    def prosody(self) -> Prosody:
        return prosody_of(self.language)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word.lower() for word in self.words)

    def scan(self, verse: str) -> Scansion:
        return self.prosody.scan(verse, self.meter)

    def with_words(self, words: Iterable[str]) -> "Poet":
        new = {word: _as_one_word(self.prosody.scan(word, None).words) for word in words}
        return replace(self, words=new | self.words)

    def has_written(self, verse: str) -> bool:
        return _fingerprint(verse) in self.fingerprints


def study(poems: Corpus, stages: Iterable[Corpus], language: str, earlier: Poet | None) -> Poet:
    prosody = prosody_of(language)
    verses = [line for line in poems.sample(MOST_SCANNED).lines() if len(line) <= LONGEST_LINE]
    lengths = Counter(prosody.scan(verse, None).length for verse in verses[:: len(verses) // 2000 + 1])
    meter = next((length for length, _ in lengths.most_common() if 2 <= length <= MOST_SYLLABLES), None)
    if meter is None:
        raise InputError(f"{poems.name} holds no verse; name the poet last, in a file with one verse a line.")
    words, endings = defaultdict[str, Counter[Reading]](Counter), defaultdict[str, Counter[Reading]](Counter)
    for verse in verses:
        written = bare_words(verse)
        scansion, start = prosody.scan(" ".join(written), meter), 0
        for number, word in enumerate(written, 1):
            parts = [said for said in scansion.words if start <= said.start < start + len(word)]
            start += len(word) + 1
            if parts and word.replace("’", "").isalpha():
                reading = _as_one_word(parts)
                words[word][reading] += 1 if scansion.length == meter else 0
                if number == len(written) and scansion.length == meter and reading.tonic:
                    endings[word][reading] += 1
    lines = (line for stage in stages for line in stage.lines() if len(line) <= LONGEST_LINE)
    return Poet(
        language=language,
        meter=meter,
        words={word: uses.most_common(1)[0][0] for word, uses in words.items()},
        endings={word: uses.most_common(1)[0][0] for word, uses in endings.items()},
        fingerprints=frozenset(map(_fingerprint, lines)).union(earlier.fingerprints if earlier else ()),
    )


def save_poet(poet: Poet, folder: Path) -> None:
    fields = {"format_version": FORMAT_VERSION, "language": poet.language, "meter": poet.meter}
    fields |= {"words": poet.words, "endings": poet.endings, "fingerprints": sorted(poet.fingerprints)}
    (folder / POET).write_text(json.dumps(fields, ensure_ascii=False), encoding="utf-8")


def load_poet(folder: Path) -> Poet:
    if not (folder / POET).is_file():
        raise InputError(
            f"{folder} is no folder that `poem train` wrote; run that first, or for another model add --verse."
        )
    try:
        fields = json.loads((folder / POET).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a newer lmgraft; upgrade lmgraft.")
        words, endings = (
            {word: Reading(*said)._replace(cuts=()) for word, said in fields[name].items()}
            for name in ("words", "endings")
        )
        return Poet(
            language=fields["language"],
            meter=int(fields["meter"]),
            words=words,
            endings=endings,
            fingerprints=frozenset(fields["fingerprints"]),
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{folder / POET} is damaged; copy it again, or run `poem train` anew.") from error


def _as_one_word(parts: list[Said]) -> Reading:
    """Such as l’altra, or quand’io."""
    first, last = parts[0].reading, parts[-1].reading
    syllables = sum(part.reading.syllables for part in parts) - sum(part.joined for part in parts[1:])
    stress = syllables - last.syllables + last.stress
    return last._replace(syllables=syllables, stress=stress, cost=0, opens=first.opens, cuts=())


def _fingerprint(verse: str) -> str:
    """Case, punctuation and spacing make no difference."""
    return blake2b("".join(terms(verse)).encode(), digest_size=8).hexdigest()
