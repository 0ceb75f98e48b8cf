import pytest

from lmgraft.errors import InputError
from lmgraft.text.bitexts import translation_units


def units(tmp_path, content, encoding="utf-8"):
    (path := tmp_path / "a.tmx").write_text(content, encoding)
    return list(translation_units(path))


def memory(first, second="Sted", header=""):
    sides = (
        f'<tuv xml:lang="fin"><note>Tarkista</note><seg>{first}</seg></tuv><tuv lang="DA-dk"><seg>{second}</seg></tuv>'
    )
    return f'\n<?xml version="1.0" encoding="utf-16"?><tmx>{header}<body><tu>{sides}</tu></body></tmx>'


@pytest.mark.parametrize(
    "segment",
    [
        'Avaa <g id="1">se <mrk>ovi</mrk></g><x id="2"/> nyt',
        "Avaa <bpt>&lt;b&gt;</bpt>se<ept>&lt;/b&gt;</ept> ovi<ph>&lt;br/&gt;</ph>nyt",
        "Avaa\n  se&#x1E;ovi nyt",
        "Avaa " + "<hi>" * 5_000 + "se ovi" + "</hi>" * 5_000 + " nyt",
    ],
    ids=["groups", "codes", "spaces", "deep"],
)
def test_a_segment_keeps_its_words_and_loses_its_codes(tmp_path, segment):
    (unit,) = units(tmp_path, memory(segment), "utf-16")
    assert (unit.sides, unit.asides) == ([("fi", "Avaa se ovi nyt"), ("da", "Sted")], ["Tarkista"])


def test_the_source_comes_first(tmp_path):
    (unit,) = units(tmp_path, memory("Paikka", header='<header srclang="da-DK"/>'))
    assert unit.sides == [("da", "Sted"), ("fi", "Paikka")]


def test_both_versions_of_xliff_give_their_segments_without_suggestions(tmp_path):
    first = """<xliff version="1.2"><file source-language="sr-Latn" target-language="sr-Cyrl"><body><group>
        <trans-unit><source>Da</source><target>Да</target><alt-trans><target>Не</target></alt-trans></trans-unit>
        </group></body></file></xliff>"""
    (unit,) = units(tmp_path, first)
    assert (unit.sides, unit.asides) == ([("sr-latn", "Da"), ("sr-cyrl", "Да")], ["Не"])
    second = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="fr" trgLang="br"><file><unit>
        <segment><source><pc id="1">Oui</pc></source><target>Ya</target></segment>
        <segment><source>Merci</source></segment></unit></file></xliff>"""
    assert [unit.sides for unit in units(tmp_path, second)] == [[("fr", "Oui"), ("br", "Ya")], [("fr", "Merci")]]


def test_a_file_that_is_cut_off_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.tmx is cut off"):
        units(tmp_path, memory("Paikka")[:-9])
