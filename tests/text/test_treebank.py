import gzip

import pytest
from shared_data import SHARED

from lmgraft.errors import InputError
from lmgraft.text.corpus import Document, read_corpus


def word(number, form, misc="_"):
    return "\t".join([number, form, *"_" * 7, misc]) + "\n"


OUI = "# text = Oui !\n" + word("1", "Oui") + word("2", "!") + "\n"
DU_PAIN = "".join(
    [
        *(word("1-2", "Du"), word("1", "De"), word("2", "le"), word("2.1", "elided")),
        *(word("3", "pain", "Gloss=bread|SpaceAfter=No"), word("4", "."), "\n"),
    ]
)


def test_sentences_come_from_comments_or_forms_and_newdoc_starts_a_document(tmp_path):
    (tmp_path / "a.conllu").write_text(f"# newdoc id = first\n{OUI}{DU_PAIN}# newdoc\n{OUI}# newdoc\n{OUI}")
    assert list(read_corpus(tmp_path / "a.conllu")) == [
        Document("Oui !\nDu pain.\n", {"id": "first"}),
        Document("Oui !\n"),
        Document("Oui !\n"),
    ]


@pytest.mark.parametrize("second", [OUI[:-8], DU_PAIN[:-8], "# text = Ou", "Just a line of prose.\n"])
def test_a_broken_sentence_is_named(tmp_path, second):
    (tmp_path / "a.conllu").write_text(OUI + second)
    with pytest.raises(InputError, match="sentence 2: cut off or not CoNLL-U"):
        read_corpus(tmp_path / "a.conllu").text()


@pytest.mark.skipif(not SHARED.exists(), reason="needs the data in ../shared")
def test_rebuilt_sentences_equal_a_real_treebanks_own_text(tmp_path):
    lines = gzip.decompress((SHARED / "data/transfer/pud/fr_pud-ud-test.conllu.gz").read_bytes()).decode().split("\n")
    (tmp_path / "a.conllu").write_bytes("\n".join(x for x in lines if not x.startswith("#")).encode())
    expected = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    assert list(read_corpus(tmp_path / "a.conllu").lines()) == expected
