import base64
import gzip
import struct
import time
import tracemalloc
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from oxmsg.storage import Storage, Stream
from shared_data import SHARED

from lmgraft.errors import InputError
from lmgraft.jobs.reply.clean import clean_mail
from lmgraft.jobs.reply.mail import limits, outlook, storage
from lmgraft.jobs.reply.mail.cleaning import clean
from lmgraft.jobs.reply.mail.message import Attachment
from lmgraft.jobs.reply.mail.reading import read_messages

OUTLOOK = SHARED / "data/reply/emails/msg"
POSTMARK = b"From ann@example.com Mon May  5 10:00:00 2025\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="mail.eml", skip=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else bytes(content))
        return list(read_messages(tmp_path / name, skip))

    return read


def mail(text="Vacant.", subtype="plain"):
    message = EmailMessage()
    message["From"] = "ann@example.com"
    message.set_content(text, subtype)
    return message


def test_headers_are_decoded_and_made_bare(read):
    (message,) = read(
        "From: =?iso-8859-1?q?Roy=2C_Ren=E9e?= <Renee@Example.com>\r\n"
        'To: "boss@example.net, Bo" <BO@example.org>; Li, Cy <cy@example.org>\r\n'
        "Reply-To: desk@example.com (Desk)\r\n"
        "Subject: =?utf-8?q?Maison_?=\r\n =?utf-8?q?inoccup=C3=A9e?= à Laval\r\n"
        "Date: Mon, 5 May 2025 10:00:00 -0400\r\n"
        "Message-ID: <3@x>\r\nIn-Reply-To: <2@x>\r\nReferences: <2@x>\r\n <1@x>\r\n"
        "\r\nInoccupe\u0301e\r\ndepuis l'été.\r\n"
    )
    assert (message.sender, message.sender_name) == ("renee@example.com", "Roy, Renée")
    assert (message.to, message.reply_to) == (("bo@example.org", "cy@example.org"), "desk@example.com")
    assert (message.id, message.references) == ("<3@x>", ("<1@x>", "<2@x>"))
    assert (message.subject, message.body) == ("Maison inoccupée à Laval", "Inoccupée\ndepuis l'été.")
    assert message.date == datetime(2025, 5, 5, 14, tzinfo=UTC)
    assert not message.automatic
    assert not message.draft


@pytest.mark.parametrize(
    ("header", "automatic", "draft"),
    [
        ("Auto-Submitted: auto-replied", True, False),
        ("Auto-Submitted: no", False, False),
        ("Precedence: bulk", True, False),
        ("Precedence: list", False, False),
        ("From: MAILER-DAEMON@example.com", True, False),
        ("Subject: Automatic reply: Policy", True, False),
        ("Subject: Out of office equipment cover", False, False),
        ("X-Unsent: 1", False, True),
    ],
)
def test_mail_that_nobody_sent_is_marked(read, header, automatic, draft):
    (message,) = read(f"{header}\n\nText")
    assert (message.automatic, message.draft) == (automatic, draft)


def test_flowed_lines_are_joined(read):
    (message,) = read("Content-Type: text/plain; format=flowed\n\nIt is \nvacant.\n> Is \n> it?\n-- \nAnn\n")
    assert message.body == "It is vacant.\n> Is it?\n-- \nAnn"


@pytest.mark.parametrize(
    "gone",
    [
        "<s>not </s>",
        "<del>not </del>",
        "<span hidden>not </span>",
        '<style><!-- p, .a, span.Old {display: none} --></style><span class="b old">not </span>',
        '<style>@media print {.b {color: red}} #a {text-decoration: line-through}</style><span id="a">not </span>',
        *(
            f'<span style="{css}">not </span>'
            for css in ("text-decoration: line-through", "font-size:0px", "opacity:0")
        ),
    ],
)
def test_hidden_and_struck_out_words_are_not_read_even_from_the_plain_twin(read, gone):
    message = mail("It is not rented.")
    message.add_alternative(f'<div style="font-size:0"><p style="font-size:1em">It is {gone}rented.</p></div>', "html")
    assert read(message)[0].body == "It is rented."


@pytest.mark.parametrize(
    "sheet",
    [
        "@media (max-width: 9em) {.b {} .a {display: none}}",
        ".a {display: none} .a {display: block}",
        "td.a {opacity: 0}",
    ],
)
def test_a_style_that_does_not_apply_hides_nothing(read, sheet):
    message = mail("")
    message.add_alternative(f'<style>{sheet}</style><p>It is <span class="a">not </span>rented.</p>', "html")
    assert read(message)[0].body == "It is not rented."


@pytest.mark.parametrize("plain", ["", "Please use a program that shows HTML."])
def test_html_stands_in_for_a_plain_part_that_says_nothing(read, plain):
    message = mail(plain)
    message.add_alternative("<p>Vacant.</p>", "html")
    assert read(message)[0].body == "Vacant."


def test_only_a_picture_that_the_body_shows_is_inline(read):
    message = mail('Vacant.<img src="cid:logo@x">', "html")
    message.add_related(b"logo", "image", "png", cid="<logo@x>")
    message.add_attachment(b"house", "image", "jpeg", filename="../façade.jpg", cid="<house@x>", disposition="inline")
    assert read(message)[0].attachments == (
        Attachment(name="attachment.png", content=b"logo", inline=True),
        Attachment(name="façade.jpg", content=b"house"),
    )


@pytest.mark.parametrize("kind", [None, ("application", "octet-stream"), ("message", "rfc822")])
def test_an_attached_message_brings_its_files_and_is_quoted(read, kind):
    inner, outer = mail("We left in May."), mail("See attached.")
    inner.add_attachment(b"%PDF", "application", "pdf", filename="form.pdf")
    if kind:
        outer.add_attachment(bytes(inner), *kind, filename="tenant.eml")
    else:
        outer.add_attachment(inner)
    (message,) = read(outer)
    assert message.attachments == (Attachment(name="form.pdf", content=b"%PDF"),)
    assert (clean(message.body).text, clean(message.body).quoted) == ("See attached.", "We left in May.")


def test_an_attachment_too_large_or_cut_off_is_named_and_not_read(read, monkeypatch):
    message = mail()
    message.add_attachment(bytes(3000), "image", "png", filename="a.png")
    (cut,) = read(bytes(message)[:-500])[0].attachments
    monkeypatch.setattr("lmgraft.jobs.reply.mail.content.MAX_ATTACHMENT_BYTES", 2999)
    (large,) = read(message)[0].attachments
    assert (cut.name, cut.content, large.content) == ("a.png", b"", b"")
    assert "cut off" in cut.problem
    assert "larger than" in large.problem


REFUSED = {
    "30 levels of parts": "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(2000)),
    "500 parts": "Content-Type: multipart/mixed; boundary=b\n\n" + "--b\n\nx\n" * 5000,
    "levels of HTML": "Content-Type: text/html\n\n" + "<div>" * 5000,
    "characters of text": "To: a@b\n\n" + "a" * (limits.MAX_BODY_CHARACTERS + 1),
    "is encrypted": "Content-Type: application/pkcs7-mime\n\nAAAA",
    "is damaged": outlook.MAGIC + bytes(2000),
    "Outlook data file": b"!BDN" + bytes(2000),
    "holds no text": "\n=====\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_is_one_line_with_the_file_and_the_cause(read, cause):
    with pytest.raises(InputError, match=rf"mail\.eml .*{cause}.*; .*\.$"):
        read(REFUSED[cause])


@pytest.mark.parametrize("name", ["From", "To", "Subject", "References", "Date", "Content-Type"])
def test_a_long_header_is_quick(read, name):
    started = time.process_time()
    for unit in ("(", '"', '\\"', "<", "=?a?q?", "a", "a@", '";', " "):
        read(f"{name}: {unit * 100_000}\n\nText")
    assert time.process_time() - started < 5


@pytest.mark.parametrize(("name", "pack"), [("Inbox", bytes), ("all.mbox.gz", gzip.compress)])
def test_an_mbox_is_parted_at_postmarks_only(read, name, pack):
    body = b"To: a@b\n\nFrom May on it is vacant.\n\n>From June too.\n\n"
    messages = read(pack((POSTMARK + body) * 2), name)
    assert [each.body for each in messages] == ["From May on it is vacant.\n\nFrom June too."] * 2
    assert messages[1].source.endswith(f"{name}, message 2")


def test_reading_goes_on_past_a_bad_message(read, monkeypatch):
    monkeypatch.setattr(storage, "MAX_MESSAGE_BYTES", 100)
    errors = []
    content = b"".join(POSTMARK + b"To: a@b\n\n" + text + b"\n" for text in (b"one", b"x" * 101, b"three"))
    assert [each.body for each in read(content, "a.mbox", errors.append)] == ["one", "three"]
    (error,) = errors
    assert "message 2 has more than 100 bytes" in str(error)


def test_an_mbox_is_never_held_whole(tmp_path):
    (path := tmp_path / "a.mbox").write_bytes((POSTMARK + b"To: a@b\n\n" + b"word " * 4000 + b"\n") * 300)
    tracemalloc.start()
    count = sum(1 for _ in read_messages(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 300
    assert peak < path.stat().st_size / 5


def test_a_maildir_is_read_with_its_hidden_folders(tmp_path):
    names = ["cur/1.host:2,S", "new/2.host", "tmp/3.host", ".Drafts/cur/4.host:2,DS", ".Drafts/new/.keep", "uidlist"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("3 V1 N4" if name == "uidlist" else f"Message-ID: <a@b>\n\n{name}")
    found = {each.body: each.draft for each in read_messages(tmp_path)}
    assert found == {names[0]: False, names[1]: False, names[3]: True}


@pytest.mark.parametrize(("name", "cause"), [("absent", "does not exist"), ("", "holds no mail")])
def test_a_path_without_mail_is_never_skipped(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        list(read_messages(tmp_path / name, skip=print))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pasted_headers_stay_out_of_the_body(read, encoding):
    text = (
        "\nFrom: Roy, Renée [mailto:Renee@example.com]\nSent: Monday, May 5, 2025 3:10 PM\nTo: bo@example.org\n"
        "Subject: Policy\n\nDate: 3 May\nVacant.\n=====\nFrom: 1 May\nTo: 1 June\n"
    )
    first, second = read(text.replace("\n", "\r\n").encode(encoding), "pasted.txt")
    assert (first.sender, first.sender_name, first.subject) == ("renee@example.com", "Roy, Renée", "Policy")
    assert first.date == datetime(2025, 5, 5, 15, 10, tzinfo=UTC)
    assert (first.body, second.body) == ("Date: 3 May\nVacant.", "From: 1 May\nTo: 1 June")


def test_a_date_that_could_be_two_days_is_none(read):
    assert read("From: Ann\nSent: 01/02/2025 10:00\n\nVacant.", "pasted.txt")[0].date is None


def test_cleaned_messages_are_joined_by_a_line(tmp_path):
    (path := tmp_path / "pasted.txt").write_text("<p>One.</p><p>Thanks,<br>Ann</p><p>=====</p><p>Two.</p>")
    result = clean_mail(path)
    assert (result.text, result.messages) == ("One.\n=====\nTwo.", 2)


def stored(name, header_bytes, values, *children):
    """A storage of a .msg file, laid out as [MS-OXMSG] 2.4 says."""
    table, streams = bytes(header_bytes), []
    for pid, value in values.items():
        kind = {int: 0x0003, str: 0x001F, bytes: 0x0102}[type(value)]
        table += struct.pack("<HH4xQ", kind, pid, value if isinstance(value, int) else 0)
        if not isinstance(value, int):
            content = value.encode("utf-16-le") if isinstance(value, str) else value
            streams.append(Stream(f"__substg1.0_{pid:04X}{kind:04X}", content))
    return Storage(name, (Stream("__properties_version1.0", table), *streams), children)


def test_an_outlook_message_from_inside_a_company_has_no_headers_to_go_by():
    photo = stored("__attach_version1.0_#0", 8, {0x3707: "house.jpg", 0x3701: b"jpeg"})
    enclosed = stored("__substg1.0_3701000D", 24, {0x1000: "We left."}, photo)
    values = {0x0037: "Policy", 0x1013: b"<p>Vacant.</p>", 0x0C1A: "Ann", 0x1042: "<1@x>", 0x0E07: 8}
    values |= {0x0065: "/O=CORP/CN=ANN", 0x5D01: "Ann@example.com"}
    to = stored("__recip_version1.0_#0", 8, {0x0C15: 1, 0x39FE: "bo@example.org"})
    message = outlook.from_storage(stored("", 32, values, to, stored("__attach_version1.0_#0", 8, {}, enclosed)), "a")
    assert (message.sender, message.sender_name, message.to) == ("ann@example.com", "Ann", ("bo@example.org",))
    assert (message.body, message.references, message.draft) == ("Vacant.\n\n> We left.", ("<1@x>",), True)
    assert message.attachments == (Attachment(name="house.jpg", content=b"jpeg"),)


@pytest.mark.skipif(not OUTLOOK.exists(), reason="needs ../shared/data/reply")
def test_a_real_outlook_file_gives_its_picture():
    (message,) = read_messages(OUTLOOK / "message.msg")
    assert [each.content[:2] for each in message.attachments] == [b"\xff\xd8"]


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("euc-kr", "cp949", "똠방각하"),
        ("shift_jis", "cp932", "①髙橋"),
        ("tis-620", "cp874", "“ไทย”"),
        ("iso-2022-kr", "iso2022_kr", "한국"),
    ],
)
def test_a_charset_is_read_as_the_superset_that_windows_sends(read, label, codec, text):
    body = base64.b64encode(text.encode(codec)).decode()
    headers = f"From: ann@example.com\nSubject: =?{label}?b?{body}?=\nContent-Type: text/plain; charset={label}\n"
    (message,) = read(f"{headers}Content-Transfer-Encoding: base64\n\n{body}\n")
    assert message.subject == message.body == text
