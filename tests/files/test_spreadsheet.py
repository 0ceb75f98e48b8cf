import csv

from lmgraft.files.spreadsheet import write_spreadsheet


def test_formulas_are_made_text_and_all_else_comes_back_as_it_was(tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r\n=1", "＝1"]
    plain = ["<b>bold</b>", 'a "quote", and; more', "two\nlines", "two\r\n=lines", "a = b", "Ærø", ""]
    write_spreadsheet(path := tmp_path / "a.csv", [formulas, plain])
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [[f"'{cell}" for cell in formulas], plain]
