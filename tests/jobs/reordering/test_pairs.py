import pytest

from lmgraft.errors import InputError
from lmgraft.jobs.reordering.pairs import in_source_order, read_pairs

ROWS = [
    ("the red wine , please", "Le vin rouge , merci", "0-0 2-1 1-2 3-3 4-4"),
    ("a naive idea", "une idée naïve", "0-0 1-2 2-1"),
    ('" yes " he said', '" oui " dit il', "0-0 1-1 2-2 3-4 4-3"),
]


def joined(separator, end="\n"):
    return "".join(separator.join(row) + end for row in ROWS)


@pytest.mark.parametrize(
    "content",
    [
        joined("\t").encode(),
        joined("\t", "\r\n\r\n").encode("utf-16"),
        ("My pairs\n\nEnglish\tFrench\tLinks\n" + joined("\t")).encode(),
        ("My pairs\t\t\n\t\t\nFor class\n" + joined("\t")).encode(),
        "".join("\t".join(row[::-1]) + "\n" for row in [("Source", "Target", "Links"), *ROWS]).encode(),
        joined(" ||| ").encode(),
        joined("\n").encode(),
        ("My pairs\n" + joined("\n", "\nno links\naucun lien\n\n")).encode(),
        "".join(f"{at}\t{line}" for at, line in enumerate(joined("\t").splitlines(True))).encode(),
        "".join(";".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in ROWS).encode(),
    ],
    ids=[
        "tabs",
        "windows",
        "header",
        "title",
        "named",
        "bars",
        "three lines",
        "some without links",
        "numbered",
        "spreadsheet",
    ],
)
def test_every_layout_gives_the_target_words_in_source_order(content, tmp_path):
    (path := tmp_path / "pairs.txt").write_bytes(content)
    pairs = read_pairs(path)
    assert [" ".join(pair.example.words) for pair in pairs] == [
        "le rouge vin , merci",
        "une naïve idée",
        '" oui " il dit',
    ]
    assert [" ".join(pair.example.ordered) for pair in pairs] == [row[1].lower() for row in ROWS]


def test_a_word_without_a_link_goes_with_the_next():
    # "water bottle": bouteille is 1, eau is 0.
    example = in_source_order(("bouteille", "d'", "eau", "!"), [(1, 0, True), (0, 2, True)])
    assert example.words == ("d'", "eau", "bouteille", "!")
    assert example.order == [2, 0, 1, 3]


def test_sure_links_overrule_possible_ones():
    assert in_source_order(("a", "b"), [(0, 0, True), (9, 0, False), (1, 1, False)]).words == ("a", "b")
    assert in_source_order(("a", "b"), [(9, 0, False), (1, 1, False)]).words == ("b", "a")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b\tc d\t1-1 2-2\n", "line 1: the link 2-2 points past .* count from 0"),
        ("a b .\tc d .\t0-0\na b .\tc d .\t0:0\n", "line 2: each row needs"),
        ("a\nb\n0-0\na\nb\n0:0\na\nb\n0-0\n", "line 9: each row needs"),
        ("Just a text.\nAnd more of it.\n", "no aligned pair .* each row needs"),
        ("a b .\tc d .\n", "no aligned pair"),
        ("", "no aligned pair"),
    ],
)
def test_a_faulty_file_is_named_with_its_line(content, message, tmp_path):
    (path := tmp_path / "pairs.tsv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_pairs(path)
