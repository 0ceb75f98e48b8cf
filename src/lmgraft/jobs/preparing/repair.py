"""Mending and judging single lines: mojibake, invisible characters and menus."""

import re
from unicodedata import normalize

import ftfy
import regex
from ftfy.chardata import UTF8_DETECTOR_RE

from lmgraft.jobs.preparing.formats.wrapping import SENTENCE_END
from lmgraft.text.document import raw_lines
from lmgraft.text.formats import encodable
from lmgraft.text.words import count_words

# Joiners and the zero-width space are spelling in some scripts, and stay.
_INVISIBLE = re.compile("\x1b\\[[\\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffc\ufffe]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LETTER = re.compile(r"[^\W\d_]")
_LOST_IN_A_WORD = regex.compile(r"\ufffd(?:(?<=[\p{L}\p{M}].)|(?=\p{L}))")
# A bar that touches one word only is a full stop, as typed for a danda, or a click.
_SEPARATOR = re.compile(r"\s[|·•›>/]\s|｜|(?<=[\w.])\|(?=[A-Z\d\u3040-\u9fff])")
_MAY_SEPARATE = re.compile("[|·•›>/｜]")  # a quick look
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_LONGEST_ITEM, _MOST_WORDS = 25, 2.5  # characters and words, on average, in a menu's


def repaired(text: str) -> tuple[str, int]:
    """With the number of lines that were mojibake."""
    lines = raw_lines(encodable(text))
    fixed = [_decoded_again(line) if not line.isascii() and UTF8_DETECTOR_RE.search(line) else line for line in lines]
    text = "\n".join(fixed)
    text = _INVISIBLE.sub("", ftfy.fixes.unescape_html(text) if "&" in text else text)
    return _LIGATURE.sub(lambda found: normalize("NFKC", found[0]), text), sum(map(str.__ne__, lines, fixed))


def _decoded_again(line: str) -> str:
    """The mojibake of "à" ends in a no-break space, which is lost where a line was stripped."""
    fixed = ftfy.fix_encoding(line)
    return fixed[:-1] + "à" if fixed != line and line.endswith("Ã") and fixed.endswith("Ã") else fixed


def tidy_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, normalize("NFC", text).split("\n")) if line]


def is_damaged(line: str) -> bool:
    """Its letters were lost before it came here. Half an emoji is no loss, nor is one letter in a page of text."""
    lost = line.count("\ufffd")
    return lost > 1 + len(line) / 100 or (lost > 0 and len(_LOST_IN_A_WORD.findall(line)) > len(line) / 3_000)


def is_menu(line: str) -> bool:
    """A row of short items, a bare address, or no letter at all."""
    if not _LETTER.search(line) or _ADDRESS.fullmatch(line):
        return True
    items = _SEPARATOR.split(line) if len(line) < 400 and _MAY_SEPARATE.search(line) else [line]
    if len(items) < 3 or len(line) >= _LONGEST_ITEM * len(items):
        return False
    most = 1 if SENTENCE_END.search(line) else _MOST_WORDS
    return sum(count_words(item.strip("| ")) for item in items) <= most * len(items)
