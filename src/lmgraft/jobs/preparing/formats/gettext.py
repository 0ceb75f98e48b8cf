"""The messages of a gettext catalogue, each with its translation."""

import re

from lmgraft.errors import InputError
from lmgraft.files.encodings import decode
from lmgraft.jobs.preparing.documents import Parts
from lmgraft.jobs.preparing.formats.wrapping import single_spaced
from lmgraft.text.bitexts import language_code
from lmgraft.text.languages import ENGLISH, ranked

_TAG = re.compile(r"</?[a-z][a-z\d]*(?:\s+[\w:-]+=[^<>]*)?\s*/?>")
_SHORTCUT = re.compile(r" ?\([_&~]\w\)|[_&~](?=[^\W\d_])(?!\w+;)")  # the key of a menu's item


def gettext_parts(name: str, content: bytes) -> Parts:
    import polib

    charset = re.search(rb"charset=([\w-]+)", content[:20_000])
    text = decode(name, content, charset[1].decode() if charset else None)
    try:
        catalogue = polib.pofile("\n".join(["", *re.split(r"\r\n?|\n", text)]), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{name} is cut off or no gettext catalogue ({error}); check it with msgfmt.") from error
    source = language_code(catalogue.metadata.get("X-Source-Language", "")) or _language(
        [each.msgid for each in catalogue]
    )
    target, parts = language_code(catalogue.metadata.get("Language", "")), Parts()
    parts.set_apart("markup", [catalogue.header, *(f"{key}: {value}" for key, value in catalogue.metadata.items())])
    for entry in catalogue:
        parts.set_apart("aside", filter(None, [entry.msgctxt, entry.comment, entry.tcomment, entry.previous_msgid]))
        translations = [entry.msgstr_plural[form] for form in sorted(entry.msgstr_plural)] or [entry.msgstr]
        originals = [entry.msgid, *[entry.msgid_plural] * (len(translations) - 1)]
        if len(translations) == 1 and entry.msgid_plural:  # a language without plurals
            parts.set_apart("translation", [entry.msgid_plural])
        for original, translation in zip(originals, translations, strict=True):
            if entry.obsolete or entry.fuzzy:  # the translation of some other message
                parts.set_apart("aside", [original, translation])
            else:
                has_shortcut = len(_SHORTCUT.findall(original)) == 1 and len(original) < 60
                sides = [(source, original), (target, translation)]
                parts.units.append([(code, _plain(side, has_shortcut)) for code, side in sides if side])
    return parts


def _plain(message: str, has_shortcut: bool) -> str:
    text = _TAG.sub("", re.sub(r"<br\s*/?>|</(?:p|li)>", " ", message))
    return single_spaced(_SHORTCUT.sub("", text, count=1) if has_shortcut else text)


def _language(messages: list[str]) -> str:
    """Messages are in English by custom, unless their letters speak against it."""
    letters = "".join(filter(str.isalpha, text := " ".join(messages)[:2_000]))
    return ranked(text)[0] if len(letters.encode()) > 1.01 * len(letters) else ENGLISH
