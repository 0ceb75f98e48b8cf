"""Mending and judging single lines: mojibake, invisible characters, contacts and menus."""

import re
from unicodedata import normalize

import ftfy
import regex
from ftfy.chardata import UTF8_DETECTOR_RE

from lmgraft.text.document import raw_lines
from lmgraft.text.formats import encodable

MAIL, PHONE = "[email]", "[phone]"

# Joiners and the zero-width space are spelling in some scripts, and stay.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffc\ufffe]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MAIL = re.compile(r"(?<![a-z0-9._%+-])[a-z0-9._%+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})*\.[a-z]{2,}", re.I)
_DIGITS = re.compile(r"\d(?:[ \xa0().-]{0,2}\d){6}")
_PHONE = regex.compile(
    r"(?<![\d+]|\d[ \xa0.,/:-]|[A-Za-z/=_#-])(?!\d[.,]\d|\d\d?[./-]\d\d?[./-]\d\d|\d\d\.\d\d ?-)(?:"
    r"\+(?!\d{1,3}(?:[ .]\d{3})*[ .]000\b)\d(?:[ \xa0().-]{0,2}\d){7,14}"  # international
    r"|\(?\p{Numeric_Value=0}(?:[ \xa0().-]{0,2}\d){8,13}"  # national, with its leading zero
    r"|(?:1[ -])?(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}"  # North America
    r"|\d\d(?:[ \xa0]\d\d){3}"  # Denmark and Norway
    r"|[6-9]\d{4}[ -]\d{5}"  # India
    r")(?![.,-]?\d)"
)
_LETTER = re.compile(r"[^\W\d_]")
_SEPARATOR = re.compile(r"\s[|·•›>/]\s|[|｜]")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_LONGEST_ITEM = 25  # characters, on average, of a menu's


def repaired(text: str) -> tuple[str, int]:
    """With the number of lines that were mojibake."""
    lines = raw_lines(encodable(text))
    fixed = [_decoded_again(line) if UTF8_DETECTOR_RE.search(line) else line for line in lines]
    text = "\n".join(fixed)
    text = _INVISIBLE.sub("", ftfy.fixes.unescape_html(text) if "&" in text else text)
    return _LIGATURE.sub(lambda found: normalize("NFKC", found[0]), text), sum(map(str.__ne__, lines, fixed))


def _decoded_again(line: str) -> str:
    """The mojibake of "à" ends in a no-break space, which is lost where a line was stripped."""
    fixed = ftfy.fix_encoding(line)
    return fixed[:-1] + "à" if fixed != line and line.endswith("Ã") and fixed.endswith("Ã") else fixed


def masked(text: str) -> tuple[str, int]:
    """With the number of mail addresses and phone numbers."""
    text, mails = _MAIL.subn(MAIL, text) if "@" in text else (text, 0)
    text, phones = _PHONE.subn(PHONE, text) if _DIGITS.search(text) else (text, 0)
    return text, mails + phones


def tidy_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, normalize("NFC", text).split("\n")) if line]


def is_damaged(line: str) -> bool:
    """Its letters were lost before it came here."""
    return line.count("\ufffd") > 1 + len(line) / 100


def is_menu(line: str) -> bool:
    """A row of short items, a bare address, or no letter at all."""
    if not _LETTER.search(line) or _ADDRESS.fullmatch(line):
        return True
    items = len(_SEPARATOR.findall(line)) + 1 if len(line) < 400 else 1
    return items > 2 and len(line) < _LONGEST_ITEM * items
