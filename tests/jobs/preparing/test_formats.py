"""What is particular to each format."""

from html import escape

import pytest
import raw_material as wrap
from raw_material import drawn, shown


def spanned(text, content):
    return f"/Span <</ActualText <feff{text.encode('utf-16-be').hex()}>>> BDC {content}EMC "


HEBREW = "הילד קנה 25 ספרים (בעיר) של Rust Book אתמול."
SEEN = ".לומתא Rust Book לש {}ריעב{} םירפס 25 הנק דליה"  # from the left


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (shown(SEEN.format("(", ")"), 700), HEBREW),
        (shown(SEEN.format(")", "("), 700), HEBREW),
        ("".join(shown(each, 700, 50 + 5 * at) for at, each in [*enumerate(SEEN.format("(", ")"))][::-1]), HEBREW),
        (shown("\ufee1\ufefc\ufeb3 \ufedd\ufe8e\ufed7", 700), "قال سلام"),
        (shown("The word םולש means peace.", 700), "The word שלום means peace."),
        (spanned("कि", shown("िक", 700)) + shown("ताबें", 700, 60) + shown("लीं", 700, 88), "किताबें लीं"),
        (shown("cafe naıve l´eau", 700) + shown("´", 700, 65) + shown("¨", 701, 85), "café naïve l´eau"),
        ("0 1 -1 0 612 0 cm " + shown("םולש רקוב", 300), "בוקר שלום"),
    ],
    ids=["mirrored", "unmirrored", "from the right", "shaped", "quoted", "reordered", "accents", "turned"],
)
def test_a_pdf_is_read_as_its_glyphs_stand_on_the_page(run, content, text):
    assert run({"a.pdf": drawn(content)})[1] == [text]


@pytest.mark.parametrize("stored", ["िकसान ने िदन में काम िकया", "שלום לכם ילדים"], ids=["vowels first", "backwards"])
def test_a_pdf_that_stores_wrong_letters_is_dropped_and_listed(run, stored):
    result, kept, dropped = run({"a.pdf": drawn(shown(stored, 700) + shown("Sound words.", 500))})
    assert (kept, list(dropped)) == (["Sound words."], ["damaged"])
    assert "stores wrong letters" in result.unread[0]


def test_a_glyph_without_a_letter_does_not_vanish_from_its_word(run):
    _, kept, dropped = run({"a.pdf": drawn(shown("A speci\uf001c case.", 700) + shown("\uf0b7 An item.", 500))})
    assert (kept, dropped) == (["\uf0b7 An item."], {"damaged": ["A speci\ufffdc case."]})


def test_text_in_a_font_that_the_machine_lacks_is_read(run):
    assert run({"a.pdf": drawn(shown("Forord.", 700) + shown("他不去。", 500))})[1] == ["Forord.", "他不去。"]


def test_a_page_that_is_only_a_picture_is_listed(run):
    result, kept, _ = run({"a.pdf": drawn(shown("Forord.", 700), "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI", "")})
    assert kept == ["Forord."]
    assert "pictures without text (1 of 3)" in result.unread[0]


def test_word_keeps_a_text_box_once_and_accounts_for_notes_and_page_heads(run):
    def paragraph(text):
        return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"

    box = f"<w:txbxContent>{paragraph('I en boks.')}</w:txbxContent>"
    twice = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    body = (
        f"<w:p><w:r><w:t>Nord</w:t><w:noBreakHyphen/>{twice}<w:instrText>PAGE</w:instrText><w:t>syd.</w:t></w:r></w:p>"
    )
    _, kept, dropped = run(
        {"a.docx": wrap.word_package(body, footnotes=paragraph("En note."), header1=paragraph("Årbog"))}
    )
    assert (kept, dropped) == (["Nord-syd.", "I en boks."], {"aside": ["En note."], "boilerplate": ["Årbog"]})


def test_rtf_gives_cells_text_boxes_and_bytes_of_its_code_page(run):
    box = r"{\shp{\*\shpinst{\shptxt Boks\par}}{\shprslt Boks}}"
    content = rf"{{\rtf1\ansi\ansicpg1251 Дом{box} \{{1\}}\cell b\cell c\cell\row}}".encode("cp1251")
    assert run({"a.rtf": content})[1] == ["Дом {1}", "b", "c", "Boks"]


def test_a_page_keeps_what_stands_in_a_figure_and_joins_wrapped_chinese(run):
    page = "<title>Titel</title><figure><blockquote>他不\n  去。</blockquote><figcaption>Foto</figcaption></figure>"
    assert run({"a.html": f"{page}<p>猫</p>"})[1:] == (
        ["他不去。", "猫"],
        {"boilerplate": ["Titel"], "aside": ["Foto"]},
    )


@pytest.mark.parametrize(
    "body",
    [
        '<s>\n<w>Han</w>\n<w join="right">kom</w>\n<pc>,</pc>\n<w>ikke</w>\n<pc join="left">.</pc>\n</s>',
        '<s><w>Han</w><w join="right">kom</w><pc>,</pc><w join="right">ikke</w><pc>.</pc></s>',
        "<s><w>Han</w><w>kom</w><pc>,</pc><w>ikke</w><pc>.</pc></s>",
        'Han<lb/>kom<vocal><desc>hoster</desc></vocal>, ik-\n<lb break="no"/>ke.',
    ],
)
def test_tei_puts_spaces_where_its_tokens_say(run, body):
    assert run({"a.xml": f"<TEI><text><body><u>{body}</u></body></text></TEI>"})[1] == ["Han kom, ikke."]


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("Hun bor i [[S:t Karins]] hos [[Stó:lō]].[[Luokka: Byer]]", "Hun bor i S:t Karins hos Stó:lō."),
        ("Se [[:Luokka:Byer|listen]].[[en:Towns]]\n[[Jamii: Miji]] [[Category:Towns]]", "Se listen."),
        ("[[Bild:A.JPG|mini|Et [[hus]]]]Et hus.", "Et hus."),
        ("Fra l'''Aquila'' kom han.", "Fra l'Aquila kom han."),
        ("'''Hawai'i''' og '''ba'''' er ord.", "Hawai'i og ba' er ord."),
        ("!Xóõ er et sprog.", "!Xóõ er et sprog."),
        ("{{tabel}}\n|-\n| en celle\n|}\nEfter tabellen.", "Efter tabellen."),
    ],
)
def test_wikitext_gives_what_a_reader_sees(run, wikitext, text):
    spaces = '<namespaces><namespace key="0"/><namespace key="14">Luokka</namespace></namespaces>'
    page = f"<page><ns>0</ns><revision><text>{escape(wikitext)}</text></revision></page>"
    assert run({"a.xml": f"<mediawiki><siteinfo>{spaces}</siteinfo>{page}</mediawiki>"})[1] == [text]


def captions(*cues):
    return "WEBVTT\n\n" + "".join(f"00:{at:02}.000 --> 00:{at + 1:02}.000\n{cue}\n\n" for at, cue in enumerate(cues))


@pytest.mark.parametrize(
    "cues",
    [
        [" \nvi tog", "vi tog\n ", "vi tog\nned til", "ned til", "ned til\nhavnen"],
        ["vi", "vi tog", "vi tog\nned til", "ned til\nhavnen"],
        ["vi tog", "ned til", "havnen"],
    ],
)
def test_rolling_captions_give_each_word_once(run, cues):
    assert run({"a.vtt": captions(*cues)})[1] == ["vi tog ned til havnen"]


def test_what_is_said_twice_stays_and_so_do_brackets_that_are_no_tags(run):
    cues = ["Nej!", "Nej!", "Er 2 < 3 og 5 > 4?", "{Suk} Ja.", "Godt."]
    assert run({"a.vtt": captions(*cues)})[1] == cues


def test_usfm_gives_paragraphs_without_numbers_or_attributes(run):
    book = r"""\id PSA Prøve
\h Salmer
\mt1 Salmernes Bog
\c 23
\s1 Hyrden
\r (Joh 10)
\q1 \v 1 \w Fårene|strong="H1"\w* går
ude,
\q2 og~de \add er\add* mætte. \v 2-3 Det regner.
"""
    _, kept, dropped = run({"19PSA.SFM": book})
    assert kept == ["Salmernes Bog", "Hyrden", "Fårene går ude,", "og\xa0de er mætte. Det regner."]
    assert dropped == {"markup": ['strong="H1"'], "aside": ["PSA Prøve", "Salmer", "(Joh 10)"]}
