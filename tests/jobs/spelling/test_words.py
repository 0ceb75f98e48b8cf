from collections import Counter
from unicodedata import normalize

import pytest

from lmgraft import InputError, write_word_list
from lmgraft.jobs.spelling.letters import bare, cased_like, keys, letters, omissions
from lmgraft.jobs.spelling.lexicon import Lexicon
from lmgraft.jobs.spelling.word_files import read_words


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Ẹ̀kọ́ ṣé", "Eko se"),
        ("Blåbærgrød, Æ", "Blabaergrod, Ae"),
        ("cœur Straße łódź ışık", "coeur Strasse lodz isik"),
        ("anarâškielâ čáđa ŋ ɛɔɓɗƙ", "anaraskiela cada n eobdk"),
        ("Việt ёж ά", "Viet еж α"),
        ("हिन्दी 한국어 น้ำ ≠\n", "हिन्दी 한국어 น้ำ ≠\n"),
    ],
)
def test_a_plain_keyboard_loses_marks_and_special_letters_only(written, typed):
    assert bare(written) == typed


def test_a_word_is_found_by_each_habit():
    assert keys("blåbærgrød") == ["blabaergrod", "blaabaergroed", "blabargrod"]


@pytest.mark.parametrize(
    ("typed", "lost"), [("ẹ̀kọ́", 0), ("ẹkọ", 2), ("èkó", 2), ("eko", 4), ("éko", None), ("ek", None)]
)
def test_a_mark_may_be_missing_and_not_wrong(typed, lost):
    found = omissions(normalize("NFD", typed), letters("ẹ̀kọ́"))
    assert (None if found is None else len(found)) == lost


@pytest.mark.parametrize(
    ("typed", "word", "expected"),
    [("Ete", "été", "Été"), ("ETE", "été", "ÉTÉ"), ("İcin", "için", "İçin"), ("ha’u", "há'u", "há’u")],
)
def test_capitals_and_the_apostrophe_are_the_writers(typed, word, expected):
    assert cased_like(typed, word) == expected


def test_an_elided_word_stands_alone_and_a_glottal_stop_does_not_part_one():
    nouns = ["air", "eau", "ami", "an", "or", "os", "île", "âme", "art", "arc"]
    lexicon, text = Lexicon(Counter([*nouns, *(f"l'{noun}" for noun in nouns), "ha'u", "u"])), "L’été, ha'u"
    assert [text[start:end] for start, end in lexicon.spans(text)] == ["L’", "été", "ha'u"]
    assert (lexicon.counts["l'"], lexicon.counts["eau"]) == (10, 2)


COUNTS = {"på": 1200, "hånd": 30, "æble": 5, "Søren": 2}


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("w.tsv", "# Keyman\npå\t1200\nhånd\t30\ta note\næble\t5\nSøren\t2\n", "utf-8-sig"),
        ("w.csv", 'Ord;Antal\r\npå;1.200\r\n;\r\n"hånd";30\r\næble;5\r\nSøren;2\r\n', "utf-16"),
        ("w.csv", 'My words\nrank,word,count\n1,på,"1,200"\n2,hånd,30\n3,æble,5\n4,Søren,2\n', "utf-8"),
        ("w.csv", "på,1.2E+03\nhånd,30.0\næble,5\nSøren,2\nTotal,1237\n", "utf-8"),
        ("w.txt", "   1200 på\n     30 hånd\n      5 æble\n      2 Søren\n", "utf-8"),
        ("w.txt", normalize("NFD", "på 1200\nhånd 30\næble 5\nSøren 2"), "utf-8"),
    ],
)
def test_a_list_with_counts_is_read_as_people_save_it(name, text, encoding, tmp_path):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_words(tmp_path / name) == (COUNTS, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.txt", "på\nhånd\n\næble\nSøren\n"),
        ("w.csv", "word\npå\nhånd\næble\nSøren\n"),
        ("da.dic", "4\npå\nhånd/1,7\næble/AB po:noun\nSøren/M\n"),
        ("w.txt", "Søren, på www.hund.dk: 3x æble hånd (a@b.dk) 12 13\n"),
        ("w.jsonl", '{"text": "Søren på hånd æble"}\n'),
    ],
)
def test_so_are_plain_lists_and_corpora(name, text, tmp_path):
    (tmp_path / name).write_text(text, "utf-8")
    assert read_words(tmp_path / name)[0] == dict.fromkeys(COUNTS, 1)


def test_of_a_dictionary_the_side_is_taken_that_the_other_files_share(tmp_path):
    (tmp_path / "da-en.tsv").write_text("hånd\thand\næble\tapple\npå\ton\n", "utf-8")
    (tmp_path / "words.txt").write_text("på\n", "utf-8")
    assert read_words([tmp_path / "da-en.tsv", tmp_path / "words.txt"]) == ({"på": 2, "hånd": 1, "æble": 1}, [])
    counts, (warning,) = read_words(tmp_path / "da-en.tsv")
    assert set(counts) == {"hand", "apple", "on"}
    assert "second column" in warning


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("1\n2\n", "holds no words"), (None, "w.txt")])
def test_a_file_without_words_is_refused(text, cause, tmp_path):
    if text is not None:
        (tmp_path / "w.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_words(tmp_path / "w.txt")


def test_the_word_list_has_keymans_format_and_reads_back(tmp_path):
    corpus, out = tmp_path / "corpus.txt", tmp_path / "wordlist.tsv"
    corpus.write_text(normalize("NFD", 'Så går Åse, og så går ha\'u. "Så" #tag =sum ses Åse så'), "utf-8")
    assert write_word_list(corpus, out=out, min_count=2).words == 3
    comment, *rows = out.read_bytes().decode().split("\n")
    assert comment.startswith("#")
    assert (rows[0], sorted(rows[1:])) == ("så\t4", ["", "går\t2", "Åse\t2"])
    assert read_words(out)[0] == {"så": 4, "går": 2, "Åse": 2}
    write_word_list(corpus, out=out, overwrite=True)
    assert set(read_words(out)[0]) == {"så", "går", "Åse", "og", "ha'u", "ses"}


def test_the_word_list_replaces_no_input_and_no_file_of_the_users(tmp_path):
    for name in ("corpus.txt", "own.tsv"):
        (tmp_path / name).write_text("ord\n")
    for name, cause in [("corpus.txt", "replace an input"), ("own.tsv", "did not write it")]:
        with pytest.raises(InputError, match=cause):
            write_word_list(tmp_path / "corpus.txt", out=tmp_path / name, overwrite=True)
        assert (tmp_path / name).read_text() == "ord\n"
