"""What a mail program writes above a quote: "On ... wrote:", a marker line or a block of headers.

quotequail knows the common wordings, but takes any "On ... wrote:" for one, and its patterns are slow on long lines. So
it sees only short ones, and a wording counts only together with what a program adds: a date, a time or an address.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import quotequail

from lmgraft.jobs.reply.mail.header_blocks import header_block, is_mail_header
from lmgraft.jobs.reply.mail.headers import ADDRESS

_MAX_CHARACTERS = 400
_MAX_WRAPPED_LINES = 4

_RULE = re.compile(r"\s*+[-_=*~—–─]{2,}+\s*+")
_FRAMED = re.compile(r"\s*+[-_=—]{2,}+([^=]{2,70}?)[-_=—]{2,}+\s*+")
_MESSAGE_WORD = re.compile(
    r"messag|mensa[gj]|mail|nachricht|bericht|besked|meddel|melding|viesti|wiadomo|zpráva|správa|üzenet|ileti|mesaj"
    r"|сообщени|повідомлен|μήνυμα|邮件|郵件|メッセージ|메시지|메일",
    re.IGNORECASE,
)
_EARLIER_WORD = re.compile(
    r"origin|forward|reply|transf[ée]r|réexpédi|ursprüng|weitergeleit|oorspronk|doorgestuurd|reenvi|encaminh|inoltr"
    r"|opr?p?r?inn?d?elig|videresend|ursprung|vidarebef|alkuperä|välitet|oryginal|przekazan|původní|eredeti|özgün"
    r"|исходн|пересы?л|αρχικό|原始|转发|轉寄|元の|転送|원본|전달",
    re.IGNORECASE,
)
_WROTE = re.compile(
    r"\b(?:wrote|writes|a écrit|schrieb|schreef|geschreven|escribió|escreveu|escriure|ha scritto|skrev|skrifaði"
    r"|kirjoitti|kirjutas|napisa[łlo]a?|pisze|napsala?|napísala?|írta|a scris|yazdı|menulis|đã viết|rašė|rakstīja"
    r"|написала?|написав|написа|пишет|пише|έγραψε|كتب|כתב)\b|写道|寫道|書きました|작성|เขียนว่า",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?:[:：]|\bwrote[ -]*)$")
_TIME = re.compile(r"(?<!\d)\d\d?(?:[:h]| h )\d\d(?!\d)|(?<![\d.])\d\d?\.\d\d(?![\d.])")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d\d?[./-]\d\d?[./-]\d\d")
_SOMEONE_ELSE = re.compile(r"\b(?:the|my|our|your|his|her|their|he|she|they|we|I|mon|ma|notre|son|unsere?r?|meine?)\s")
_NAME_WROTE = re.compile(r"(?:[A-ZÀ-Þ][\w.'-]*+,? ){2,4}(?:wrote|writes|schrieb|a écrit) ?:")
_OPENING = re.compile(r"(?<=[.!?]) *(?=(?:On|Le|Am|El|Op|Em|Il|Den) \D{0,22}\d)")
_OPENING_WORDS = re.compile(r"[^\d<]*")


@dataclass(frozen=True, kw_only=True, slots=True)
class QuoteHeader:
    end: int  # the line after it
    certain: bool = True  # whether what follows is a quote even without ">"
    own: str = ""  # the author's words that stand before it on its line


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None


def is_marker(line: str) -> bool:
    """Such as -----Original Message-----."""
    line = line.strip()
    if len(line) > 120 or not (line.endswith(":") or _FRAMED.fullmatch(line)):
        return False
    if line.endswith(":"):
        return bool(_MESSAGE_WORD.search(line) and not _WROTE.search(line) and _library_knows(line.replace(" :", ":")))
    return bool(_MESSAGE_WORD.search(line) and _EARLIER_WORD.search(line) and len(line.strip("-_=— ").split()) <= 4)


def quote_headers(lines: Sequence[str]) -> dict[int, QuoteHeader]:
    """By the line on which each begins."""
    found: dict[int, QuoteHeader] = {}
    at = free = 0
    while at < len(lines):
        line = lines[at].strip()
        start, header = at, None
        if is_marker(line):
            header = QuoteHeader(end=at + 1, certain=not line.endswith(":"))  # a person might type that one
        elif ":" in line or "：" in line or "wrote" in line:
            values, end = header_block(lines, at)
            if is_mail_header(values):
                header = QuoteHeader(end=end)
            elif _ENDING.search(line[-40:]):
                start, header = _attribution(lines, at, free)
        if header:
            found[start] = header
            free = header.end
        at = max(at + 1, free)
    return found


def _library_knows(line: str) -> bool:
    return len(quotequail.quote(line, quote_intro_line=True)) > 1


def _attribution(lines: Sequence[str], last: int, free: int) -> tuple[int, QuoteHeader | None]:
    """The fewest lines up to `last` that name a date and a writer, so that the author's line above is left alone."""
    text = ""
    undated: tuple[int, QuoteHeader | None] = last, None
    for start in range(last, max(free - 1, last - _MAX_WRAPPED_LINES), -1):
        line = lines[start].strip()
        if not line or (line.startswith(">") and line != ">:"):
            break
        cut = max((opening.end() for opening in _OPENING.finditer(line[-_MAX_CHARACTERS:])), default=None)
        cut = 0 if cut is None else cut + max(0, len(line) - _MAX_CHARACTERS)
        own, line = line[:cut].rstrip(), line[cut:]
        text = f"{line.strip('- ')} {text}".strip()
        if len(text) > _MAX_CHARACTERS:
            break
        address, known = ADDRESS.search(text), _library_knows(text)
        wrote, time, date = known or _WROTE.search(text), _TIME.search(text), _DATE.search(text)
        if _is_sentence(text) or (start < last and not _opens_header(line, known)):
            continue
        if undated[1] and not _wraps_into(line, lines[start + 1].strip(), known):
            continue
        if address and (known or (date and (wrote or (time and re.search(r"[>)] ?[:：]$", text))))):
            return start, QuoteHeader(end=last + 1, own=own, certain=bool(time) or "<" in text)
        if wrote and date and not _SOMEONE_ELSE.search(text):
            return start, QuoteHeader(end=last + 1, own=own, certain=bool(time) or text.endswith(" you wrote:"))
        if not undated[1] and ((address and (wrote or (date and time))) or _NAME_WROTE.fullmatch(text)):
            undated = start, QuoteHeader(end=last + 1, own=own, certain=bool(wrote and time))
    return undated


def _opens_header(line: str, known: bool) -> bool:
    """Whether a line above the last can be the start of a wrapped header, and not the end of the author's text."""
    stamped = _TIME.search(line) or ADDRESS.search(line) or (known and "," in line and re.search(r"\d", line))
    return bool(stamped) and not _SOMEONE_ELSE.search(line)


def _wraps_into(line: str, below: str, known: bool) -> bool:
    """A header that begins with the writer's name is whole without the line above it."""
    return not below[0].isupper() or len(line) >= 55 or line.endswith(",") or (known and "," in line)


def _is_sentence(text: str) -> bool:
    """A program puts little but a weekday, a month or a name before the date or the address."""
    opening = _OPENING_WORDS.match(text)
    return opening is not None and sum(word[0].islower() for word in opening[0].split()) > 2
