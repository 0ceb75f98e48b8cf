"""A file just past a limit that the manual states is refused, and soon. The sizes are the real ones."""

import csv
import gzip
import io
import json
import time
from functools import partial

import pytest
from letters import RULES, letter
from pdfs import pdf
from PIL import Image
from pypdf import PdfReader, PdfWriter

import lmgraft
from lmgraft import GenerateOptions, InputError, RatingSheetOptions, read_corpus
from lmgraft.files.records import read_json
from lmgraft.files.structured import read_structured
from lmgraft.files.tables import read_table
from lmgraft.jobs.classic.stage import split_for_training
from lmgraft.jobs.encoder.sense_files import read_sense_text
from lmgraft.jobs.grounding.questions import read_word_analogies
from lmgraft.jobs.reordering.pairs import read_pairs
from lmgraft.jobs.reply.attachments import open_attachment
from lmgraft.jobs.reply.mail.message import Attachment
from lmgraft.jobs.reply.mail.reading import read_messages
from lmgraft.jobs.reply.rules_file import read_rules
from lmgraft.jobs.reply.thread import read_case
from lmgraft.jobs.varieties.inputs import read_varieties
from lmgraft.jobs.writing.toward import read_attribute
from lmgraft.text.corpus import read_scored
from lmgraft.text.entries import read_entries
from lmgraft.text.tagged import read_tagged
from lmgraft.vectors.dictionary import read_dictionary

SECONDS = 20  # of processor time, on a slow machine
PAGE = "word " * 199 + "word\n"  # 1,000 bytes
HEAD = "To: a@b\n"


@pytest.fixture(autouse=True)
def within_seconds():
    started = time.process_time()
    yield
    assert time.process_time() - started < SECONDS


def save(path, parts):
    """A part is a text, or a text and how often it comes. Members of a gzip file can simply be repeated."""
    with path.open("wb") as file:
        for text, times in ((part, 1) if isinstance(part, str) else part for part in parts):
            together = max(1, 100_000 // len(text))
            blocks, rest = divmod(times, together)
            file.write(gzip.compress(text.encode() * together) * blocks + gzip.compress(text.encode() * rest))
    return path


def whole(read):
    return lambda path: list(read(path))


def rate(path):
    (other := path.with_name("other.txt")).write_text("A text")
    lmgraft.write_rating_sheet([path, other], out=path.with_name("sheet.csv"))


def case(path):
    return read_case(path, (), None, read_rules(RULES), ())


def validate(path):
    split_for_training(read_corpus(path), read_corpus(path), 0)


def toward(path):
    read_attribute(GenerateOptions(toward=str(path)))


def labelled(count):
    return [json.dumps({"text": "A text", "label": f"l{n}"}) + "\n" for n in range(count)]


def rules(count, say="b"):
    return ["rules:\n" + "".join(f"- {{id: r{n}, when: a, say: {say}}}\n" for n in range(count))]


mail = whole(read_messages)
LIMITS = {  # what the refusal says: a reader, a suffix, and the file's parts
    "a line of more than 128,000,000": (read_corpus, "txt", [("a", 128_000_001)]),
    "an array of over 128,000,000": (whole(read_json), "json", ["[\n", (f'"{PAGE[:-4]}",\n', 128_001)]),
    "nested too deeply": (whole(read_json), "jsonl", [('{"a":', 100_000), "1", ("}", 100_000)]),
    "over 1,000,000 characters": (read_structured, "yaml", [("# " + PAGE, 1_000)]),
    "over 20 levels": (read_structured, "yaml", [("[", 22), ("]", 22)]),
    "200,000 values": (read_structured, "json", ["[", ("1,", 200_001), "1]"]),
    "text 1 has over 200,000": (read_entries, "txt", [("a", 200_001)]),
    "over 100,000,000 characters": (read_entries, "txt", [(PAGE, 100_001)]),
    "more than 50 MB": (partial(read_scored, text_field=None), "txt", [(PAGE, 5_000_000)]),
    "more than 20 MB": (lmgraft.scan_verses, "txt", [(PAGE, 20_001)]),
    "more than 10 MB": (lambda path: lmgraft.reorder_sentences("model", text=path), "txt", [(PAGE, 10_001)]),
    "more than 5 MB": (validate, "txt", [(PAGE, 5_001)]),
    "over 1,000 characters": (lmgraft.scan_verses, "txt", [("a", 1_001)]),
    "more than 5,000,000 lines": (read_dictionary, "txt", [("dog\thund\n", 5_000_001)]),
    "more than 200,000 pairs": (read_pairs, "tsv", [("a dog\ten hund\t0-0 1-1\n", 200_001)]),
    "over 2,000,000 analogies": (read_word_analogies, "txt", [("far mor søn datter\n", 2_000_001)]),
    r"conll\.gz holds over 10,000,000 words": (read_tagged, "conll", [("a O\n", 10_000_001)]),
    "2,001 different tags": (read_tagged, "conll", ["".join(f"a t{n}\nb t0\n\n" for n in range(2_001))]),
    r"xml\.gz holds over 10,000,000 words": (read_sense_text, "xml", ["<c>", ("<wf>a</wf>" * 10 + "\n", 1_000_001)]),
    "a sentence of over 2,000": (read_sense_text, "xml", ["<sentence>", ("<wf>a</wf>", 2_001), "</sentence>"]),
    "over 1,000,000 words": (
        lambda path: lmgraft.probe("model", ner_train=path, ner_test=path),
        "conll",
        [("a O\n", 1_000_001)],
    ),
    "takes 100,000 at most": (rate, "txt", [("A text\n", 100_000)]),
    "too long for a spreadsheet's cell": (rate, "txt", [("a", 32_001)]),
    "up to 100,000 words": (toward, "txt", ["\n".join(f"w{n}" for n in range(100_001))]),
    "of up to 200 characters": (toward, "txt", [("a", 201)]),
    "101 labels": (lambda path: lmgraft.train_attribute("model", path, out="unused"), "jsonl", labelled(101)),
    "2 to 200 varieties": (partial(read_varieties, by="label", text_field=None, seed=0), "jsonl", labelled(201)),
    '1 to 500 "rules"': (read_rules, "yaml", rules(501)),
    "up to 5,000 characters": (read_rules, "yaml", rules(1, "a" * 5_001)),
    "up to 300 characters": (read_rules, "yaml", ["required: " + "a" * 301]),
    "more than 64,000,000 bytes": (mail, "eml", [HEAD + "\n", (PAGE, 64_000)]),
    "more than 1,500,000 lines": (mail, "eml", [HEAD + "\n", ("a\n", 1_500_000)]),
    "more than 50,000 lines of text": (mail, "eml", [HEAD + "\n", ("a\n", 50_001)]),
    "more than 200,000 HTML tags": (mail, "eml", [HEAD + "Content-Type: text/html\n\n", ("<br>", 200_001)]),
    "past 200 messages": (case, "mbox", [(f"From a@b Mon May  5 10:00:00 2025\n{HEAD}\nText\n\n", 201)]),
    "over 200 attachments": (
        case,
        "eml",
        [str(letter("See these.", files={f"{n}.txt": b"%d" % n for n in range(201)}))],
    ),
}


@pytest.mark.parametrize("cause", LIMITS)
def test_a_file_past_a_limit_is_refused(tmp_path, cause):
    read, suffix, parts = LIMITS[cause]
    with pytest.raises(InputError, match=cause):
        read(save(tmp_path / f"large.{suffix}.gz", parts))


def test_a_cell_that_never_ends_is_refused_at_the_limit(tmp_path, monkeypatch):
    path, usual = (
        save(tmp_path / "a.csv.gz", ["id,text\n", ("1,a\n", 500), '2,"', (PAGE, 11), '"']),
        csv.field_size_limit(),
    )
    monkeypatch.setattr("lmgraft.files.tables.MAX_LINE_CHARACTERS", 10_000)  # the real one takes a gigabyte
    try:
        with pytest.raises(InputError, match="line 502: a quote is never closed"):
            list(read_table(path, expected="text"))
    finally:
        csv.field_size_limit(usual)


def test_a_corpus_past_what_train_holds_is_refused(danish, danish_test, monkeypatch):
    monkeypatch.setattr("lmgraft.jobs.classic.stage.LARGEST_CORPUS", 1_000)
    with pytest.raises(InputError, match="2 GB at most"):
        split_for_training(read_corpus(danish), read_corpus(danish_test), 0)


def test_too_many_translations_are_refused(tmp_path):
    for language in ("dan", "eng"):
        save(tmp_path / f"tatoeba.dan-eng.{language}.gz", [("A text\n", 50_001)])
    with pytest.raises(InputError, match="over 50,000 lines"):
        lmgraft.probe("model", tatoeba=tmp_path)


def test_too_many_criteria_are_refused():
    with pytest.raises(InputError, match="1 to 20 names"):
        RatingSheetOptions(criteria=",".join(f"c{n}" for n in range(21)))


def test_an_attachment_past_a_limit_is_listed_and_not_opened(tmp_path):
    Image.new("1", (12_000, 10_001)).save(picture := io.BytesIO(), "PNG")
    files = {"wide.png": picture.getvalue(), "long.txt": bytes(25_000_001)}
    (path := tmp_path / "a.eml").write_bytes(bytes(letter("See these.", files=files)))
    wide, long = map(open_attachment, next(read_messages(path)).attachments)
    assert (wide.kind, wide.text) == ("unread", "wide.png has over 120,000,000 pixels; scale it down.")
    assert (long.kind, long.text) == ("unread", "long.txt: it is larger than 25 MB")


@pytest.mark.parametrize(("levels", "problem"), [(5, None), (6, "it lies inside too many other messages")])
def test_messages_attached_to_messages_are_opened_five_deep(tmp_path, levels, problem):
    message = letter("Vacant.", files={"form.txt": b"Signed"})
    for _ in range(levels):
        message = letter("See this.", files={"inner.eml": bytes(message)})
    (path := tmp_path / "a.eml").write_bytes(bytes(message))
    assert [each.problem for each in next(read_messages(path)).attachments] == [problem]


def test_the_rest_of_a_long_document_is_not_read():
    writer = PdfWriter()
    for number in range(1, 22):
        writer.append(PdfReader(io.BytesIO(pdf(f"This is the page numbered {number}."))))
    writer.write(file := io.BytesIO())
    assert open_attachment(Attachment(name="a.pdf", content=file.getvalue())).text.endswith("numbered 20.")
    assert open_attachment(Attachment(name="a.txt", content=PAGE.encode() * 21)).text == PAGE * 20
