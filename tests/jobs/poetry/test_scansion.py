"""The verses here are model-written."""

import unicodedata
from ctypes.util import find_library
from statistics import fmean
from textwrap import wrap

import pytest
from shared_data import SHARED

from lmgraft import InputError, scan_verses
from lmgraft.jobs.poetry.rhyme import stanzas_of

COMEDY = SHARED / "data/italian/commedia.txt"


@pytest.fixture
def scan(tmp_path):
    def scanned(*lines, encoding="utf-8", **more):
        (path := tmp_path / "verses.txt").write_text("\n".join(lines), encoding)
        return scan_verses(path, **more).verses

    return scanned


@pytest.mark.parametrize(
    ("division", "stresses"),
    [
        ("La |lu|ce |del|la |se|ra |si |ri|po|sa", [2, 6, 10]),
        ("il |ven|to a|ma|ro |scen|de in|tor|no al |mon|te", [2, 4, 6, 8, 10]),  # synalepha
        ("co|sì |an|da|va |len|to |per |la |val|le", [2, 4, 6, 10]),  # dialepha after a stress
        ("la |quï|e|te |del |bo|sco |mi |con|so|la", [3, 6, 10]),  # diaeresis
        ("l’a|mo|re |pas|sa |l’on|da e ’l |ven|to |ta|ce", [2, 4, 6, 8, 10]),  # elision
        ("la |lu|ce |del|la |se|ra |se |ne an|dò", [2, 6, 10]),  # ten syllables
        ("la |lu|ce |del|la |se|ra |pa|re |de|bo|le", [2, 6, 8, 10]),  # twelve
    ],
)
def test_a_hendecasyllable_has_its_last_stress_on_the_tenth(scan, division, stresses):
    (verse,) = scan(division.replace("|", ""))
    assert ("|".join(verse.division), verse.stresses) == (division, stresses)
    assert (verse.syllables, verse.hendecasyllable) == (11, True)


@pytest.mark.parametrize(
    ("line", "syllables"),
    [
        ("La luce della sera", 7),
        ("la luce della notte si stende", 10),
        ("La luce della sera si riposa sempre", 13),
        ("1984 —", 0),
    ],
)
def test_other_lines_are_refused(scan, line, syllables):
    (verse,) = scan(line)
    assert (verse.syllables, verse.hendecasyllable) == (syllables, False)


def test_any_spelling_of_apostrophes_and_accents_scans_alike(scan):
    line = "perché l’amore tace e non tornò"
    spellings = [line.replace("’", mark) for mark in "'`´ʼ"] + [line.upper(), unicodedata.normalize("NFD", line)]
    spellings += ["perche' l'amore tace e non torno'", "perchè l’ amore tace e non tornó"]
    found = {(verse.syllables, tuple(verse.stresses), verse.rhyme) for verse in scan(line, *spellings)}
    assert found == {(11, (2, 4, 6, 10), "A")}
    assert scan(line, encoding="utf-16") == scan(line)


def test_rhyme_runs_from_the_last_stressed_vowel(scan):
    words = ["amore", "mare", "fiore", "anima", "prima", "rima", "città", "verità", "vita", "gloria", "via", "memoria"]
    assert "".join(verse.rhyme for verse in scan(*words)) == "ABACDDEEFGHG"


def test_english_is_counted_by_patterns(scan):
    first, second = scan(
        "The winter night was cold and long and still", "and morning came upon the hill", language="en"
    )
    assert (first.syllables, first.stresses, first.rhyme, second.rhyme) == (10, [], "A", "A")


DECASYLLABLES = ["Sulla riva del fiume che tace", "si riposa la greggia la sera", "e la luna ne guarda la pace"] * 2
EITHER = "e la selva era scura e severa"  # ten syllables, or eleven with a hiatus
HENDECASYLLABLES = ["La luce della sera si riposa", "il vento amaro scende intorno al monte"] * 3


@pytest.fixture
def poems(tmp_path):
    def scanned(text, name="poems.txt"):
        (path := tmp_path / name).write_text(text, "utf-8")
        return scan_verses(path)

    return scanned


def test_a_line_is_read_in_its_poems_metre_and_a_title_has_no_rhyme(poems):
    result = poems("\n".join(["Il fiume", "", *DECASYLLABLES, EITHER, "", "La sera", "", *HENDECASYLLABLES, EITHER]))
    described = [(poem.title, poem.lines, poem.metres) for poem in result.poems]
    assert described == [("Il fiume", 8, ["decasillabo"]), ("La sera", 8, ["endecasillabo"])]
    assert [(v.syllables, v.metre) for v in result.verses[7::8]] == [(10, "decasillabo"), (11, "endecasillabo")]
    assert [verse.rhyme for verse in result.verses[:3]] == [None, "A", "B"]


def test_a_canzone_has_two_metres(poems):
    result = poems("\n".join([*HENDECASYLLABLES, "La luce della sera", "si posa sopra il mare", "e tace la foresta"]))
    assert result.poems[0].metres == ["endecasillabo", "settenario"]


def test_wrapped_prose_is_not_verse(poems):
    prose = (
        "Il consiglio comunale ha deciso di rinviare alla prossima settimana il voto sul bilancio, perché i revisori "
        "non hanno ancora consegnato la relazione che era attesa per la fine del mese e che dovrebbe chiarire se le "
        "spese per la nuova scuola sono coperte dai fondi della regione o da un mutuo con la banca del paese."
    )
    result = poems("\n".join(wrap(prose, 36)))
    assert result.poems[0].verse is False
    assert not any(verse.hendecasyllable for verse in result.verses)


def test_tei_scans_as_its_text_does(poems):
    lines = "".join(f"<l n='{n}'>{line}</l>\n" for n, line in enumerate(DECASYLLABLES))
    lines = lines.replace("riva", "<hi>ri</hi>va<note>Una nota.</note>")
    lines = lines.replace("luna", "<choice><sic>lna</sic> <corr>luna</corr></choice>")
    tei = (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>Versi</title></teiHeader>'
        f"<text><body><div><head>Il fiume</head><lg>{lines}</lg></div></body></text></TEI>"
    )
    assert poems(tei, "poems.xml") == poems(tei) == poems("\n".join(["Il fiume", "", *DECASYLLABLES]))
    with pytest.raises(InputError, match="not well-formed"):
        poems(tei[:-9], "poems.xml")
    with pytest.raises(InputError, match="no verse in <l>"):
        poems("<TEI><p>Prosa.</p></TEI>", "poems.xml")


@pytest.mark.skipif(not find_library("espeak-ng"), reason="espeak-ng is not installed")
def test_espeak_knows_stresses_that_spelling_hides(scan):
    assert [scan("parlava Socrate", espeak=espeak)[0].stresses[-1] for espeak in (False, True)] == [5, 4]


@pytest.mark.parametrize(
    ("division", "stresses"),
    [
        ("si |po|sa |len|ta |la |cru|en|ta |pol|ve|re", [2, 4, 8, 10]),
        ("d’A|fri|ca il |ven|to |por|ta |la |tem|pe|sta", [1, 4, 6, 10]),
        ("le |ro|se |nel |giar|di|no |noc|quer |pre|sto", [2, 6, 8, 10]),
        ("in|fi|ni|to |do|lo|re |mi |con|su|ma", [3, 6, 10]),
        ("i |ra|mi |del|la |sel|va |che |s’in|trec|cia|no", [2, 6, 10]),
        ("nel |bo|sco |van|no in |fi|la |le |for|mi|che", [2, 4, 6, 10]),
    ],
)
def test_listed_words_and_their_forms_keep_their_stress(scan, division, stresses):
    (verse,) = scan(division.replace("|", ""))
    assert ("|".join(verse.division), verse.stresses, verse.licences) == (division, stresses, [])


def test_only_a_stress_that_nothing_settles_is_a_guess(scan):
    (verse,) = scan("Zorobano cantava alla città ancora")
    assert verse.guessed == ["Zorobano", "ancora"]


@pytest.mark.parametrize(
    ("line", "licence"),
    [
        ("la luce della sera era pura", ("dialefe", "sera era")),
        ("la quiete del bosco mi consola", ("dieresi", "quiete")),
        ("il maestro del bosco non mi risponde", ("sineresi", "maestro")),
        ("la luce della sera fa polvere", ("diastole", "polvere")),
    ],
)
def test_a_licence_that_the_metre_needs_is_shown(scan, line, licence):
    *sound, verse = scan(*HENDECASYLLABLES, line)
    assert (verse.syllables, [(each.kind, each.text) for each in verse.licences]) == (11, [licence])
    assert not any(each.licences for each in sound)


def test_lines_that_fit_only_by_licences_have_no_metre(poems):
    forced = ["la luce della sera era pura", "la quiete del bosco mi consola"]
    result = poems("\n".join([*HENDECASYLLABLES[:3], *forced]))
    assert result.poems[0].metres == []
    assert [(verse.syllables, verse.licences) for verse in result.verses[3:]] == [(10, [])] * 2


def in_scheme(scheme):
    """A hendecasyllable for a capital, and a settenario for a small letter."""
    ends = dict(zip("ABCDEFGH", ["rosa", "mare", "vento", "luce", "notte", "cielo", "terra", "fiume"], strict=True))
    starts = {True: "ritorna con la sera questa", False: "ritorna questa"}
    return "\n\n".join("\n".join(f"{starts[a.isupper()]} {ends[a.upper()]}" for a in each) for each in scheme.split())


FORMS = {
    "ABBA ABBA CDE CDE": "sonetto",
    "ABABABABCDCDCD": "sonetto",
    "ABA BCB CDC D": "terza rima",
    "ABABABCC DEDEDEFF": "ottava rima",
    "ABAB CDCD": "quartine",
    "AABBCC": "distici",
    "abCabCcdeeDfF": "canzone",
    "ABCDEFGH": "versi sciolti",
    "ABCBA": None,
}


def test_each_poem_has_its_own_scheme_and_form(poems):
    result = poems("\n\n".join(f"# {at}\n\n{in_scheme(scheme)}." for at, scheme in enumerate(FORMS)))
    assert {poem.scheme: poem.form for poem in result.poems} == FORMS


@pytest.mark.parametrize("scheme", list(FORMS)[:2])
def test_sonnets_need_no_titles_between_them(poems, scheme):
    result = poems("\n\n".join([in_scheme(scheme)] * 3))
    assert [(poem.scheme, poem.form) for poem in result.poems] == [(scheme, "sonetto")] * 3


def test_prose_is_refused(scan):
    with pytest.raises(InputError, match="over 1,000 characters"):
        scan("parola " * 200)


@pytest.mark.parametrize(
    ("scheme", "wanted"),
    [
        ("ABA", "ABA BCB CDC D"),
        ("aaba", "AABA BBCB CCDC D"),
        ("ABAB", "ABAB CDCD EFEF"),
        ("AB BA", "AB BA CD DC EF FE"),
    ],
)
def test_a_lone_letter_chains_the_stanzas(scheme, wanted):
    letters = {}
    named = ("".join(letters.setdefault(n, chr(65 + len(letters))) for n in stanza) for stanza in stanzas_of(scheme, 3))
    assert " ".join(named) == wanted


@pytest.mark.skipif(not COMEDY.exists(), reason="needs the benchmark data")
def test_the_comedy_scans_and_its_halves_do_not(scan):
    lines = [line for line in COMEDY.read_text("utf-8").splitlines()[-1500:] if line and "•" not in line]
    assert fmean(verse.hendecasyllable for verse in scan(*lines)) > 0.98
    assert fmean(verse.hendecasyllable for verse in scan(*(line + " sempre" for line in lines))) < 0.15
