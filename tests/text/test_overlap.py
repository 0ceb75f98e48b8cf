"""Copies are found by their word sequences. The texts are random, so that any long match is a planted one."""

import random
import textwrap

import pytest

from lmgraft.text.corpus import Corpus
from lmgraft.text.overlap import overlap

SCRIPTS = {
    "Latin": ("abcdefghijklmnopqrstuvwxyzæøå", 6, " "),
    "Thai": ("กขคงจฉชซญดตถทธนบปผพฟภมยรลวศสหอาเแ", 6, ""),
    "Han": ([chr(0x4E00 + n) for n in range(900)], 2, ""),
}


@pytest.fixture(params=SCRIPTS)
def sentences(request):
    letters, length, space = SCRIPTS[request.param]
    chance = random.Random(0)
    words = ["".join(chance.choices(letters, k=length)) for _ in range(3000)]

    def clause():
        return space.join(chance.choices(words, k=12))

    return lambda count: [f"{clause()}, 1999 {clause()}." for _ in range(count)]


def share(corpus, test):
    return overlap(Corpus.from_texts(corpus), [Corpus.from_texts(test)])[0]


def edited(lines, year=2024):
    return [line.replace(", 1999", f" {year}").capitalize() for line in lines]


@pytest.mark.parametrize("width", [30, 72, 100_000])
def test_a_copy_is_found_however_either_side_is_wrapped(sentences, width):
    seen, fresh = sentences(400), sentences(150)
    wrapped = textwrap.fill(" ".join(edited(seen[:50]) + fresh), width)
    assert share(seen, [wrapped]) == pytest.approx(0.25, abs=0.02)
    assert share([textwrap.fill(" ".join(seen), width)], edited(seen[:50]) + fresh) == pytest.approx(0.25, abs=0.005)


def test_the_same_text_overlaps_wholly_and_a_stock_phrase_is_no_overlap(sentences):
    seen = [*sentences(100), "Ja.", "***"]
    assert share(seen, seen[::-1]) == 1
    assert share(seen, [seen[0][: len(seen[0]) // 3] + " " + line for line in sentences(100)]) == 0
    assert share(seen, []) == share([], seen) == 0


def ends(corpus):
    """The last words, which tell a sentence from any other."""
    return {line[-12:] for line in corpus.lines()}


@pytest.mark.parametrize("versions", [2, 12])
def test_where_all_text_has_near_copies_those_of_validation_text_leave_training(sentences, versions):
    lines = sentences(600)
    corpus = Corpus.from_texts("\n".join(edited(lines, year)) for year in range(2000, 2000 + versions))
    split = corpus.split()
    assert len(ends(split.validation)) >= 5
    assert not ends(split.validation) & ends(split.train)
    assert 0.7 * corpus.size < split.train.size == len(split.train.text().encode())


def test_where_some_text_has_near_copies_they_all_stay_in_training(sentences):
    lines = sentences(2000)
    corpus = Corpus.from_texts(["\n".join(lines + edited(lines[::8]))])
    split = corpus.split()
    assert not ends(split.validation) & ends(split.train)
    assert sorted([*split.train.lines(), *split.validation.lines()]) == sorted(corpus.lines())
    assert split.train.size == len(split.train.text().encode())


def test_a_rewrapped_copy_does_not_cross_the_split(sentences):
    lines = sentences(800)
    split = Corpus.from_texts([" ".join(lines), textwrap.fill(" ".join(edited(lines)), 70)]).split()
    train, validation = ("".join(side.text().split()) for side in (split.train, split.validation))
    held = [end for line in lines if (end := "".join(line.split())[-20:]) in validation]
    assert len(held) > 20
    assert sum(end in train for end in held) <= len(held) / 10
    assert split.train.size == len(split.train.text().encode())


def test_a_corpus_of_one_template_still_splits():
    corpus = Corpus.from_texts(f"Sted {n} er en lille by i den nordlige del af landet." for n in range(3000))
    split = corpus.split()
    assert split.validation.size > 5000
    assert split.train.size + split.validation.size == corpus.size
