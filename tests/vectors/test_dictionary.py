import pytest

from lmgraft import InputError
from lmgraft.vectors import dictionary
from lmgraft.vectors.dictionary import read_dictionary, usable_pairs

PAIRS = [("dog", "chien"), ("dog", "clébard"), ("ice cream", "glace"), ("potato", "pomme de terre"), ("tea", "thé")]


def lines(template):
    return "".join(template.format(source, target, n=n) + "\n" for n, (source, target) in enumerate(PAIRS))


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "pairs.txt").write_bytes(text.encode(encoding))
        return read_dictionary(tmp_path / "pairs.txt")

    return read


@pytest.mark.parametrize(
    "text",
    [
        *map(lines, ["{}\t{}", "{},{}", "{};{}", "{} | {}", '"{}","{}"', '"{}" "{}"', "{} = {}", "{}    {}"]),
        *map(lines, ["{}\t{}\t0.{n}", "{n},{},{}", " {} ;{};;\r\n;;;", ",{},{}", "{}\t{}\tnoun"]),
        "source,target\n" + lines("{},{}"),
        "en\tfr\n" + lines("{}\t{}"),
        "Words for the trip\n\nEnglish;French\n" + lines("{};{}"),
        "word,class,translation,note\n" + lines("{},noun,{},seen {n} times"),
        "pos,english,french\n" + lines("x{n},{},{}"),
        "English;Example;French\n" + lines("{0};I saw the {0}.;{1}"),
        lines("n.\t{}\t{}"),
        "class,translation,word\n" + lines("noun,{1},{0}"),
        lines("{}\t{}") + "black cat\t\nsalt and pepper\t\n" * 5,
        "dog\tchien, clébard\nice cream\tglace\ncat\t\npotato\tpomme de terre\ntea\tthé\ntea\tthe\u0301",
        "dog,chien,clébard\nice cream,glace\npotato,pomme de terre\ntea,thé",
    ],
)
def test_every_layout_gives_the_same_pairs(read, text):
    assert read(text) == PAIRS


def test_a_spreadsheets_utf16_is_read(read):
    assert read(lines("{}\t{}"), "utf-16") == PAIRS


def test_single_words_may_be_separated_by_a_space(read):
    assert read("My list of words\ndog chien\n, ,\ntea thé\n") == [("dog", "chien"), (",", ","), ("tea", "thé")]


def test_the_commas_of_a_saying_do_not_separate_translations(read):
    assert read("yes, please\toui, merci\n") == [("yes, please", "oui, merci")]


def test_a_phrase_among_spaces_is_refused_rather_than_guessed(read):
    with pytest.raises(InputError, match="line 3: spaces alone do not show"):
        read(lines("{} {}"))


@pytest.mark.parametrize("text", ["\n", "dog\ncat\n", "source,target\n", "n,dog\nv,run\nn,tea", "dog\t\nice cream\t\n"])
def test_a_file_without_pairs_is_refused(read, text):
    with pytest.raises(InputError, match="holds no word pairs"):
        read(text)


def test_a_third_language_is_refused_rather_than_guessed(read):
    with pytest.raises(InputError, match=r"several columns of words .'english', 'german', 'french'"):
        read("English,German,French\n" + lines("{0},{0}chen,{1}"))


def test_a_list_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(dictionary, "MOST_LINES", 4)
    with pytest.raises(InputError, match="more than 4 lines"):
        read(lines("{}\t{}"))


def check(pairs):
    return usable_pairs(pairs, lambda word: word[0] in "en", lambda word: word[0] in "fn", name="list.txt")


GOOD = [(f"e{n}", f"f{n}") for n in range(30)]
NAMES = [(f"n{n}", f"n{n}") for n in range(100)]


def test_only_pairs_known_on_both_sides_are_usable():
    assert check([("e", "x"), *GOOD, ("x", "f"), ("f", "e")]) == GOOD


def test_swapped_columns_show_even_among_many_names():
    with pytest.raises(InputError, match="columns swapped: 100 of 130 pairs are usable, and 130 would be"):
        check([pair[::-1] for pair in GOOD] + NAMES)


def test_too_few_pairs_are_counted_by_side():
    with pytest.raises(InputError, match=r"too few usable pairs: 3 of 4.*4 have a known source word and 3 a known"):
        check([*GOOD[:3], ("e", "x")])
