"""The values of headers: addresses, ids, dates and subjects, as programs send them and as people paste them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime

from lmgraft.jobs.reply.mail.content import decoded, one_line
from lmgraft.jobs.reply.mail.limits import MAX_HEADER_CHARACTERS, MAX_REFERENCES
from lmgraft.jobs.reply.mail.message import Message

ADDRESS = re.compile(r"(?<![\w.+'%=&#~/-])'?([\w.+'%=&#~/-]{1,128}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){0,10})")

_NAME_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.){0,300}+"|\([^()]*+\)')
_ID = re.compile(r"<[!-;=?-~]{1,900}+>")
_ENCODED_WORDS = re.compile(r"(?:=\?[\w*.:-]++\?[bq]\?[^?]*+\?=(?:\s++(?==\?))?)+", re.IGNORECASE | re.ASCII)
_REPLY_PREFIX = re.compile(
    r"(?:\s*+(?:re|aw|sv|vs|antw|odp|res|rif|ynt|отв|回复|回覆|答复) ?(?:\[\d+\])?[:：])+\s*", re.I
)
_AUTOMATIC_SUBJECT = re.compile(
    r"(?:auto(?:matic|mated)?[ -]?(?:reply|response)|out of (?:the )?office(?: auto ?reply| reply)?|undeliverable"
    r"|réponse automatique|automatische antwort|respuesta automática|risposta automatica|automatisch antwoord) ?(?::|$)"
    r"|delivery status notification|mail delivery failed|undelivered mail returned",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-zä]*\.?"
_DAYS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -]{_MONTH},?[ -](?P<year>\d{{4}})",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    )
]
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))? ?(?:([ap])\.?m\b\.?)? ?(?:GMT|UTC)?([+-]\d\d:?\d\d)?", re.IGNORECASE)


def addresses(value: str) -> tuple[str, ...]:
    """email.utils cannot read what Outlook shows: `Roy, Ann [mailto:ann@example.com]; bo@example.com`."""
    # A name may itself look like an address, so names count only where there is nothing else.
    for text in (_NAME_OR_COMMENT.sub(" ", value), value):
        if found := [each[-1].lower() for piece in re.split("[,;]", text) if (each := ADDRESS.findall(piece))]:
            return tuple(dict.fromkeys(found))
    return ()


def name_and_address(value: str) -> tuple[str, str]:
    """Of the first person in a header."""
    value = value[:MAX_HEADER_CHARACTERS]
    address = next(iter(addresses(value)), "")
    name = re.split(r"<|\[mailto:|[\[(](?=[^\s@]{1,128}@)", value)[0]
    name = decoded_words(name).replace('\\"', "").strip("\"' ")
    return "" if ADDRESS.search(name) else name, address


def message_ids(value: str) -> list[str]:
    """Some programs leave out the brackets."""
    return _ID.findall(value) or _ID.findall(" ".join(f"<{word}>" for word in value.split() if "@" in word))


def without_reply_prefix(subject: str) -> str:
    prefix = _REPLY_PREFIX.match(subject)
    return subject[prefix.end() :] if prefix else subject


def from_headers(headers: Mapping[str, str], source: str) -> Message:
    """A message without a body. The keys are in lower case."""
    name, sender = name_and_address(headers.get("from", ""))
    subject = decoded_words(headers.get("subject", "")[:MAX_HEADER_CHARACTERS])
    parent = message_ids(headers.get("in-reply-to", ""))[:1]
    references = [each for each in dict.fromkeys(message_ids(headers.get("references", ""))) if each not in parent]
    references += parent
    return Message(
        source=source,
        id=next(iter(message_ids(headers.get("message-id", ""))), ""),
        references=(*references[:1], *references[1:][1 - MAX_REFERENCES :]),
        sender=sender,
        sender_name=name,
        reply_to=next(iter(addresses(headers.get("reply-to", ""))), ""),
        to=addresses(headers.get("to", "")),
        cc=addresses(headers.get("cc", "")),
        subject=subject,
        date=_date(" ".join(headers.get("date", "")[:200].split())),
        automatic=_is_automatic(headers, sender, subject),
        draft=headers.get("x-unsent", "0").strip() != "0"
        or "x-mozilla-draft-info" in headers
        or "T" in headers.get("x-status", "")
        or not {"Draft", "Drafts"}.isdisjoint(headers.get("x-gmail-labels", "").split(",")),
    )


def decoded_words(value: str) -> str:
    def decode(found: re.Match[str]) -> str:
        try:
            pieces = decode_header(found[0])
        except HeaderParseError:
            return found[0]
        return "".join(piece if isinstance(piece, str) else decoded(piece, charset) for piece, charset in pieces)

    return one_line(_ENCODED_WORDS.sub(decode, " ".join(value.split())))


def _date(value: str) -> datetime | None:
    """None for 01/02/2025, which is two days."""
    with suppress(ValueError, OverflowError, IndexError):
        clock = _CLOCK.search(value)
        # The standard parser reads 3:10 PM as ten past three in the night.
        if clock and not clock[4]:
            with suppress(ValueError):
                date = parsedate_to_datetime(value)
                return date if date.tzinfo else date.replace(tzinfo=UTC)
        if day := next(filter(None, (pattern.search(value) for pattern in _DAYS)), None):
            month = int(day["month"]) if day["month"].isdigit() else _MONTHS.index(day["month"].lower()) + 1
            hour, minute, second, half, zone = clock.groups("") if clock else ("0", "0", "", "", "")
            hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
            stamp = f"{day['year']}-{month:02}-{day['day']:0>2}T{hours:02}:{minute:0>2}:{second:0>2}{zone or 'Z'}"
            return datetime.fromisoformat(stamp)
    return None


def _is_automatic(headers: Mapping[str, str], sender: str, subject: str) -> bool:
    # List-Id and "Precedence: list" prove nothing: a team's shared address is often a list.
    return (
        not headers.get("auto-submitted", "no").strip().lower().startswith("no")
        or headers.get("precedence", "").strip().lower() in ("bulk", "junk", "auto_reply")
        or any(name in headers for name in ("x-autoreply", "x-autorespond", "x-failed-recipients"))
        or ("list-unsubscribe" in headers and "list-post" not in headers)
        or headers.get("return-path", "").strip() == "<>"
        or headers.get("content-type", "").lower().startswith("multipart/report")
        or sender.partition("@")[0] in ("mailer-daemon", "postmaster")
        or _AUTOMATIC_SUBJECT.match(subject) is not None
    )
