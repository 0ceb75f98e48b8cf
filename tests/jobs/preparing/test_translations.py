"""Files in two languages: which side goes into the corpus, and the pairs."""

import json
from pathlib import Path

import pytest
import raw_material as wrap

from lmgraft import read_corpus
from lmgraft.files.samples import sample_path
from lmgraft.text.parallel import read_parallel

DANISH = ["Færgen sejler ikke på søndag.", "Børnene er gået i skole.", "Det har regnet hele natten."]
GERMAN = [
    "Die Fähre fährt am Sonntag nicht.",
    "Die Kinder sind zur Schule gegangen.",
    "Es hat die ganze Nacht geregnet.",
]
ENGLISH = ["The ferry does not sail on Sunday.", "The children have gone to school.", "It has rained all night."]
TEXTS = {"da": DANISH, "de": GERMAN, "en": ENGLISH}


def memory(*codes):
    return wrap.tmx(zip(*(TEXTS[code] for code in codes), strict=True), codes)


def pairs(result):
    return [list(json.loads(row).items()) for row in Path(result.parallel).read_bytes().splitlines()]


def labelled(*codes):
    return [list(zip(codes, row, strict=True)) for row in zip(*(TEXTS[code] for code in codes), strict=True)]


@pytest.mark.parametrize("codes", [("en", "da"), ("da", "en")])
def test_the_side_that_is_not_english_is_the_corpus(run, codes):
    result, kept, dropped = run({"a.tmx": memory(*codes)})
    assert (kept, dropped, pairs(result)) == (DANISH, {"translation": ENGLISH}, labelled("en", "da"))
    assert read_parallel(result.parallel) == list(zip(ENGLISH, DANISH, strict=True))


@pytest.mark.parametrize("codes", [("de", "da"), ("da", "de")])
def test_without_english_a_sample_or_the_other_files_choose_the_side(run, codes):
    sample, expected = sample_path("da.test.txt"), ({"translation": GERMAN}, labelled("de", "da"))
    result, kept, dropped = run({"a.tmx": memory(*codes)}, like=sample)
    assert (kept, (dropped, pairs(result)), result.warnings) == (DANISH, expected, [])
    result, kept, _ = run({"b.txt": read_corpus(sample).text()})
    assert (kept[:3], pairs(result)) == (DANISH, expected[1])


def test_a_side_that_only_repeats_a_few_common_syllables_is_not_taken_for_the_sample_s_language(run):
    units = [(line, f"Der Teil {number} ist hier.") for number, line in enumerate(DANISH)]
    assert run({"a.tmx": wrap.tmx(units, ("da", "de"))}, like=sample_path("da.test.txt"))[1] == DANISH


def test_with_nothing_to_go_by_the_target_or_a_small_language_is_taken_and_the_choice_is_told(run):
    result, kept, _ = run({"a.tmx": memory("da", "de")})
    assert kept == GERMAN
    assert "de is kept, and not da" in result.warnings[0]
    result, kept, _ = run({"a.tmx": wrap.tmx([("Buorre beaivi.", "Hyvää päivää.")], ("smj", "fin"))})
    assert pairs(result) == [[("fi", "Hyvää päivää."), ("smj", "Buorre beaivi.")]]
    assert run({"a.tmx": memory("da", "de", "en")}, keep_foreign=True)[1][:2] == [GERMAN[0], DANISH[0]]


def test_a_language_that_comes_late_is_accounted_for(run):
    result, kept, dropped = run(
        {"a.tmx": memory("en", "da"), "b.tmx": wrap.tmx([("Yes, sure.", "Ano, jistě.")], ("en", "cs"))}
    )
    assert (kept, dropped["foreign"], result.pairs) == (DANISH, ["Ano, jistě."], 3)


def test_a_pair_goes_if_either_side_is_in_a_test(run, tmp_path):
    (tmp_path / "test.txt").write_text(f"{ENGLISH[0]}\n{DANISH[1]}", "utf-8")
    assert pairs(run({"a.tmx": memory("en", "da")}, exclude=tmp_path / "test.txt")[0]) == labelled("en", "da")[2:]


CATALOGUE = r"""msgid ""
msgstr "Language: da_DK\nContent-Type: text/plain; charset=ISO-8859-1\n"

#. In the menu
msgid "_Open"
msgstr "_Åbn"

msgid "One sheep"
msgid_plural "Many sheep"
msgstr[0] "Ét får"
msgstr[1] "Mange får"

#, fuzzy
msgid "Close"
msgstr "Næsten"

msgid "Not done"
msgstr ""
"""


def test_a_catalogue_gives_its_finished_translations_in_its_own_charset(run):
    result, kept, dropped = run({"da.po": CATALOGUE.replace("\n", "\r\n").encode("latin-1")})
    assert kept == ["Åbn", "Ét får", "Mange får"]
    assert pairs(result) == [
        [("en", a), ("da", b)] for a, b in zip(["Open", "One sheep", "Many sheep"], kept, strict=True)
    ]
    assert dropped["aside"] == ["In the menu", "Close", "Næsten"]
    assert dropped["translation"][-1] == "Not done"


def tier(name, values, parent=None, attributes=""):
    """Its annotations are named after it, and lie on those of its parent, or else on the time slots that are given."""
    rows = ""
    for at, value in values.items():
        kind = "REF_ANNOTATION" if parent else "ALIGNABLE_ANNOTATION"
        place = f'ANNOTATION_REF="{parent}{at}"' if parent else f'TIME_SLOT_REF1="t{at}" TIME_SLOT_REF2="t{at + 1}"'
        inside = f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>"
        rows += f'<ANNOTATION><{kind} ANNOTATION_ID="{name}{at}" {place}>{inside}</{kind}></ANNOTATION>'
    return f"""<TIER TIER_ID="{name}" {f'PARENT_REF="{parent}"' if parent else ""} {attributes}>{rows}</TIER>"""


def test_elan_gives_the_speakers_in_turn_with_their_translations_and_no_glosses(run):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{at}" TIME_VALUE="{900 * at}"/>' for at in range(4))
    tiers = [
        tier("ref@A", {0: "s.001", 2: "s.002"}),
        tier("orth@A", {0: DANISH[0], 2: DANISH[2]}, "ref@A", 'LANG_REF="dan"'),
        tier("split@A", {0: "Færge-n"}, "orth@A", 'LINGUISTIC_TYPE_REF="part"'),
        tier("meaning@A", {0: "ferry-DEF"}, "split@A", 'LANG_REF="eng"'),
        tier("ft@A", {0: GERMAN[0], 2: GERMAN[2]}, "orth@A"),
        tier("Birte", {1: DANISH[1]}),
        tier("Translation", {1: GERMAN[1]}, attributes='LANG_REF="deu"'),
    ]
    types = '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="part" CONSTRAINTS="Symbolic_Subdivision"/>'
    result, kept, dropped = run(
        {"a.eaf": f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{''.join(tiers)}{types}</ANNOTATION_DOCUMENT>"}
    )
    assert (kept, pairs(result)) == (DANISH, labelled("de", "da"))
    assert dropped == {"aside": ["s.001", "s.002", "Færge-n", "ferry-DEF"], "translation": GERMAN}
