import json
from unicodedata import normalize

import pytest
from typer.testing import CliRunner

from lmgraft import CompleteOptions, InputError, Speller, complete
from lmgraft.cli import app


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("Hun køber en ", "hund"),
        ("Hun køber en h", "hund"),
        ("Hun giver sin h", "hånd"),
        ("Hun spiser et ae", "æble"),
        ("Hun giver sin haa", "hånd"),
        ("Hun giver sin hånd til so", "Søren"),
        ("Hun går.\nLa", "Læreren"),
        ("HUN GÅR I SKO", "SKOLE"),
        (normalize("NFD", "Hun giver sin hå"), "hånd"),
    ],
)
def test_the_context_and_the_start_choose_the_word(text, best, speller):
    result = speller.complete(text)
    assert result.suggestions[0] == best
    assert result.typed == text.replace("\n", " ").rpartition(" ")[2]
    assert result.probabilities == sorted(result.probabilities, reverse=True)
    assert sum(result.probabilities) <= 1 + 1e-9


def test_a_mark_that_is_typed_must_be_there(speller):
    assert {"far", "får"} <= set(speller.complete("Hun fa", 50).suggestions)
    assert all(word.startswith("få") for word in speller.complete("Hun få", 50).suggestions)


def test_a_new_word_of_the_text_is_offered_and_one_that_lacks_its_marks_is_not(speller):
    assert speller.complete("Hun ser zq").suggestions == []
    assert speller.complete("Hun ser Zqarlo om sondagen.\nHan ser zq").suggestions == ["Zqarlo"]
    assert speller.complete("Hun ser Zqarlo om sondagen.\nHan ser sond").suggestions == ["søndagen"]


def test_a_script_without_spaces_is_completed_by_its_last_word(ngram, tmp_path):
    (tmp_path / "zh.txt").write_text("我们喜欢学习。\n他们喜欢学校。\n", "utf-8")
    result = Speller(ngram, tmp_path / "zh.txt").complete("我们喜欢学")
    assert (result.typed, set(result.suggestions)) == ("学", {"学习", "学校"})


@pytest.mark.parametrize("kind", ["lstm", "transformer", "pretrained"])
def test_any_model_suggests_whole_words_of_the_list(kind, trained, tiny_model, corpus):
    model = tiny_model("llama2") if kind == "pretrained" else trained(kind)
    result = complete(model, "Der var engang. " * 50 + "Hun m", words=corpus, options=CompleteOptions(count=9))
    assert set(result.suggestions) == {"morgen", "mund", "mødet"}


def test_the_command_prints_a_word_a_line_or_json(ngram, corpus):
    line = ["complete", ngram, "--words", str(corpus), "--text", "Han giver sin h", "--count", "2"]
    suggestions = json.loads(CliRunner().invoke(app, [*line, "--json"]).stdout)["suggestions"]
    assert (suggestions[0], len(suggestions)) == ("hånd", 2)
    assert CliRunner().invoke(app, line).stdout.splitlines() == suggestions


def test_bad_input_is_refused(speller, ngram):
    with pytest.raises(InputError, match="--count"):
        speller.complete("Hun", 0)
    with pytest.raises(InputError, match="not UTF-8"):
        speller.complete("Hun \udcff")
    with pytest.raises(InputError, match="--words"):
        complete(ngram, "Hun", words=[])
