import io
from datetime import datetime

import docx
import openpyxl
import pytest
from letters import photo
from offices import sheet, word
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from pdfs import pdf
from PIL import Image

from lmgraft import InputError
from lmgraft.jobs.reply.attachments import open_attachment
from lmgraft.jobs.reply.knowledge import read_knowledge
from lmgraft.jobs.reply.mail.message import Attachment


def test_fields_inherit_their_type_and_their_group_is_no_field():
    content = pdf("Questionnaire", {"heating": "gas", "checked": ""}, group="home")
    fields = open_attachment(Attachment(name="form.pdf", content=content)).fields
    assert {name: field.value for name, field in fields.items()} == {"home.heating": "gas", "home.checked": ""}


def test_each_row_of_a_sheet_is_read_with_its_header():
    rows = [["Fleet"], ["Make", "Bought", "Price"], ["Kia", datetime(2025, 3, 4), 900], ["Ford", None, 50]]
    text = open_attachment(Attachment(name="fleet.xlsx", content=sheet(rows))).text
    assert text.split("\n\n") == ["Fleet", "Make: Kia; Bought: 2025-03-04; Price: 900", "Make: Ford; Price: 50"]


def shown(document):
    document.save(file := io.BytesIO())
    return open_attachment(Attachment(name="file", content=file.getvalue())).text.split("\n\n")


def test_what_word_hides_or_strikes_out_is_not_read():
    document = docx.Document()
    document.styles.add_style("Private", 1).font.hidden = True
    document.styles.add_style("Aside", 1).base_style = document.styles["Private"]
    paragraph = document.add_paragraph("Sheds of 9½ m² are ")
    for effect in ("strike", "double_strike", "hidden"):
        setattr(paragraph.add_run("not ").font, effect, True)
    paragraph.add_run("ﬁne.").font.strike = False
    document.add_paragraph("Give way if pressed. ", "Aside").add_run("Ask us.").font.hidden = False
    assert shown(document) == ["Sheds of 9½ m² are fine.", "Ask us."]


def test_what_excel_hides_or_strikes_out_is_not_read():
    page = (book := openpyxl.Workbook()).active
    edited = CellRichText("is ", TextBlock(InlineFont(strike=True), "not "), "covered")
    for row in [["Item", "Cost", "Floor", "Cover", "Limit"], ["Old", 1, 2, "x", 3], ["Hail", 4, 5, edited, 6]]:
        page.append(row)
    page.append(["Wind", 7, 8, "gone", 9])
    page.column_dimensions.group("B", "C", hidden=True)
    page.row_dimensions[2].hidden, page["D4"].font, page["E4"].number_format = True, Font(strike=True), ";;;"
    assert shown(book) == ["Item: Hail; Cover: is covered; Limit: 6", "Item: Wind"]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.07, "0%", "7%"),
        (0.125, "0.0%", "12.5%"),
        (12, '0"%"', "12%"),
        (2500.5, '"$"#,##0', "$2,501"),
        (-40, r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_)', "$(40.00)"),
        (-40, "#,##0.00\\ [$€-40C]", "-40.00 €"),
        (2_000_000, '0.0,,"M"', "2.0M"),
        (1.75, "# ?/?", "1 3/4"),
        (501, "00000", "00501"),
        (5550100, "000-0000", "5550100"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_a_number_is_read_in_its_format(value, code, text):
    (book := openpyxl.Workbook()).active.cell(1, 1, value).number_format = code
    assert shown(book) == [text]


def test_no_row_or_column_is_lost_without_a_word(monkeypatch):
    monkeypatch.setattr("lmgraft.jobs.reply.office.ROWS_AT_ONCE", 3)
    rows = [["Town", "Zone", *[None] * 200, "Rate"], *([f"T{at}", 1, *[None] * 200, at] for at in range(9))]
    file = Attachment(name="zones.xlsx", content=sheet(rows))
    assert open_attachment(file).text.split("\n\n") == [f"Town: T{at}; Zone: 1; Rate: {at}" for at in range(9)]
    assert [open_attachment(file, longest=longest).cut for longest in (26, 28, 500)] == [True, True, False]


@pytest.mark.parametrize(
    ("name", "size", "kind"),
    [
        ("iconic-porch.png", (400, 300), "photo"),
        ("Lexicon House.png", (400, 300), "photo"),
        ("4 Banner Road.png", (800, 600), "photo"),
        ("AcmeIcon2.png", (400, 300), "decoration"),
    ],
)
def test_a_name_alone_makes_no_photo_an_icon(name, size, kind):
    assert open_attachment(Attachment(name=name, content=photo(0, size=size))).kind == kind


def test_a_damaged_office_file_is_named():
    received = open_attachment(Attachment(name="a.docx", content=word("Lease")[:500]))
    assert (received.kind, received.text.split()[0]) == ("unread", "a.docx")


@pytest.mark.parametrize(("limit", "cut"), [(2, True), (3, False)])
def test_every_page_of_a_fax_is_read_up_to_the_limit(monkeypatch, limit, cut):
    monkeypatch.setattr("lmgraft.jobs.reply.attachments.recognised", lambda _, page: f"this page is {page.width} wide")
    first, *later = (Image.new("L", (500 + at, 500), "white") for at in range(3))
    first.save(fax := io.BytesIO(), "TIFF", save_all=True, append_images=later)
    received = open_attachment(Attachment(name="fax.tif", content=fax.getvalue()), limit)
    assert (received.text.split()[3::5], received.cut) == (["500", "501", "502"][:limit], cut)


POOLS = "Pools are accepted if they have a fence all round them and a gate that shuts by itself and is kept locked."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "g.md",
            f"<!-- Not for brokers. -->\n## Pools\n{POOLS}\n\n**Is hail covered?**\n\nYes, ~~not~~ in full.".encode(),
        ),
        ("g.txt", f"Pools\r\n\r\n{POOLS}\r\nQ: Is hail covered?\r\nA: Yes, in full.".encode("utf-16")),
        ("g.docx", word(f"# Pools\n{POOLS}\nIs hail covered?\nYes, in full.")),
        ("g.pdf", pdf(f"Pools\n{POOLS}\nIs hail covered?\nYes, in full.")),
    ],
    ids=["md", "txt", "docx", "pdf"],
)
def test_knowledge_reads_alike_in_each_format_and_a_yes_keeps_its_question(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [(each.heading, each.quotation) for each in read_knowledge([tmp_path])] == [
        ("Pools", POOLS),
        ("Is hail covered?", "Is hail covered? Yes, in full."),
    ]


def test_a_list_of_conditions_stays_whole_and_a_table_is_cut_into_rows(tmp_path):
    text = (
        "We insure pools with:\n\n- a fence\n- a gate\n\n| Item | Limit |\n|---|---|\n| Bikes | $500 |\n| Art | $90 |\n"
    )
    (tmp_path / "g.md").write_text(text)
    assert [each.text for each in read_knowledge([tmp_path])] == [
        "We insure pools with:\n- a fence\n- a gate",
        "Item: Bikes; Limit: $500",
        "Item: Art; Limit: $90",
    ]


@pytest.mark.parametrize(("name", "content"), [("g.md", b"# Title"), ("g.pdf", b"%PDF-1.4"), ("g.doc", b"\xd0\xcf")])
def test_knowledge_that_cannot_be_read_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_knowledge([tmp_path / name])
