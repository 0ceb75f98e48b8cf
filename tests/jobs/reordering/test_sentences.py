import pytest
from hypothesis import given, settings, strategies as st

from lmgraft.jobs.reordering.sentences import pieces, rewrite, split_sentences, tokenize


def texts(tokens):
    return [token.text for token in tokens]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('He said: "wait..."', 'He said : " wait ... "'),
        ("(3.14, peut-être)", "( 3.14 , peut-être )"),
        ("L’eau d'ici, l' air", "L’ eau d'ici , l' air"),
        ("Ọjọ́ हिन्दी।", "Ọjọ́ हिन्दी ।"),
    ],
)
def test_punctuation_and_known_elisions_stand_alone(line, expected):
    assert texts(tokenize(line, {"l'"})) == expected.split()


def test_sentences_end_at_stops_but_not_after_initials_or_before_lower_case():
    tokens = tokenize('J. Smith came, etc. and left. "Why?" « Oui ! » Fin')
    found = [" ".join(texts(sentence)) for sentence in split_sentences(tokens)]
    assert found == ["J . Smith came , etc . and left .", '" Why ? "', "« Oui ! »", "Fin"]


@settings(deadline=None, derandomize=True)
@given(st.text("lLaé'’.,«(-$1 \t\u00a0\u0301", min_size=1).filter(str.strip))
def test_an_unchanged_order_gives_the_line_back(line):
    tokens = tokenize(line, {"l'"})
    assert rewrite(line, tokens, range(len(tokens)), set()) == line.strip()


@pytest.mark.parametrize(
    ("line", "order", "expected"),
    [
        ("Rouge vin, merci.", [1, 0, 2, 3, 4], "Vin rouge, merci."),
        ("Paris voici", [1, 0], "Voici Paris"),
        ("ROUGE vin", [1, 0], "Vin ROUGE"),
        ("«Rouge vin»", [0, 2, 1, 3], "«Vin rouge»"),
        ("l'européenne union", [0, 2, 1], "l'union européenne"),
        ("vin Le", [1, 0], "Le vin"),
    ],
)
def test_capitals_and_spaces_follow_the_new_order(line, order, expected):
    assert rewrite(line, tokenize(line, {"l'"}), order, {"rouge", "vin", "voici"}) == expected


def test_pieces_are_even_and_lose_nothing():
    assert pieces("abcdefg", 3) == ["ab", "cd", "efg"]
    assert pieces("", 3) == []
