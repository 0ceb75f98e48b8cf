import pytest

from lmgraft import InputError
from lmgraft.jobs.encoder.sense_files import Word, read_keys, read_sense_text

XML = """<?xml version="1.0" encoding="{}"?>
<corpus><text><sentence>
<wf lemma="the" pos="DET">The</wf>
<instance id="é.t0" lemma="café_au_lait" pos="NOUN">café au lait</instance>
</sentence></text></corpus>
"""
UTF8 = XML.format("UTF-8")
CLEAN = [[Word("The", "the", "DET", None), Word("café au lait", "café_au_lait", "NOUN", "é.t0")]]


@pytest.mark.parametrize(
    "content",
    [
        UTF8.encode("utf-8-sig"),
        UTF8.replace("\n", "\r\n").encode("utf-16"),
        XML.format("ISO-8859-1").encode("latin-1"),
        UTF8.replace("é", "e\u0301").encode(),
        UTF8.replace(">café au ", ">\n  café au\n  ").replace("NOUN", "noun").encode(),
    ],
    ids=["mark", "utf-16", "latin-1", "decomposed", "wrapped"],
)
def test_xml_as_editors_save_it(tmp_path, content):
    (path := tmp_path / "prøve 1.data.xml").write_bytes(content)
    assert read_sense_text(path) == CLEAN


@pytest.mark.parametrize("keys", ["é.t0 a b", "\ufeffe\u0301.t0\ta \t b\r\n\r\n", "é.t0 a\nother c\né.t0 b\né.t0 a\n"])
def test_an_instance_has_the_senses_of_all_its_lines(tmp_path, keys):
    (path := tmp_path / "keys.txt").write_bytes(keys.encode())
    assert read_keys(path, CLEAN) == {"é.t0": ["a", "b"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (UTF8[:-20], "cut off or not XML"),
        (UTF8.replace("The", "R&D"), "line 3"),
        (UTF8.replace(' id="é.t0"', ""), "needs a lemma, and an id"),
    ],
    ids=range(3),
)
def test_broken_xml_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "a.xml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_sense_text(path)
