"""From a raw document to repaired lines."""

from lmgraft.errors import InputError
from lmgraft.files.encodings import decode
from lmgraft.jobs.preparing.documents import Raw, Text, Unread
from lmgraft.jobs.preparing.formats import html, office, pdf, subtitles, tei, wiki
from lmgraft.jobs.preparing.repair import is_damaged, is_menu, masked, repaired, tidy_lines
from lmgraft.text.markup import Markup


def extract(raw: Raw, *, mask: bool) -> Text | Unread:
    try:
        lines, around = _lines(raw)
    except InputError as error:
        return Unread(raw.origin, str(error))
    except Exception:  # a damaged document fails in any way at all
        return Unread(raw.origin, f"{raw.origin.source} is damaged, locked or not {raw.markup}; save it again.")
    text = Text(origin=raw.origin, lines=[], english=raw.english)

    def cleaned(given: list[str]) -> list[str]:
        whole, mended = repaired("\n".join(given))
        whole, contacts = masked(whole) if mask else (whole, 0)
        text.repaired, text.masked = text.repaired + mended, text.masked + contacts
        return tidy_lines(whole)

    text.lines = cleaned(lines)
    if around and (boilerplate := cleaned(around)):
        text.dropped["boilerplate"] = boilerplate
    if raw.english:
        text.english = " ".join(cleaned([raw.english]))
    text.drop("damaged", list(map(is_damaged, text.lines)))
    text.drop("boilerplate", list(map(is_menu, text.lines)))
    return text


def _lines(raw: Raw) -> tuple[list[str], list[str]]:
    """The text, and what its format marks as standing around it."""
    name, content = raw.origin.source, raw.content
    if isinstance(content, bytes):
        match raw.markup:
            case Markup.PDF:
                return pdf.pdf_lines(name, content)
            case Markup.DOCX:
                return office.docx_lines(name, content), []
            case Markup.ODT:
                return office.odt_lines(name, content), []
            case Markup.EPUB:
                return office.epub_lines(name, content), []
            case Markup.RTF:
                return office.rtf_lines(content), []
            case Markup.TEI | Markup.XML:
                return tei.tei_lines(name, content), []
        content = decode(name, content, raw.charset)
    match raw.markup:
        case Markup.HTML:
            return html.page_lines(content)
        case Markup.SUBTITLES:
            return subtitles.subtitle_lines(content), []
        case Markup.WIKI:
            return wiki.wiki_lines(content), []
    return [content], []
