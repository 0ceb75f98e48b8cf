import pytest
from hypothesis import given, settings, strategies as st

from lmgraft import InputError
from lmgraft.text.syllables import syllabifier
from lmgraft.text.units import grow_units, learn_units, unknown_rate

LINES = ["La luce dell’aurora scende sopra l’acqua.", "Nostra figliuola, quïete e maestà!"] * 2
TEXTS = st.text(st.sampled_from("aeiouàïqgschlrn ’'\n,ÉЖ🙂"), max_size=40) | st.text(max_size=20)


@pytest.mark.parametrize(
    "word",
    [
        "mez-zo",
        "no-stra",
        "ac-qua",
        "no-ia",
        "a-iu-to",
        "fi-gliuo-lo",
        "ma-e-stro",
        "del-l’al-tra",
        "quï-e-te",
        "cau-sa",
        "pas-so",
        "sem-pre",
        "Mac-chi-na",
    ],
)
def test_italian_is_cut_as_schoolbooks_have_it(word):
    assert syllabifier("it")(word.replace("-", "")) == word.split("-")


def test_english_is_cut_by_patterns_and_every_piece_has_a_vowel():
    assert syllabifier("en")("the winter strength, forgotten") == [
        "the",
        " win",
        "ter",
        " strength",
        ",",
        " for",
        "got",
        "ten",
    ]


@pytest.mark.parametrize("language", ["it", "en"])
@settings(derandomize=True, deadline=None, max_examples=60)
@given(text=TEXTS)
def test_any_text_comes_back_exactly(language, text):
    assert "".join(syllabifier(language)(text)) == text
    units = learn_units("syllable", LINES, language=language)
    assert units.decode(units.encode(text)) == text


@pytest.mark.parametrize(("language", "line"), [("it", LINES[0]), ("it", LINES[1]), ("en", "the winter is forgotten")])
def test_the_tokenizer_cuts_as_the_syllabifier_does(language, line):
    first = learn_units("syllable", ["uno due"] * 2, language=language)
    units = grow_units("syllable", first, [line] * 2, language=language)
    assert units.backend.encode(line).tokens == syllabifier(language)(" " + line)
    assert units.encode("uno due") == first.encode("uno due")
    assert unknown_rate("syllable", units, line, language) == 0 < unknown_rate("syllable", first, line, language)


def test_a_language_without_patterns_is_refused():
    with pytest.raises(InputError, match="no hyphenation patterns"):
        syllabifier("qq")
