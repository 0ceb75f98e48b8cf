import csv
import io

import pytest

from lmgraft.errors import InputError
from lmgraft.files import tables
from lmgraft.files.tables import read_table

TEXTS = ['"Hej," sagde hun; så gik hun.', "To linjer,\nén celle.", "Intet særligt."]


@pytest.fixture
def read(tmp_path):
    def read(content: str):
        (tmp_path / "table.csv").write_bytes(content.encode())
        return [fields for _, fields in read_table(tmp_path / "table.csv", expected="text")]

    return read


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("column", ["text", "sentence"])
@pytest.mark.parametrize("above", [[], [["Eksport fra arkivet"], []], [["Eksport", ""], ["", ""]]])
def test_what_the_csv_module_writes_comes_back(read, separator, column, above):
    rows = [[str(number), text] for number, text in enumerate(TEXTS)]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([*above, ["id", f" {column} "], *rows, [], ["", ""]])
    assert read(saved.getvalue()) == [{"id": number, column: text} for number, text in rows]


def test_a_headerless_table_keeps_its_first_row_and_numbers_its_columns(read):
    assert read("God dag\tda\nGood day\ten\nFarvel\tda\n")[0] == {"1": "God dag", "2": "da"}


def test_a_label_called_text_is_not_a_header(read):
    assert len(read("Se billedet.\timage\nLæs brevet.\ttext\nLyt til sangen.\taudio\n")) == 3


def test_a_single_column_is_not_cut_at_its_commas(read):
    assert read('text\nJa, tak.\n"Nej, tak."\n') == [{"text": "Ja, tak."}, {"text": "Nej, tak."}]


@pytest.mark.parametrize("rows_before", [1, 600])
def test_quotes_in_plain_tsv_are_text(read, rows_before):
    rows = read("Det regner.\tda\n" * rows_before + '"Kom nu\tda\n"Nej," sagde han.\tda\n')
    assert [row["1"] for row in rows[rows_before:]] == ['"Kom nu', '"Nej," sagde han.']


def test_a_sentence_that_is_quoted_whole_does_not_make_quotes_syntax(read):
    rows = read('id\ttext\n1\t"Kom nu."\n' + "2\tJa.\n" * 2000 + '3\t"Nej," sagde han.\n')
    assert [rows[0]["text"], rows[-1]["text"]] == ['"Kom nu."', '"Nej," sagde han.']


@pytest.mark.parametrize("opening", range(4))
@pytest.mark.parametrize("closing", [2, 3, 6, 7, None])
def test_stray_quotes_in_tsv_merge_no_rows(read, opening, closing):
    cells = [f"Det er celle {number}." for number in range(12)]
    cells[opening] = '"' + cells[opening]
    if closing is not None and closing // 2 > opening // 2:
        cells[closing] += '"'
    rows = read("".join(f"{a}\t{b}\n" for a, b in zip(cells[::2], cells[1::2], strict=True)))
    assert [cell for row in rows for cell in row.values()] == cells


def test_stray_quotes_past_the_look_ahead_are_refused(read, monkeypatch):
    monkeypatch.setattr(tables, "_QUOTES_AHEAD", 1)
    with pytest.raises(InputError, match="line 1003: a quote is not closed"):
        read('id\ttext\n1\t"Ja."\n' + "2\tNej.\n" * 1000 + '3\t"Kom\n4\tnu."\n')


def test_a_repeated_header_is_not_a_row(read):
    assert read("id,text\n1,Ja.\nid,text\n2,Nej.\n") == [{"id": "1", "text": "Ja."}, {"id": "2", "text": "Nej."}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,Ja.\n2,"Nej, men\n', "line 3: a quote is never closed"),
        ('id\ttext\n1\tJa.\n2\t"Nej, men\n', "line 3: a quote is never closed"),
        ('id,text\n1,"Ja.\n2,"Nej."\n', "line 2: a quote is not closed"),
        ('id,text\n1,"To\nlinjer."\n2,Nej, tak.\n', "line 4: 3 cells in a table of 2 columns"),
    ],
)
def test_a_broken_table_names_the_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
