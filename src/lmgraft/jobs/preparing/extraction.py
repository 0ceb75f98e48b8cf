"""From a raw document to repaired lines."""

from lmgraft.errors import InputError
from lmgraft.files.encodings import decode
from lmgraft.jobs.preparing.contacts import masked
from lmgraft.jobs.preparing.documents import Parts, Raw, Text
from lmgraft.jobs.preparing.formats import bible, elan, gettext, html, office, pdf, rtf, subtitles, tei, trees, wiki
from lmgraft.jobs.preparing.repair import is_damaged, is_menu, repaired, tidy_lines
from lmgraft.text.markup import Markup


def extract(raw: Raw, *, mask: bool) -> Text:
    try:
        found = _parts(raw)
    except InputError as error:
        found = Parts(unread=[str(error)])
    except Exception:  # a damaged document fails in any way at all
        found = Parts(unread=[f"{raw.origin.source} is damaged, locked or not {raw.markup}; save it again."])
    if raw.known:
        found.add(raw.known)
        found.units += raw.known.units
    text = Text(origin=raw.origin, unread=found.unread)

    def cleaned(given: list[str]) -> list[str]:
        whole, mended = repaired("\n".join(given))
        whole, contacts = masked(whole) if mask else (whole, 0)
        text.repaired, text.masked = text.repaired + mended, text.masked + contacts
        return tidy_lines(whole)

    for reason, lines in found.dropped.items():
        text.set_apart(reason, cleaned(lines))
    for unit in found.units:
        sides = [(language, " ".join(cleaned([side]))) for language, side in unit]
        if sound := [(language, side) for language, side in sides if _is_sound(side, text)]:
            text.units.append(sound)
    if any(found.lines):
        text.lines = [line for line in cleaned(found.lines) if _is_sound(line, text)]
    return text


def _is_sound(line: str, text: Text) -> bool:
    """Or else it is dropped from the text."""
    if is_damaged(line):
        text.set_apart("damaged", [line])
    elif is_menu(line):
        text.set_apart("boilerplate", [line])
    else:
        return True
    return False


def _parts(raw: Raw) -> Parts:
    name, content = raw.origin.source, raw.content
    if isinstance(content, bytes):
        match raw.markup:
            case Markup.PDF:
                return pdf.pdf_parts(name, content)
            case Markup.DOCX:
                return office.docx_parts(name, content)
            case Markup.ODT:
                return office.odt_parts(name, content)
            case Markup.EPUB:
                return office.epub_parts(name, content)
            case Markup.RTF:
                return rtf.rtf_parts(content)
            case Markup.GETTEXT:
                return gettext.gettext_parts(name, content)
            case Markup.XML:
                return _xml_parts(name, content)
        content = decode(name, content, raw.charset)
    match raw.markup:
        case Markup.HTML:
            return html.page_parts(content)
        case Markup.SUBTITLES:
            return subtitles.subtitle_parts(name, content)
        case Markup.WIKI:
            return wiki.wiki_parts(content, raw.namespaces)
        case Markup.USFM:
            return bible.usfm_parts(content)
        case Markup.TOOLBOX:
            raise InputError(f"{name} is {raw.markup}, which is not read; import it into ELAN, or export its text.")
    return Parts([content])


def _xml_parts(name: str, content: bytes) -> Parts:
    root = trees.parsed(name, content)
    match trees.name_of(root).lower():
        case "tei" | "tei.2" | "teicorpus":
            return tei.tei_parts(root)
        case "annotation_document":
            return elan.elan_parts(root)
        case "usx":
            return bible.usx_parts(root)
    raise InputError(f"{name} is XML of an unknown kind; save its text as TEI, HTML or plain text.")
