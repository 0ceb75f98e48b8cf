import csv

import pytest

from lmgraft import InputError, RatingSheetOptions, score_ratings, write_rating_sheet
from lmgraft.jobs.scoring.rating.statistics import krippendorff_alpha

TEXTS = {"good": [f'Fine, "text" {n}' for n in range(3, 6)], "bad": ["=1+1", "- poor 1", "@poor 2"]}


@pytest.fixture
def systems(tmp_path):
    for name, texts in TEXTS.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(texts))
    return [tmp_path / f"{name}.txt" for name in TEXTS]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def fill(systems, tmp_path):
    """Writes a copy of a sheet in which each text has its last digit as its mark."""
    write_rating_sheet(systems, out=tmp_path / "sheet.csv", options=RatingSheetOptions(criteria="Grammar"))

    def save(name, change=lambda rows: rows, encoding="utf-8", delimiter=","):
        header, *rows = rows_of(tmp_path / "sheet.csv")
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(change([header, *([*row[:2], row[1][-1]] for row in rows)]))
        return tmp_path / name

    return save


def test_a_sheet_is_shuffled_blind_and_holds_no_formula(systems, tmp_path):
    result = write_rating_sheet(systems, out=tmp_path / "sheet.csv")
    header, *rows = rows_of(tmp_path / "sheet.csv")
    expected = [*TEXTS["good"], *(f"'{text}" for text in TEXTS["bad"])]
    assert header == ["id", "text", "fluency (1-5)", "coherence (1-5)"]
    assert [row[1] for row in rows] != expected
    assert sorted(row[1] for row in rows) == sorted(expected)
    assert not any(name in str(rows) for name in TEXTS)
    assert result.texts == {"good": 3, "bad": 3}


def test_a_stanza_stays_one_cell_and_a_criterion_is_no_formula(systems, tmp_path):
    options = RatingSheetOptions(criteria="=style")
    write_rating_sheet(systems, out=tmp_path / "sheet.csv", options=options, paragraphs=True)
    header, *rows = rows_of(tmp_path / "sheet.csv")
    assert header[2] == "'=style (1-5)"
    assert sorted(row[1] for row in rows) == ["'" + "\n".join(TEXTS["bad"]), "\n".join(TEXTS["good"])]


def test_marks_return_to_their_systems(fill, tmp_path):
    result = score_ratings([fill("a.csv"), fill("b.csv")], key=tmp_path / "sheet.key.json")
    bad, good = result.ratings
    assert (bad.mean, good.mean, good.texts, good.marks) == (4 / 3, 4, 3, 6)
    assert (good.low, good.high) == pytest.approx((4 - 4.3027 / 3**0.5, 5), abs=1e-3)
    assert (result.agreement, result.unmarked) == ({"Grammar": 1}, 0)


def test_full_width_marks_are_numbers(fill, tmp_path):
    def widen(rows):
        return [["id", "text", "Grammar（1-5）"], *([*row[:2], "２．５"] for row in rows[1:])]

    result = score_ratings([fill("a.csv", widen)], key=tmp_path / "sheet.key.json")
    assert [each.mean for each in result.ratings] == [2.5, 2.5]


def test_a_sheet_as_a_spreadsheet_saves_it_gives_the_same(fill, tmp_path):
    def rework(rows):
        marked = [[f" {mark},0 ", label.upper(), text, "note"] for label, text, mark in sorted(rows[1:], reverse=True)]
        return [["Marks of rater one"], [], ["GRAMMAR", "Id", "Text", "Notes"], *marked, ["", "", "", ""]]

    key = tmp_path / "sheet.key.json"
    assert score_ratings(fill("b.csv", rework, "utf-16", ";"), key=key) == score_ratings(fill("a.csv"), key=key)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [*rows[:2], [*rows[2][:2], "7"]], "line 3: Grammar is '7'"),
        (lambda rows: [*rows, rows[1]], "comes twice"),
        (lambda rows: [*rows, ["other-1", "x", "2"]], "is not in the key"),
        (lambda rows: [row[:2] for row in rows], "no column 'Grammar'"),
        (lambda rows: [rows[0], *(row[:2] for row in rows[1:])], "holds no marks"),
    ],
)
def test_a_faulty_sheet_is_refused_by_its_cause(fill, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        score_ratings(fill("a.csv", change), key=tmp_path / "sheet.key.json")


def test_a_filled_sheet_is_never_overwritten(systems, fill, tmp_path):
    write_rating_sheet(systems, out=tmp_path / "sheet.csv", overwrite=True)
    marked = fill("sheet.csv").read_bytes()
    with pytest.raises(InputError, match="may hold marks"):
        write_rating_sheet(systems, out=tmp_path / "sheet.csv", overwrite=True)
    assert (tmp_path / "sheet.csv").read_bytes() == marked


def test_alpha_is_krippendorffs_published_example():
    """Computing Krippendorff's Alpha-Reliability (2011): four observers, twelve units, interval metric."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert krippendorff_alpha([list(map(int, unit)) for unit in units]) == pytest.approx(0.849, abs=5e-4)
