import pytest

from lmgraft.text.words import count_words, spaced, split_words, terms


def test_words_keep_their_marks_and_punctuation_stands_alone():
    assert split_words("Ọ̀rọ̀ l'été,\u00a0हिन्दी 中文 2020") == ["Ọ̀rọ̀", "l", "'", "été", ",", "हिन्दी", "中文", "2020"]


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
