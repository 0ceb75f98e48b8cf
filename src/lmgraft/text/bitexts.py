"""The translation units of TMX and XLIFF files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from lmgraft.errors import InputError
from lmgraft.files.lines import read_lines

Side = tuple[str, str]  # a language's code, empty if the file names none, and the text

_FED = 20_000  # characters at a time
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = {"bpt", "ept", "it", "ph", "ut"}  # these hold the formatting of the translated document, and no words
_ASIDES = {"note", "prop", "alt-trans", "match", "seg-source", "context"}
_UNTRANSLATED = {"new", "needs-translation"}
_BREAK = re.compile(r"<br\b|\\(?:line|par|tab)\b|^\\n$|^\s+$|^(?:x-)?(?:lb|tab)$")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#x0*(?:1?[0-8BbCcEeFf]|1[9AaDd]);")  # yet tools export them


@dataclass(frozen=True)
class Unit:
    sides: list[Side]  # the source first
    asides: list[str]  # notes, properties and suggestions
    codes: list[str]


@lru_cache(maxsize=1_000)
def language_code(tag: str) -> str:
    """The shortest ISO 639 code: fi for fin and for FI-fi."""
    from icu4py.locale import Locale

    code = re.split("[-_@]", tag.strip().lower())[0]
    return (Locale(code).language or "") if re.fullmatch("[a-z]{2,3}", code) and code != "und" else code


def translation_units(path: Path) -> Iterator[Unit]:
    source = target = ""
    above: list[Element] = []
    within = 0  # units that are open
    for event, element in _events(path):
        name = _bare(element.tag)
        is_unit = name in ("tu", "trans-unit", "unit")
        if event == "start":
            above.append(element)
            within += is_unit
            if name in ("header", "file", "xliff"):
                source = _attribute(element, "srclang", "source-language", "srcLang") or source
                target = _attribute(element, "target-language", "trgLang") or target
            continue
        above.pop()
        within -= is_unit
        if is_unit:
            yield from _units(element, element.get("srclang", source), target)
        elif name == "note" and not within:
            yield Unit([], ["".join(element.itertext())], [])
        if above and not within:
            above[-1].remove(element)  # so that memory does not grow with the file


def _events(path: Path) -> Iterator[tuple[str, Element]]:
    parser: XMLPullParser = XMLPullParser(["start", "end"])
    begun = False
    try:
        for line in read_lines(path):
            line = line if begun else line.lstrip()
            begun = begun or bool(line)
            for at in range(0, len(line), _FED):  # a whole file may be one line
                part = line[at : at + _FED]
                is_sound = part.strip(" \t\n").isprintable() and "&#x" not in part  # a quick look
                parser.feed(part if is_sound else _NOT_IN_XML.sub(" ", part))
                yield from parser.read_events()  # type: ignore[misc]
        parser.close()
        yield from parser.read_events()  # type: ignore[misc]
    except ParseError as error:
        raise InputError(f"{path} is cut off or not TMX or XLIFF ({error}); export it again.") from error


def _units(unit: Element, source: str, target: str) -> Iterator[Unit]:
    """One, or in XLIFF 2 one for each segment."""
    asides, codes = list[str](), list[str]()
    for aside in (each for each in unit.iter() if _bare(each.tag) in _ASIDES):
        asides.append(" ".join(aside.itertext()))
        aside.clear()
    for segment in [each for each in unit if _bare(each.tag) in ("segment", "ignorable")] or [unit]:
        tagged = []
        for side in segment:
            if tag := {"tuv": " ", "source": source or " ", "target": target or " "}.get(_bare(side.tag)):
                text = _words(side, codes)
                if side.get("state") in _UNTRANSLATED:
                    asides.append(text)
                elif text:
                    tagged.append((_attribute(side, _XML_LANG, "lang") or tag, text))
        yield Unit(_sides(tagged, source), asides, codes)
        asides, codes = [], []


def _sides(tagged: list[Side], source: str) -> list[Side]:
    """Two varieties of one language, such as sr-Latn and sr-Cyrl, keep their whole tags."""
    languages = [language_code(tag) for tag, _ in tagged]
    sides = [
        (code if languages.count(code) == 1 else tag.strip().lower(), text)
        for code, (tag, text) in zip(languages, tagged, strict=True)
    ]
    return sorted(sides, key=lambda side: not source or side[0] not in (language_code(source), source.lower()))


def _words(side: Element, codes: list[str]) -> str:
    """With no recursion, as inline elements may be nested to any depth."""
    parts = []
    waiting: list[Element | str] = [side]
    while waiting:
        if isinstance(each := waiting.pop(), str):
            parts.append(each)
        elif _bare(each.tag) in _CODES or _bare(each.tag) == "x":
            codes += [code] if (code := "".join(each.itertext())) else []
            parts.append(" " * bool(_BREAK.search(code) or _BREAK.search(_attribute(each, "ctype", "type"))))
        else:
            parts.append(each.text or "")
            waiting += [part for child in reversed(each) for part in (child.tail or "", child)]
    text = "".join(parts).strip()
    return text if text.isprintable() and "  " not in text else re.sub(r"[ \t\r\n]+", " ", text)


@lru_cache(maxsize=1_000)
def _bare(tag: str) -> str:
    """Without its namespace."""
    return tag.rpartition("}")[2]


def _attribute(element: Element, *names: str) -> str:
    return next(filter(None, map(element.get, names)), "")
