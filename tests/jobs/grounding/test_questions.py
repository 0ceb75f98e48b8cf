import pytest

from lmgraft import InputError
from lmgraft.jobs.grounding.questions import read_word_analogies

CLEAN = ": capitals\nAthen Grækenland Oslo Norge\n: family\nkonge dronning far mor\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "spørgsmål 1.txt").write_bytes(text.encode(encoding))
        found = read_word_analogies(path)
        words = [" ".join(found.labels["words"][at] for at in row) for row in found.analogies]
        return list(zip(found.properties, words, strict=True))

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", " \r\n\r\n"), "utf-16"),
        (CLEAN.replace(" ", "\xa0"), "utf-8-sig"),
        ("# three more words\n" + CLEAN.replace("\n", "\t\n"), "utf-8"),
        (
            "A;B;C;D\n: capitals;;;\nAthen;Grækenland;Oslo;Norge\n;;;\n: family;;;\nkonge;dronning;far;mor",
            "utf-8",
        ),
        ('": capitals",\n"Athen","Grækenland","Oslo","Norge"\n": family",,,\n"konge","dronning","far","mor"', "utf-8"),
    ],
    ids=range(5),
)
def test_word_analogies_as_people_save_them(read, text, encoding):
    assert read(text, encoding) == [("capitals", "Athen Grækenland Oslo Norge"), ("family", "konge dronning far mor")]


def test_a_header_under_a_title_gives_the_order_of_the_words(read):
    text = "Four words of title\n\nNotes,Target,Word 1,word2,word3\nseen,mor,konge,dronning,far\nseen,,,,\n"
    assert read(text) == [("analogies", "konge dronning far mor")]


@pytest.mark.parametrize("line", ["far mor søn", "New York\tUSA\tOslo"])
def test_a_line_of_three_is_refused(read, line):
    with pytest.raises(InputError, match="line 5: neither four words"):
        read(CLEAN + line)
