"""Paragraphs wrapped in each format that `prepare` reads. Every writer gives a file's bytes."""

import gzip
import io
import json
import textwrap
import zipfile
from html import escape


def html(lines, menu=("Home", "News", "Contact")):
    """One menu is marked as such, and one is only a block of links."""
    links = [f'<a href="/{number}">{escape(item)}</a>' for number, item in enumerate(menu)]
    return (
        '<!doctype html><html><head><meta charset="utf-8"><style>p { margin: 0 }</style><script>var a = 1;</script>'
        f"</head><body><nav><ul>{''.join(f'<li>{link}</li>' for link in links)}</ul></nav>\n<div>"
        + "".join(f"<p>{escape(line)}</p>\n" for line in lines)
        + f"</div><div>{' | '.join(links)}</div></body></html>"
    ).encode()


def shown(text, height, left=50):
    """In a PDF, each character five points wide."""
    return f"BT /F 10 Tf {left} {height} Td <{text.encode('utf-16-be').hex()}> Tj ET "


def pdf(lines, head="", width=70, rows=40):
    """Ragged lines under a running head."""
    wrapped, pages = [row for line in lines for row in [*textwrap.wrap(line, width), ""]], []
    for number, first in enumerate(range(0, len(wrapped), rows), 1):
        body = "".join(shown(row, 720 - 14 * at) for at, row in enumerate(wrapped[first : first + rows]) if row)
        pages.append(shown(head, 760) + body + shown(str(number), 40))
    return drawn(*pages)


def drawn(*pages):
    """A PDF of these content streams. The font has no glyphs, as in the text layer that OCR adds to a scan."""
    from pypdf import PdfWriter
    from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, StreamObject, TextStringObject

    def entry(**values):
        named = {key: NameObject(value) if type(value) is str else value for key, value in values.items()}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

    def stream(text):
        (content := StreamObject()).set_data(text.encode())
        return writer._add_object(content)

    writer = PdfWriter()
    ranges = "".join(
        f"1 beginbfrange <{n:02x}00> <{n:02x}ff> <{n:02x}00> endbfrange " for n in [*range(0xA0), 0xF0, 0xFE, 0xFF]
    )
    system = entry(
        Registry=TextStringObject("Adobe"), Ordering=TextStringObject("Identity"), Supplement=NumberObject(0)
    )
    glyphs = entry(Type="/Font", Subtype="/CIDFontType2", BaseFont="/Blank", DW=NumberObject(500), CIDSystemInfo=system)
    glyphs |= entry(FontDescriptor=entry(Type="/FontDescriptor", FontName="/Blank", Flags=NumberObject(4)))
    font = entry(
        Type="/Font",
        Subtype="/Type0",
        BaseFont="/Blank",
        Encoding="/Identity-H",
        DescendantFonts=ArrayObject([glyphs]),
        ToUnicode=stream(f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange {ranges}endcmap"),
    )
    for content in pages:
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = entry(Font=entry(F=font))
        page[NameObject("/Contents")] = stream(content)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def docx(lines):
    from docx import Document

    document = Document()
    for line in lines:
        paragraph = document.add_paragraph(line[:5])
        paragraph.add_run(line[5:]).bold = True
    document.save(file := io.BytesIO())
    return file.getvalue()


def word_package(body, **beside):
    """Of a body in Word's XML, and other parts by their names."""
    parts = {"document": f"<w:body>{body}</w:body>", **beside}
    link = '<Relationships><Relationship Type="http://x/officeDocument" Target="/word/document.xml"/></Relationships>'
    spaces = 'xmlns:w="urn:word" xmlns:mc="urn:compatibility"'
    files = {f"word/{name}.xml": f"<w:{name} {spaces}>{part}</w:{name}>" for name, part in parts.items()}
    return zipped({"_rels/.rels": link, **files})


def open_document(body):
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "draw", "svg"))
    return zipped({"content.xml": f"<office:content {spaces}><office:body>{body}</office:body></office:content>"})


def odt(lines):
    note = "<text:note><text:note-body><text:p>A footnote</text:p></text:note-body></text:note>"
    return open_document(
        "".join(f"<text:p>{escape(line[:-3])}{note}<text:a>{escape(line[-3:])}</text:a></text:p>" for line in lines)
    )


def rtf_spelt(text):
    return "".join(c if c.isascii() and c not in "\\{}" else f"\\u{ord(c)}?" for c in text)


def rtf(lines):
    return (
        r"{\rtf1\ansi{\fonttbl{\f0 Times;}}\uc1 " + "".join(f"{rtf_spelt(line)}\\par\n" for line in lines) + "}"
    ).encode()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def epub(lines, escape=escape):
    """The spine's order is not that of the names."""
    chapters = {"b": lines[: len(lines) // 2], "a": lines[len(lines) // 2 :]}
    items = "".join(f'<item id="{name}" href="text/{name}%201.xhtml"/>' for name in sorted(chapters))
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    pages = {name: "".join(f"<p>{escape(line)}</p>" for line in own) for name, own in chapters.items()}
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="o/b.opf"/></rootfiles></container>',
            "o/b.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{
                f"o/text/{name} 1.xhtml": f"<html><head><title/></head><body>{page}</body></html>"
                for name, page in pages.items()
            },
        }
    )


def tei(lines):
    body = "".join(f"<p>\n  <hi>{escape(line[:5])}</hi><note>A note</note>{escape(line[5:])}\n</p>" for line in lines)
    return (
        '<?xml version="1.0"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>The licence</p></teiHeader>'
        f"<text><body><div>{body}</div></body></text></TEI>"
    ).encode()


def srt(lines, mark=","):
    """A long line takes several cues, and a pause follows it."""
    cues, second = [], 0
    for line in lines:
        for part in textwrap.wrap(line, 80):
            start, end = (f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}{mark}000" for s in (second, second + 2))
            cues.append(f"{len(cues) + 1}\n{start} --> {end}\n<i>{part}</i>\n\n")
            second += 2
        second += 2
    return "".join(cues).encode()


def vtt(lines):
    return b"WEBVTT\n\n" + srt(lines, ".")


def wiki(*articles):
    def page(title, space, text):
        return f"<page><title>{title}</title><ns>{space}</ns><revision><text>{escape(text)}</text></revision></page>"

    def marked(line):
        first, space, rest = line.partition(" ")
        first = f"[[Target|'''{first}''']]" if first.isalpha() else first
        return f"{first}{space}{rest}<ref>A source, {{{{cite|year=1999}}}}</ref>\n\n"

    top = "{{Infobox\n| name = Name\n}}\n[[Picha:A.jpg|thumb|A [[caption]]]]\n{|\n|-\n| a cell || another\n|}\n"
    texts = (top + "".join(map(marked, lines)) + "[[Jamii:Things]]\n[[en:Thing]]" for lines in articles)
    pages = [*(page(f"Page {n}", 0, text) for n, text in enumerate(texts)), page("Talk:Page", 1, "Some talk.")]
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n{"".join(pages)}</mediawiki>'.encode()


def _record(kind, number, content_type, block):
    headers = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:page:{number}>",
        "WARC-Date": "2020-01-01T00:00:00Z",
        "WARC-Target-URI": f"https://example.org/{number}",
        "Content-Type": content_type,
        "Content-Length": len(block),
    }
    head = "WARC/1.0\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return gzip.compress(head.encode() + b"\r\n" + block + b"\r\n\r\n", mtime=0)


def warc(*pages, status="200 OK", charset="utf-8"):
    """Compressed record by record, as crawlers write it."""
    head = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset={charset}\r\n\r\n".encode()
    kind = "application/http; msgtype=response"
    return b"".join(_record("response", number, kind, head + page) for number, page in enumerate(pages))


def wet(*texts):
    return b"".join(_record("conversion", n, "text/plain", "\n".join(lines).encode()) for n, lines in enumerate(texts))


def jsonl(*texts):
    return "".join(json.dumps({"text": "\n".join(lines)}) + "\n" for lines in texts).encode()


def tmx(pairs, languages=("en", "da")):
    def side(code, text):
        return f'<tuv xml:lang="{code}"><seg>{escape(text)}</seg></tuv>'

    units = (f"<tu>{''.join(map(side, languages, pair))}</tu>" for pair in pairs)
    return f'<?xml version="1.0"?>\n<tmx version="1.4"><body>{"".join(units)}</body></tmx>'.encode()
