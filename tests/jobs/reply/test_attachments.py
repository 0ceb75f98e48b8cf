import io
from datetime import datetime

import pytest
from offices import sheet, word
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
        ("g.md", f"<!-- Not for brokers. -->\n## Pools\n{POOLS}\n\n**Is hail covered?**\n\nYes, in full.".encode()),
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
