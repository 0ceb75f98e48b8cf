import json
from pathlib import Path

import pytest
import torch
from gensim.models import KeyedVectors
from typer.testing import CliRunner

from lmgraft import InputError
from lmgraft.cli import app
from lmgraft.vectors.files import read_vectors, write_vectors
from lmgraft.vectors.table import WordVectors


def run(line):
    return CliRunner().invoke(app, ["vectors", *line.split()], catch_exceptions=False)


def result(line):
    return json.loads(run(line + " --json").stdout)


def write_pairs(name, pairs):
    Path(name).write_text("".join(f"{source}\t{target}\n" for source, target in pairs))


@pytest.fixture(autouse=True)
def languages(tmp_path, monkeypatch):
    """e7 translates to f7, in a wider space and another order. The last 40 words are names, spelled alike."""
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    matrix, names = torch.randn(200, 12), [f"Name{n}" for n in range(40)]
    turned = matrix @ torch.nn.init.orthogonal_(torch.empty(12, 16))
    write_vectors(WordVectors([f"e{n}" for n in range(160)] + names, matrix), Path("en.vec"))
    write_vectors(WordVectors(([f"f{n}" for n in range(160)] + names)[::-1], turned.flip(0)), Path("fr.vec.gz"))
    write_pairs("train.txt", [(f"e{n}", f"f{n}") for n in range(50)] + [("e1", "unknown")])
    write_pairs("test.txt", [(f"e{n}", f"f{n}") for n in range(100, 160)])


ALIGN = "align en.vec fr.vec.gz --out both"


@pytest.mark.parametrize("flags", ["", "--dictionary train.txt", "--dictionary train.txt --method least-squares"])
def test_an_alignment_translates_words_that_it_was_not_given(flags):
    aligned = result(f"{ALIGN} {flags}")
    assert (aligned["pairs"], aligned["usable_pairs"]) == ((51, 50) if flags else (40, 40))
    assert (aligned["fitted_pairs"], aligned["warnings"]) == (200, [])
    for retrieval in ("csls", "nearest"):
        assert result(f"evaluate both --dictionary test.txt --retrieval {retrieval}")["p_at_1"] == 1


def test_gensim_finds_translations_in_the_aligned_text_files():
    run(f"{ALIGN} --vec")
    source, target = (KeyedVectors.load_word2vec_format(f"both/{side}.vec") for side in ("source", "target"))
    assert [target.similar_by_vector(source[f"e{n}"])[0][0] for n in range(20)] == [f"f{n}" for n in range(20)]


def test_no_refine_and_top_limit_what_is_used():
    aligned = result(f"{ALIGN} --dictionary train.txt --no-refine --top 180")
    assert (aligned["source_words"], aligned["usable_pairs"], aligned["fitted_pairs"]) == (180, 30, 30)


def test_a_dictionary_of_which_only_the_names_fit_is_doubted():
    write_pairs("danish.txt", [(f"e{n}", f"d{n}") for n in range(100)] + [(f"Name{n}",) * 2 for n in range(40)])
    [warning] = result(f"{ALIGN} --dictionary danish.txt")["warnings"]
    assert "may be for another language" in warning


def test_translate_finds_a_word_in_any_case_and_marks_an_unknown_one():
    run(ALIGN)
    known, unknown = run("translate both E7 zzz --count 1 --retrieval nearest").stdout.splitlines()
    assert (known, unknown) == ("E7: f7 (1.00)", "zzz: (no vector)")


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_precision_is_over_source_words_with_a_vector_and_a_translation_with_one(case):
    run(f"{ALIGN} --dictionary train.txt")
    ranked = [each["word"] for each in result("translate both e101 --count 200")["translations"][0]["candidates"]]
    right, second, last = ("e1", "f1"), ("e101", next(w for w in ranked[1:5] if w[0] == "f")), ("e102", "f3")
    pairs = [right, ("e1", "f2"), second, last, ("e103", "unknown"), ("unknown", "f4")]
    write_pairs("mixed.txt", [map(case, pair) for pair in pairs])
    scored = result("evaluate both --dictionary mixed.txt")
    assert [scored[key] for key in ("p_at_1", "p_at_5", "coverage", "seen_words")] == [1 / 3, 2 / 3, 3 / 5, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("align fr.vec.gz en.vec --dictionary train.txt --out new", "columns swapped"),
        ("align en.vec fr.vec.gz --top 100 --out new", "0 words in common"),
        ("align en.vec de.vec --out new", "de.vec cannot be read"),
        ("align en.vec train.txt --out new", "not a word vector"),
        (ALIGN, "add --overwrite"),
        ("translate both zzz", "no vector for 'zzz'"),
        ("translate en.vec e1", "not an alignment"),
        ("train test.txt --kind glove --out en.vec", "add --overwrite"),
        ("train test.txt --kind glove --out test.txt --overwrite", "would replace an input"),
        ("train test.txt --kind glove --out train.txt --overwrite", "did not write"),
        ("train test.txt --kind glove --out new.bin", "must be a text file"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(line, message):
    run(ALIGN)
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    with pytest.raises(InputError, match=message):
        run(line)
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_damaged_alignment_is_named():
    run(ALIGN)
    Path("both/alignment.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        run("translate both e1")


def test_train_replaces_earlier_vectors_when_asked(danish):
    trained = result(f"train {danish} --kind glove --dimensions 8 --steps 2 --out fr.vec.gz --overwrite")
    vectors = read_vectors(Path("fr.vec.gz"))
    assert vectors.matrix.shape == (trained["words"], 8)
    assert trained["passes"] == 2
    assert "og" in vectors.words[:5]
