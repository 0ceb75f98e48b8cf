"""Small Word and Excel files."""

import io

import docx
import openpyxl


def word(text, rows=()):
    document = docx.Document()
    for line in text.splitlines():
        document.add_paragraph(line.removeprefix("# "), "Heading 1" if line.startswith("# ") else None)
    table = document.add_table(len(rows), max(map(len, rows), default=0))
    for at, row in enumerate(rows):
        for cell, value in zip(table.row_cells(at), row, strict=True):
            cell.text = value
    document.save(file := io.BytesIO())
    return file.getvalue()


def sheet(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()
