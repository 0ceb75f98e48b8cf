"""Small PDFs with text and fields that can be filled in."""

import io
import textwrap

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, ContentStream, DictionaryObject, NameObject, NumberObject, TextStringObject


def _dictionary(**entries):
    named = {key: NameObject(value) if type(value) is str else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})


def pdf(text, fields=None, *, required=(), group=None):
    writer = PdfWriter()
    page = writer.add_blank_page(612, 792)
    font = _dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
    lines = (line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, 90))
    content = ContentStream(None, writer)
    shown = "".join(f"<{line.encode('cp1252').hex()}> Tj T* " for line in lines)
    content.set_data(f"BT /F1 11 Tf 14 TL 50 740 Td {shown}ET".encode())
    page.replace_contents(content)
    widgets = ArrayObject()
    for at, (name, value) in enumerate((fields or {}).items()):
        box = ArrayObject(map(NumberObject, (50, 600 - 30 * at, 400, 620 - 30 * at)))
        texts = {"T": TextStringObject(name), "V": TextStringObject(value), "Ff": NumberObject(2 * (name in required))}
        widget = _dictionary(Type="/Annot", Subtype="/Widget", FT="/Tx", Rect=box, **texts)
        widgets.append(writer.add_annotation(0, widget).indirect_reference)
    if group:  # the fields inherit their type from it
        parent = writer._add_object(_dictionary(T=TextStringObject(group), FT="/Tx", Kids=widgets))
        for widget in widgets:
            del widget.get_object()["/FT"]
            widget.get_object()[NameObject("/Parent")] = parent
        widgets = ArrayObject([parent])
    if fields:
        writer.root_object[NameObject("/AcroForm")] = _dictionary(Fields=widgets)
    writer.write(file := io.BytesIO())
    return file.getvalue()
