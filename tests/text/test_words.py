import pytest

from lmgraft.text.languages import is_in
from lmgraft.text.words import count_words, known_words, spaced, split_words, terms, word_splitter


def test_words_keep_their_marks_and_punctuation_stands_alone():
    assert split_words("Ọ̀rọ̀ l'été,\u00a0हिन्दी 中文 2020") == ["Ọ̀rọ̀", "l'été", ",", "हिन्दी", "中文", "2020"]


@pytest.mark.parametrize(
    "words",
    [
        "ภาษา ไทย มี เสียง",
        "我们 今天 去 北京。 你 呢？",
        "私 は コーヒー を 2 杯",
        "ພາສາ ລາວ",
        "བོད་ ཡིག",
        "ሰላም፡ ለዓለም",
        "ꆈ ꌠ ꉙ",
    ],
)
def test_words_are_found_in_scripts_without_spaces(words):
    text = words.replace(" ", "")
    assert spaced(text) == spaced(words) == words
    assert count_words(text) == len(terms(text)) == len(words.split())


def test_an_invisible_space_parts_words():
    assert split_words("ខ្ញុំ\u200bស្រលាញ់") == ["ខ្ញុំ", "ស្រលាញ់"]


def test_an_apostrophe_between_letters_belongs_to_the_word():
    assert split_words("'Ng’ombe' t'anta col·legi 5'9") == ["'", "Ng’ombe", "'", "t'anta", "col·legi", "5", "'", "9"]
    assert known_words("d'Ivoire t'anta", {"t'anta"}.__contains__) == ["d", "'", "Ivoire", "t'anta"]


def test_an_elision_is_told_by_the_words_that_it_leans_on():
    nouns = [f"arbre{letter}" for letter in "abcdefghijkl"]
    split = word_splitter([f"un {noun} l'{noun} t'{noun[::-1]}" for noun in nouns])
    assert split("L'eau t'anta") == ["L", "'", "eau", "t'anta"]


@pytest.mark.parametrize(
    ("reply", "counts"), [("\ufffd", False), ("a\ufffd\ufffd b", False), ("...", False), ("42", True)]
)
def test_broken_characters_and_bare_signs_are_in_no_language(reply, counts):
    assert is_in(reply, "da") == counts
