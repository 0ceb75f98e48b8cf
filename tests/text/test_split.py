from collections import Counter

import pytest
from hypothesis import given, settings, strategies as st

from lmgraft.errors import InputError
from lmgraft.text.corpus import Corpus


def numbered(start, stop):
    """Lines of 50 bytes."""
    return "".join(f"{n:049}\n" for n in range(start, stop))


@pytest.mark.parametrize(("lines", "expected"), [(200, 1_000), (2_000, 5_000), (20_000, 24_000)])
def test_validation_is_a_twentieth_within_its_bounds(lines, expected):
    size = Corpus.from_texts([numbered(0, lines)]).split().validation.size
    assert expected - 50 <= size <= expected


def test_small_documents_are_not_cut():
    texts = [numbered(n, n + 10) for n in range(0, 2000, 10)]
    split = Corpus.from_texts(texts).split()
    assert sorted(d.text for d in [*split.train, *split.validation]) == texts


def test_a_large_document_gives_blocks_from_all_over():
    split = Corpus.from_texts([numbered(0, 4000)]).split(max_validation_bytes=4_000)
    numbers = {int(line) for line in split.validation.lines()}
    assert 6 <= sum(n + 1 not in numbers for n in numbers) <= 8
    assert {n // 1000 for n in numbers} == {0, 1, 2, 3}


def test_the_seed_decides_the_split():
    corpus = Corpus.from_texts([numbered(0, 2000)])
    first, again, other = (corpus.split(seed=seed).validation.text() for seed in (0, 0, 1))
    assert first == again != other


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.randoms(use_true_random=True), st.integers(1, 400), st.floats(0, 0.7))
def test_each_line_stands_on_one_side_and_none_is_lost(random, per_document, stock_share):
    lines = [f"Bifald {random.randrange(9)}" if random.random() < stock_share else f"Sætning {n}" for n in range(800)]
    corpus = Corpus.from_texts("\n".join(lines[n : n + per_document]) for n in range(0, 800, per_document))
    split = corpus.split(seed=random.randrange(100))
    train, validation = list(split.train.lines()), list(split.validation.lines())
    assert validation
    assert set(train).isdisjoint(validation)
    assert Counter(train + validation) == Counter(lines)
    assert (split.lines, split.repeated_lines) == (800, 800 - len(set(lines)))
    assert split.train.size == len(split.train.text().encode())


@pytest.mark.parametrize("space", [" ", ""])
def test_one_huge_line_is_cut_inside(space):
    words = [f"語{n}" for n in range(20_000)]
    corpus = Corpus.from_texts([space.join(words)])
    split = corpus.split()
    assert split.validation.size == pytest.approx(corpus.size / 20, rel=0.05)
    assert split.train.size == len(split.train.text().encode())
    both = (split.train.text() + split.validation.text()).split()
    assert sorted(both) == sorted(words) if space else sorted("".join(both)) == sorted("".join(words))


def test_a_corpus_pasted_in_twice_still_splits_without_a_leak():
    split = Corpus.from_texts([numbered(0, 1000)] * 2).split()
    train, validation = Counter(split.train.lines()), Counter(split.validation.lines())
    assert not train.keys() & validation.keys()
    assert (len(train), set(train.values())) == (950, {2})
    assert (len(validation), set(validation.values())) == (50, {1})


@pytest.mark.parametrize("texts", [["Samme linje igen.\n" * 5000], ["Samme linje igen."] * 5000, ["Hej."], []])
def test_a_corpus_with_nothing_to_spare_is_refused(texts):
    with pytest.raises(InputError, match=r"names\.txt has too little different text"):
        Corpus.from_texts(texts, "names.txt").split()
