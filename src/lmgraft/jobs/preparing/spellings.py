"""Pointing out text that is spelt in more than one way. Nothing is changed: which way is right is the user's to say."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from unicodedata import name, normalize

import regex

from lmgraft.text.words import terms

TELLING = 6  # a line lacks a mark on purpose, if lines that use it would have this many in its length
LEAST_SHARE = 0.03

_MARK = regex.compile(r"[\u0300-\u036f\u05b0-\u05bc\u064b-\u0652]")
_WITH_APOSTROPHE = regex.compile(r"['’ʼʻꞌ‘´`](?<=(\b[\p{L}\p{M}]+).)([\p{L}\p{M}]+)")
_LOOK_ALIKES = [regex.compile(rf"\p{{{script}}}") for script in ("Latin", "Greek", "Cyrillic")]


def mixed_spellings(lines: Sequence[str]) -> list[str]:
    words = Counter(terms("\n".join(lines)))
    return [
        *_missing_marks([normalize("NFD", line) for line in lines], words),
        *_mixed_alphabets(words),
        *_mixed_apostrophes(lines),
    ]


def _missing_marks(lines: list[str], words: Counter[str]) -> Iterator[str]:
    total, lacking = sum(map(len, lines)), {}
    for mark, count in Counter(_MARK.findall("".join(lines))).items():
        rate = count / sum(len(line) for line in lines if mark in line)
        share = sum(len(line) for line in lines if mark not in line and rate * len(line) >= TELLING) / total
        if share >= LEAST_SHARE and count / rate >= LEAST_SHARE * total:
            lacking[mark] = share
    without = dict.fromkeys(map(ord, lacking))
    bare = {word: normalize("NFC", normalize("NFD", word).translate(without)) for word in words}
    twins = sorted((word for word in words if bare[word] != word), key=lambda w: -min(words[w], words[bare[w]]))
    if twins and words[bare[twins[0]]]:
        marks = ", ".join(name(mark).lower().removeprefix("combining ") for mark in sorted(lacking))
        pairs = ", ".join(f"{word} and {bare[word]}" for word in twins[:3] if words[bare[word]])
        share = max(lacking.values())
        yield f"at least {share:.0%} of the text lacks marks that the rest has ({marks}), as in {pairs}."


def _mixed_apostrophes(lines: Sequence[str]) -> Iterator[str]:
    """Where an apostrophe is a letter, each form of it makes another word."""
    text, spelt = "\n".join(lines).lower(), defaultdict[tuple[str, str], Counter[str]](Counter)
    for found in _WITH_APOSTROPHE.finditer(text):
        spelt[found[1], found[2]][found[1] + found[0]] += 1
    twins = sorted((forms for forms in spelt.values() if len(forms) > 1), key=lambda forms: -forms.total())
    if sum(forms.total() - max(forms.values()) for forms in twins) > max(len(text) / 3_000, 5):
        examples = ", ".join(" and ".join(form for form, _ in forms.most_common(2)) for forms in twins[:3])
        yield f"the apostrophe in a word is typed in several ways, as in {examples}."


def _mixed_alphabets(words: Counter[str]) -> Iterator[str]:
    mixed = Counter({w: n for w, n in words.items() if sum(bool(each.search(w)) for each in _LOOK_ALIKES) > 1})
    if mixed.total() > max(0.002 * words.total(), 5):
        examples = ", ".join(word for word, _ in mixed.most_common(3))
        share = mixed.total() / words.total()
        yield f"{share:.1%} of the words mix Latin, Greek or Cyrillic letters that look alike, as in {examples}."
