import codecs
import gzip
import json
from itertools import count, islice
from unicodedata import normalize

import pytest
from hypothesis import given, settings, strategies
from typer.testing import CliRunner

from lmgraft import CorrectOptions, InputError, Speller, correct
from lmgraft.cli import app
from lmgraft.jobs.spelling.letters import bare

RIGHT = "Læreren får en gave, og Søren ser sin far på stationen."


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        (bare(RIGHT), RIGHT),
        ("Laereren faar en gave om soendagen.", "Læreren får en gave om søndagen."),
        ("LAEREREN GAR I SKOLE.", "LÆREREN GÅR I SKOLE."),
        ("Hun køber en gund i dag.", "Hun køber en hund i dag."),
        ("Hun åbner sin gund i dag.", "Hun åbner sin mund i dag."),
        ("Han spiser et æble på staitnoen igen.", "Han spiser et æble på stationen igen."),
        ("Han gar i skole om sondgaen.", "Han går i skole om søndagen."),
        (normalize("NFD", "Hun går i skole pa stationen."), normalize("NFD", "Hun går i skole på stationen.")),
    ],
)
def test_marks_and_slips_are_fixed_by_the_context(typed, right, speller):
    assert speller.correct(typed).lines == [right]


@pytest.mark.parametrize(
    "text",
    [
        RIGHT,
        "Hun giver sin hånd til Sorel og Skolke i dag.",
        "Hun køber en kanariefugl på stationen.",
        "Se https://example.org/pa/skoel, pa@skoel.example, pa_skoel, pa2 og <a title='pa skoel'> i `pa skoel`.",
        "Hun ser sin iPa i dag.",
        "The hound and the morning were over them.",
    ],
)
def test_names_new_words_code_and_other_languages_survive(text, speller):
    assert speller.correct(text).changes == []


def test_right_text_that_the_corpus_lacks_is_left_alone(speller, danish_test):
    text = danish_test.read_text("utf-8")
    assert len(speller.correct(text).changes) < 0.005 * len(text.split())


def test_a_word_that_the_list_lacks_gets_its_marks_from_others(speller):
    assert speller.correct("Hun gar pa sondagsmodet.").lines == ["Hun går på søndagsmødet."]


def test_each_line_has_its_own_habits(speller):
    lines = [RIGHT, bare(RIGHT)] * 3
    assert speller.correct("\n".join(lines)).lines == [RIGHT] * 6


def test_one_slip_in_a_long_right_text_is_found(speller, corpus):
    (change,) = speller.correct(corpus.read_text("utf-8") + "Hun går i skoel i dag.").changes
    assert (change.typed, change.corrected) == ("skoel", "skole")


def test_marks_only_leaves_the_letters_and_confidence_holds_back(speller):
    typed = "Han gar i skoel."
    assert speller.correct(typed, CorrectOptions(marks_only=True)).lines == ["Han går i skoel."]
    least = min(change.confidence for change in speller.correct(typed).changes)
    assert len(speller.correct(typed, CorrectOptions(confidence=least + 1e-9)).changes) == 1


PARTS = [
    "pa",
    "gar",
    "skoel",
    "Hun",
    "får",
    " ",
    "  ",
    "\t",
    "\r\n",
    "\n",
    "\r",
    "\x0c",
    "\u2028",
    "'",
    "\u0301",
    "中",
    "İ",
]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(strategies.lists(strategies.sampled_from(PARTS) | strategies.characters(exclude_categories=["Cs"])).map("".join))
def test_the_changes_are_all_that_differs(speller, text):
    typed = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    result = speller.correct(text)
    for change in reversed(result.changes):
        line, at = typed[change.line - 1], change.column - 1
        assert line[at:].startswith(change.typed)
        typed[change.line - 1] = line[:at] + change.corrected + line[at + len(change.typed) :]
    assert result.lines == (typed if typed[-1] else typed[:-1])
    speller.complete(text)


def test_a_very_long_line_is_corrected_throughout(speller):
    result = speller.correct("Hun gar i skole i dag. " * 300 + "x" * 5000)
    assert result.lines == ["Hun går i skole i dag. " * 300 + "x" * 5000]
    assert result.changes[-1].column == 299 * 23 + 5


def test_an_endless_text_streams(speller):
    lines = (f"{number:1000} Hun gar i skole.\n" for number in count())
    assert [line[-17:] for line, _ in islice(speller.correct_lines(lines), 2)] == ["Hun går i skole.\n"] * 2


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")],
)
def test_all_else_is_printed_byte_for_byte(mark, encoding, ngram, corpus, tmp_path):
    text = "  Hun {} i skole\t»i dag«.  \r\n\r\n\nHan spiser et æble {} stationen.\r12 €"
    (file := tmp_path / "typed.txt").write_bytes(mark + text.format("gar", "pa").encode(encoding))
    printed = CliRunner().invoke(app, ["correct", ngram, str(file), "--words", str(corpus), "--encoding", "cp1252"])
    assert printed.stdout_bytes == mark + text.format("går", "på").encode(encoding)


def test_json_has_lines_and_changes(ngram, corpus, tmp_path):
    (file := tmp_path / "typed.txt.gz").write_bytes(gzip.compress(b"\nHun gar i skole.\r\n"))
    printed = json.loads(
        CliRunner().invoke(app, ["correct", ngram, str(file), "--words", str(corpus), "--json"]).stdout
    )
    assert printed["lines"] == ["", "Hun går i skole."]
    sure = pytest.approx(1, abs=0.05)
    assert printed["changes"] == [{"line": 2, "column": 5, "typed": "gar", "corrected": "går", "confidence": sure}]


def test_a_code_page_that_lacks_a_letter_is_named(ngram, corpus, tmp_path):
    (file := tmp_path / "typed.txt").write_bytes("Hun gar i skole. Школа".encode("cp1251"))
    error = CliRunner().invoke(app, ["correct", ngram, str(file), "--words", str(corpus), "--encoding", "cp1251"])
    assert "cp1251, has no 'å'" in str(error.exception)


def test_a_broken_file_is_refused_and_an_empty_one_stays_empty(ngram, corpus, tmp_path):
    (file := tmp_path / "typed.txt").write_bytes("Hun går på æbler\n".encode() + b"\xff\n")
    with pytest.raises(InputError, match="line 2"):
        correct(ngram, file, words=corpus)
    file.write_bytes(b"")
    assert correct(ngram, file, words=corpus).lines == []


@pytest.mark.parametrize("kind", ["lstm", "transformer", "pretrained"])
def test_any_model_corrects(kind, trained, tiny_model, corpus):
    speller = Speller(tiny_model("llama2") if kind == "pretrained" else trained(kind), corpus)
    assert speller.correct("Laereren ser om sondagen. " * 12).lines == ["Læreren ser om søndagen. " * 12]
