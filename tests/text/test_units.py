from functools import cache
from typing import get_args

import pytest
from hypothesis import example, given, settings, strategies as st
from tiny import ENGLISH

from lmgraft.text.units import grow_units, learn_units, new_spellings, plain_names, unknown_rate
from lmgraft.text.words import Unit

pytestmark = pytest.mark.parametrize("unit", get_args(Unit))
LINES = ENGLISH.splitlines() * 3
learned = cache(lambda unit: learn_units(unit, LINES))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(text=st.text() | st.text(" \n\tthe#▁‧,é中"))
@example(text="<0x41> ##the " + "é" * 300)
def test_any_text_comes_back_whole(unit, text):
    assert learned(unit).decode(learned(unit).encode(text)) == text


def test_learning_repeats_and_keeps_to_its_size(unit):
    first, again = (learn_units(unit, LINES, 600) for _ in range(2))
    assert first.backend.get_vocab() == again.backend.get_vocab()
    assert first.size <= 600


def test_growing_keeps_the_old_ids_and_shortens_the_new_text(unit):
    old, lines = learned(unit), ["Købmanden sælger æbler på søndag."] * 3
    grown = grow_units(unit, old, lines)
    assert old.backend.get_vocab().items() < grown.backend.get_vocab().items()
    assert len(grown.encode(lines[0])) < len(old.encode(lines[0]))
    assert grown.decode(grown.encode(lines[0])) == lines[0]
    for token, spelling in enumerate(new_spellings(old, grown), old.size):
        assert old.decode(spelling) == grown.decode([token])


def test_the_unknown_rate_counts_what_is_spelt_out(unit):
    expected = {"word": 1 / 5, "char": 1 / 22, "syllable": 1 / 7}.get(unit)  # The tre-e and øen ta-pe
    assert unknown_rate(unit, learned(unit), "The tree and øen\ntape\n") == expected


def test_names_are_distinct_and_free_of_spaces(unit):
    names = plain_names(unit, learn_units(unit, [*LINES, *["a ▁ b▁ # ## <s> \u2028x\ty ,z, 中 文"] * 3]))
    assert len(set(names)) == len(names) == len(" ".join(names).split())
    assert "<s>" not in names
