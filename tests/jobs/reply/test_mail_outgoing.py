from dataclasses import replace
from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest

from lmgraft.jobs.reply.mail.cleaning import clean
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.mail.outgoing import draft_bytes, is_untouched_draft, with_original
from lmgraft.jobs.reply.mail.reading import read_messages
from lmgraft.jobs.reply.phrases import PHRASES

LONG_ID = f"<{'a' * 120}@example.com>"
ANSWERED = Message(
    source="a.eml",
    id=LONG_ID,
    references=("<1@x>",),
    sender="renee@example.com",
    sender_name="Roy, Renée",
    subject="RE: re: Maison inoccupée",
)
TEXT = "Bonjour Renée,\n\n" + "Un mot. " * 40 + "\nFrom = 1\n."


def parsed(*arguments, **options):
    return message_from_bytes(draft_bytes(*arguments, **options), policy=policy.default)


def test_a_draft_answers_its_message():
    draft = parsed(TEXT, ANSWERED, sender="Bo Li <bo@example.org>")
    assert (draft["To"], draft["From"]) == ('"Roy, Renée" <renee@example.com>', "Bo Li <bo@example.org>")
    assert (draft["Subject"], draft["X-Unsent"], draft["X-Generator"]) == ("Re: Maison inoccupée", "1", "lmgraft")
    assert (draft["In-Reply-To"], draft["References"]) == (LONG_ID, f"<1@x> {LONG_ID}")
    assert draft.get_content().replace("\r\n", "\n") == TEXT + "\n"


@pytest.mark.parametrize("language", PHRASES)
def test_the_original_is_quoted_one_level_deeper_in_a_way_that_cleaning_knows(language):
    original = replace(ANSWERED, body="Vacant.\n\n> Is it let?", date=datetime(2025, 3, 4, 9, 5, tzinfo=UTC))
    text = with_original("Noted.", original, PHRASES[language].wrote)
    assert "2025-03-04 09:05, Roy, Renée <renee@example.com>" in text
    assert text.endswith(":\n> Vacant.\n>\n>> Is it let?")
    assert clean(text).text == "Noted."


def test_reply_to_comes_before_the_sender():
    assert parsed(TEXT, replace(ANSWERED, reply_to="desk@example.com"))["To"] == "desk@example.com"


def test_a_pasted_message_gives_no_empty_headers():
    assert {"To", "From", "In-Reply-To", "References"}.isdisjoint(parsed(TEXT, Message(source="a.txt")).keys())


@pytest.mark.parametrize("field", ["subject", "sender", "sender_name", "reply_to", "id"])
@pytest.mark.parametrize("value", ["a@x\r\nBcc: eve@x", "a@x\u2028Bcc: eve@x", "=?utf-8?q?a=0ABcc=3A_eve=40x?="])
def test_no_text_becomes_a_header(field, value):
    draft = parsed("Bcc: eve@x", replace(ANSWERED, references=(value,), **{field: value}), sender=value)
    assert "Bcc" not in draft
    assert draft.get_content().strip() == "Bcc: eve@x"


@pytest.mark.parametrize("text", ['=1+1 <b>"Eve"</b>, <eve@x>', "=?utf-8?q?Eve?="])
def test_markup_in_a_subject_stays_text_and_a_name_adds_no_recipient(text):
    draft = parsed(TEXT, replace(ANSWERED, subject=text, sender_name=text, sender="ann@x", reply_to=""))
    assert draft["Subject"] == f"Re: {text}"
    assert [each.addr_spec for each in draft["To"].addresses] == ["ann@x"]


def test_any_edit_is_noticed(tmp_path):
    path, content = tmp_path / "draft.eml", draft_bytes(TEXT, ANSWERED)
    assert not is_untouched_draft(path)
    for same in (content.replace(b"\r\n", b"\n"), draft_bytes(TEXT, ANSWERED)):
        path.write_bytes(same)
        assert is_untouched_draft(path)
    assert next(read_messages(path)).draft
    for edited in (content + b"More", content.replace(b"renee@", b"eve@"), b""):
        path.write_bytes(edited)
        assert not is_untouched_draft(path)
