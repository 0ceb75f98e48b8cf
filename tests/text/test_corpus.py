import csv
import gzip
import json
import subprocess
import sys
import tracemalloc
import unicodedata

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings, strategies as st
from shared_data import SHARED

from lmgraft.errors import InputError
from lmgraft.files.encodings import text_encoding
from lmgraft.text import document
from lmgraft.text.corpus import Corpus, Document, read_corpus
from lmgraft.text.overlap import overlap

TEXTS = [f'Færge {n} sejler, "måske".\n' + "".join(f"Linje {n}.{m}\n" for m in range(n % 9)) for n in range(200)]
AWKWARD = st.sampled_from([*"\n\n\r \t\x0b\x0c\x85\xa0\u2000\u2028\u2029\ufeff\u0301\u0323ae", "\r\n"])


def scored_text(path):
    """The string that bits per byte is defined on."""
    raw = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    return "".join(line.strip() + "\n" for line in raw.split("\n") if line.strip())


def write(path, texts):
    rows = [{"id": str(number), " Text": text} for number, text in enumerate(texts)]
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path, row_group_size=64)
        return path
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8", newline="") as file:
        if ".jsonl" in path.name.lower():
            file.writelines(json.dumps(row) + "\n" for row in rows)
        elif path.suffix in (".csv", ".tsv"):
            table = csv.writer(file, "excel" if path.suffix == ".csv" else "excel-tab")
            table.writerows([rows[0].keys(), *(row.values() for row in rows)])
        else:
            file.write("\n".join(texts))
    return path


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(AWKWARD | st.characters(codec="utf-8", min_codepoint=32), max_size=40).map("".join))
def test_a_text_file_is_cleaned_as_the_scorer_cleans_it(tmp_path_factory, raw):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(f"{raw}.".encode())
    corpus = read_corpus(path)
    assert corpus.text() == scored_text(path) == "".join(f"{line}\n" for line in corpus.lines())
    assert corpus.size == len(scored_text(path).encode())


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "a.jsonl", "A.JSONL.gz", "a.csv", "a.tsv", "a.parquet"])
def test_every_format_gives_the_same_documents_and_split(tmp_path, name):
    corpus = read_corpus(write(tmp_path / name, TEXTS))
    assert [d.text for d in corpus] == TEXTS
    assert corpus.split(seed=1).validation.text() == Corpus.from_texts(TEXTS).split(seed=1).validation.text()


def test_a_long_document_comes_in_the_same_bounded_pieces_from_any_format(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "PIECE_CHARACTERS", 100)
    text = "".join(TEXTS)
    plain, records = ([d.text for d in read_corpus(write(tmp_path / name, [text]))] for name in ("a.txt", "a.jsonl"))
    assert plain == records
    assert "".join(plain) == text
    assert max(map(len, plain)) < 150


def test_memory_does_not_grow_with_the_text(tmp_path):
    def peak(lines):
        path = write(tmp_path / "a.txt", ["".join(f"{n} {'ord ' * 100}\n" for n in range(lines))])
        corpus = read_corpus(path)
        tracemalloc.start()
        assert sum(1 for _ in corpus.split().train) > 1
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    assert peak(25_000) < 1.5 * peak(2_500)


@pytest.mark.parametrize(
    ("name", "content", "text_field"),
    [
        ("a.jsonl", '{"id": "a7", "body": "God dag."}\n{"id": "a8", "body": null}\n', None),
        ("a.json", '\n[\n  {\n    "text": "God dag."\n  },\n  {"text": ""}\n]\n', None),
        ("a.jsonl", '{"text": "Nej tak.", "Da ": "God dag."}\n', "da"),
        ("a.tsv", "God dag.\tda\n", None),
        ("a.tsv", "Good day.\tGod dag.\n", "2"),
        ("a.csv", "Eksport,2024\n\nengelsk;dansk\nGood day.;God dag.\n", "Dansk"),
        ("wiki_00", '{"id": "1", "title": "En dag", "text": "God dag."}\n', None),
        ("wiki_00", '{"text": "Nej tak.", "body": "God dag."}\n', "body"),
        ("a.jsonl", '\ufeff{"text": ""}\n\ufeff{"text": ""}\ufeff{"text": "God dag."}\n', None),
        ("a.csv", "\ufeffid,text\n1,\n\ufeffid,text\n2,God dag.\n", None),
        ("a.jsonl", '{"translation": {"en": "Good day.", "da": "God dag."}}\n{"translation": null}', "translation.da"),
        ("a.jsonl", '{"id": 1, "page": {"body": "God dag."}}', None),
        ("a.jsonl", '{"body": "God dag.", "meta": {"title": "En dag"}}', None),
        ("a.jsonl", '{"a.b": "God dag.", "c": "Nej tak."}', "a.b"),
    ],
)
def test_the_text_column_is_found(tmp_path, name, content, text_field):
    (tmp_path / name).write_text(content)
    assert read_corpus(tmp_path / name, text_field=text_field).text() == "God dag.\n"


def test_several_text_fields_serve_files_that_differ(tmp_path):
    (tmp_path / "a.csv").write_text("Eksport\nid,body\n1,En dag.\n")
    (tmp_path / "b.jsonl").write_text('{"t": {"da": "To dage."}}\n' * 100 + '{"body": "Tre.", "t": {"da": "Fire."}}')
    texts = [each.text for each in read_corpus(tmp_path, text_field=["body", "t.da"])]
    assert texts == ["En dag.\n", *["To dage.\n"] * 100, "Tre.\nFire.\n"]


def test_a_numbered_column_keeps_the_first_pair_of_a_word_list(tmp_path):
    (tmp_path / "a.tsv").write_text("dog\tmbwa\nweek\twiki\n")
    assert read_corpus(tmp_path / "a.tsv", text_field="2").text() == "mbwa\nwiki\n"


def test_text_that_only_mentions_markup_is_read(tmp_path):
    (tmp_path / "a.txt").write_text(text := '<unk> sagde {"ja"}\nEt afsnit ender med </p>.\nSådan er det.\n')
    assert read_corpus(tmp_path / "a.txt").text() == text


def test_a_corpus_keeps_the_encoding_that_it_was_opened_in(tmp_path):
    (tmp_path / "a.txt").write_bytes("đưa\n".encode("cp1258"))
    with text_encoding("cp1258"):
        corpus = read_corpus(tmp_path / "a.txt")
    assert corpus.text() == "đưa\n"


def test_other_columns_become_fields_and_half_an_emoji_is_replaced(tmp_path):
    (tmp_path / "a.jsonl").write_text(r'{"year": 1321, "text": " e\u0301 \r\n\r\n\ud83d"}')
    assert list(read_corpus(tmp_path / "a.jsonl")) == [Document("é\n\ufffd\n", {"year": 1321})]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "is empty"),
        ("a.txt", "\ufeff \n\n", "is empty"),
        ("a.csv", "id,text\n", "is empty"),
        ("a.csv", "", "is empty"),
        ("a.jsonl", '{"text": "Ja."}\n{"text": "Ne', "line 2: .*cut off"),
        ("a.jsonl", '{"text": "Ja."}\n{"body": "Nej."}\n', "line 2: 'text' is missing"),
        ("a.jsonl", '{"text": ["Ja."]}\n', "not a string"),
        ("a.json", '[{"text": "Ja."},\n\n"Nej."]\n', "line 3: not a JSON object"),
        ("a.json", '[{"text": "Ja."},\n', "cut off"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
        ("a.csv", "en,da\nGood day.,God dag.\n", "'en', 'da' with --text-field"),
        ("a.csv", "id,source\n1,blog\n2,news\n", "'id', 'source' with --text-field"),
        ("a.tsv", "Good morning.\tHabari.\nThank you.\tAsante.\n", "'1', '2' with --text-field"),
        ("a.tsv", "dog\tmbwa\npaternal uncle\tami\nweek\twiki\n", "--text-field"),
        ("a.jsonl", '{"t": {"en": "Good day.", "da": "God dag."}}', "'t.en', 't.da' with --text-field"),
        ("a.rtf", r"{\rtf1 God dag.}", "is RTF"),
        ("a.txt", r"{\rtf1 God dag.}", "is RTF"),
        ("page", "\n<!-- saved -->\n<!DOCTYPE html>\nGod dag.", "is HTML"),
        ("a.txt", "<p>God dag.</p>\n<p>Farvel.</p>\n", "is HTML"),
        ("a.txt", "1\n00:00:01,000 --> 00:00:02,000\nGod dag.\n", "is subtitles"),
        ("a.xml", '<mediawiki xml:lang="da">\n<page>', "is a wiki dump"),
        ("wiki_00", '<doc id="1" title="Dag">\nGod dag.\n</doc>\n', "is WikiExtractor"),
        ("a.parquet", "PAR1 and no more", "cut off"),
        ("a.parquet", "", "cut off"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_gives_one_line_with_the_file_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content.encode())
    with pytest.raises(InputError, match=rf"^[^\n]*{name}[^\n]*{message}[^\n]*$"):
        read_corpus(tmp_path / name).text()


def test_a_file_named_twice_is_read_once_and_an_empty_one_in_a_folder_is_harmless(tmp_path):
    for name, text in {"a.txt": "", "b.txt": "to", "c.txt": "tre"}.items():
        (tmp_path / name).write_text(text)
    assert read_corpus([str(tmp_path / "c.txt"), tmp_path]).text() == "tre\nto\n"


def test_a_sample_is_in_order_spread_out_and_nearly_full():
    corpus = Corpus.from_texts(["".join(f"{n:09}\n" for n in range(10_000))])
    numbers = [int(line) for line in corpus.sample(8_000).lines()]
    assert 790 <= len(numbers) <= 800
    assert numbers == sorted(numbers)
    assert {n // 2500 for n in numbers} == {0, 1, 2, 3}
    assert sum(n + 1 not in numbers for n in numbers) <= 8
    assert corpus.sample(8_000, seed=1).text() != corpus.sample(8_000).text()
    assert corpus.sample(100_000).text() == corpus.text()


def test_a_sample_of_one_huge_line_keeps_to_its_size():
    assert 4_500 < Corpus.from_texts(["rød grød " * 20_000]).sample(5_000).size <= 5_000


def test_overlap_is_the_share_of_test_bytes_in_known_lines():
    tests = [Corpus.from_texts(["på\nnyt\npå\nmere nyt"]), Corpus.from_texts(["andet"])]
    assert overlap(Corpus.from_texts(["på\nnyt og gammelt"]), tests) == [(4 + 4) / (4 + 4 + 4 + 9), 0]


def test_reading_loads_no_heavy_library():
    check = "import sys, lmgraft.text.corpus; assert not {'torch', 'transformers', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the data in ../shared")
@pytest.mark.parametrize("name", ["text/yo.test.txt", "text/ru.test.txt", "europarl/da.test.txt"])
def test_real_text_is_cleaned_as_the_scorer_cleans_it(name):
    path = SHARED / "data" / "transfer" / name
    assert read_corpus(path).text() == scored_text(path)
